//! The grammar and the parser agree, in both directions.

use std::collections::HashSet;

use picogp::Kernel;
use picogp::syntax::{Cause, SyntaxError};

use super::ebnf::Grammar;
use super::examples;
use crate::strategies::{WITH_CUSTOM, draws};
use crate::support::Random;

/// Whether it is one of those that the grammar's last comment leaves to the parser, or a limit.
fn is_beyond_shape(error: SyntaxError) -> bool {
    use Cause::*;
    match error.cause {
        UnknownArgument { .. } | Repeated(_) | UnknownWord(_) | Misspelt(_) | Conflict(_) => true,
        Zero(_) | NotWhole { .. } | RepeatedInput | NumberOutOfRange | OutsideBounds => true,
        NestedWhite | TooDeep | Full { .. } => true,
        Expected(what) => what.starts_with("an odd number"),
        _ => false,
    }
}

/// The tokens with blanks between them, in either case, and where each ends.
fn spelled(tokens: &[String], random: &mut Random) -> (String, Vec<usize>) {
    let (mut text, mut ends) = (String::new(), vec![0]);
    for token in tokens {
        text += random.pick(&["", "", "", " ", "\n\t", " # a (comment\n"]);
        text += &random.pick(&[str::to_lowercase, str::to_uppercase])(token);
        ends.push(text.len());
    }
    (text, ends)
}

#[test]
fn the_parser_follows_every_branch_of_the_grammar() {
    let (grammar, mut random, mut followed) = (Grammar::read(), Random(1), HashSet::new());
    for _ in 0..100_000 {
        let sentence = grammar.sentence("kernel", &mut random);
        let (text, ends) = spelled(&sentence.tokens, &mut random);
        let reached = match text.parse::<Kernel<128>>() {
            Ok(_) => text.len(),
            Err(error) if !is_beyond_shape(error) => panic!("{}", error.in_text(&text)),
            Err(SyntaxError { cause: Cause::Conflict(_), span }) => span.range().end,
            Err(error) => error.span.range().start,
        };
        let passed = sentence.branches.into_iter().filter(|&(_, tokens)| ends[tokens] <= reached);
        followed.extend(passed.map(|(branch, _)| std::ptr::from_ref(branch)));
    }
    for branch in grammar.branches() {
        assert!(followed.contains(&std::ptr::from_ref(branch)), "{branch:?}");
    }
}

#[test]
fn the_grammar_has_all_that_the_parser_accepts_even_after_a_slip() {
    let (grammar, mut random) = (Grammar::read(), Random(2));
    let written = examples(include_str!("../../../grammar/accepted.txt")).map(|(text, _)| text);
    let generated = draws(WITH_CUSTOM.expression(2), 200).filter(|text| text.len() < 120);
    let slips =
        ["", "", " ", ",", "(", ")", "[", "]", "=", "+", "*", "^", ".", "e", "-", "1", "ard"];
    let mut outcomes = [0; 2];
    for text in written.chain(generated) {
        assert!(grammar.recognises(&text), "{text}");
        for _ in 0..40 {
            let at = (random.unit() * text.len() as f64) as usize;
            let text =
                [&text[..at], random.pick(&slips), &text[at + random.pick(&[0, 1])..]].concat();
            match text.parse::<Kernel<128>>() {
                Err(error) if is_beyond_shape(error) => {}
                parsed => {
                    assert_eq!(grammar.recognises(&text), parsed.is_ok(), "{text}");
                    outcomes[usize::from(parsed.is_ok())] += 1;
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 300), "{outcomes:?}");
}
