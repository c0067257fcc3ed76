//! `grammar/kernel.ebnf`, read as rules that write sentences and recognise them.

use std::collections::{BTreeMap, BTreeSet};

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_until};
use nom::character::complete::{alpha1, char, multispace1};
use nom::combinator::all_consuming;
use nom::multi::{many0, many1, separated_list1};
use nom::sequence::{delimited, preceded, terminated};
use nom::{IResult, Parser};
use picogp::syntax::{Kind, Takes};

use crate::support::Random;

#[derive(Debug)]
pub enum Rule {
    /// Any one of these.
    Symbols(Vec<String>),
    Named(&'static str),
    Sequence(Vec<Rule>),
    Choice(Vec<Rule>),
    Repeat(Box<Rule>),
}

type Read<T> = IResult<&'static str, T>;
type Places = BTreeSet<usize>;

fn blanks(text: &'static str) -> Read<()> {
    let comment = delimited(tag("(*"), take_until("*)"), tag("*)"));
    many0(alt((multispace1, comment))).map(drop).parse(text)
}

fn mark(mark: char) -> impl Fn(&'static str) -> Read<char> {
    move |text| preceded(blanks, char(mark)).parse(text)
}

fn choice(text: &'static str) -> Read<Rule> {
    let inside = |open, close| delimited(mark(open), choice, mark(close));
    let quoted = |quote, end| delimited(mark(quote), is_not(end), char(quote));
    let item = alt((
        quoted('"', "\"").map(|symbol: &str| Rule::Symbols(vec![symbol.into()])),
        quoted('?', "?").map(|class: &str| Rule::Symbols(symbols(class.trim()))),
        preceded(blanks, alpha1).map(Rule::Named),
        inside('(', ')'),
        inside('[', ']').map(|rule| Rule::Choice(vec![Rule::Sequence(vec![]), rule])),
        inside('{', '}').map(|rule| Rule::Repeat(rule.into())),
    ));
    let sequence = separated_list1(mark(','), item).map(Rule::Sequence);
    separated_list1(mark('|'), sequence).map(Rule::Choice).parse(text)
}

/// What a special sequence stands for.
fn symbols(class: &str) -> Vec<String> {
    let arguments = || Kind::ALL.iter().flat_map(|kind| kind.arguments());
    let names = |wanted: fn(Takes) -> bool| {
        arguments().filter(|a| wanted(a.takes)).map(|a| a.name.to_owned()).collect()
    };
    let words = |takes| if let Takes::Word(words) = takes { words } else { &[] };
    match class {
        "a digit" => ('0'..='9').map(String::from).collect(),
        "a kernel" => {
            let activations = words(Kind::Nngp.arguments()[0].takes).iter();
            let short = (activations.filter(|&&act| act != "custom"))
                .flat_map(|act| [format!("{act}_nngp"), format!("{act}_ntk")]);
            Kind::ALL.iter().map(|kind| kind.name().to_owned()).chain(short).collect()
        }
        "a word" => arguments().flat_map(|a| words(a.takes)).map(|&word| word.into()).collect(),
        "a per-input argument" => names(|takes| takes == Takes::PerInput),
        "a real argument" => names(|takes| matches!(takes, Takes::Positive | Takes::NonNegative)),
        "a whole argument" => names(|takes| matches!(takes, Takes::Whole { .. })),
        "a word argument" => names(|takes| matches!(takes, Takes::Word(_))),
        other => panic!("the grammar has an unknown special sequence, {other:?}"),
    }
}

/// Tokens, and each branch of the grammar that they took, with the count of tokens by its end.
#[derive(Default)]
pub struct Sentence<'a> {
    pub tokens: Vec<String>,
    pub branches: Vec<(&'a Rule, usize)>,
}

pub struct Grammar(BTreeMap<&'static str, Rule>);

impl Grammar {
    pub fn read() -> Self {
        let rule = (preceded(blanks, alpha1), delimited(mark('='), choice, mark(';')));
        let mut rules = all_consuming(terminated(many1(rule), blanks));
        let (_, rules) = rules.parse(include_str!("../../../grammar/kernel.ebnf")).unwrap();
        Self(rules.into_iter().collect())
    }

    /// Every alternative, optional part and repeated part.
    pub fn branches(&self) -> Vec<&Rule> {
        let (mut open, mut found) = (Vec::from_iter(self.0.values()), vec![]);
        while let Some(rule) = open.pop() {
            let parts = match rule {
                Rule::Choice(rules) | Rule::Sequence(rules) => rules,
                Rule::Repeat(rule) => std::slice::from_ref(&**rule),
                Rule::Symbols(_) | Rule::Named(_) => &[],
            };
            open.extend(parts);
            if !matches!(rule, Rule::Sequence(_)) {
                found.extend(parts);
            }
        }
        found
    }

    pub fn sentence(&self, start: &str, random: &mut Random) -> Sentence<'_> {
        let mut sentence = Sentence::default();
        self.write(&self.0[start], random, &mut sentence);
        sentence
    }

    fn write<'a>(&'a self, rule: &'a Rule, random: &mut Random, to: &mut Sentence<'a>) {
        let mut take = |branch, random: &mut Random| {
            self.write(branch, random, to);
            to.branches.push((branch, to.tokens.len()));
        };
        match rule {
            Rule::Choice(rules) => take(random.pick(&Vec::from_iter(rules)), random),
            Rule::Repeat(rule) => {
                while random.unit() < 0.25 {
                    take(rule, random);
                }
            }
            Rule::Symbols(symbols) => to.tokens.push(random.pick(&Vec::from_iter(symbols)).clone()),
            Rule::Sequence(rules) => rules.iter().for_each(|rule| self.write(rule, random, to)),
            Rule::Named("number") => {
                let number = self.sentence("number", random);
                to.tokens.push(number.tokens.concat());
                to.branches.extend(number.branches.iter().map(|b| (b.0, to.tokens.len())));
            }
            Rule::Named(name) => self.write(&self.0[name], random, to),
        }
    }

    pub fn recognises(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        let ends = self.ends(&self.0["kernel"], &text, [0].into(), true);
        ends.into_iter().any(|end| after_blanks(&text, end) == text.len())
    }

    /// Where a rule can end, if it starts at any of these places.
    fn ends(&self, rule: &Rule, text: &str, mut starts: Places, is_spaced: bool) -> Places {
        if is_spaced {
            starts = starts.into_iter().map(|start| after_blanks(text, start)).collect();
        }
        let ends = |rule, starts| self.ends(rule, text, starts, is_spaced);
        match rule {
            _ if starts.is_empty() => starts,
            Rule::Symbols(symbols) => (starts.iter())
                .flat_map(|&at| symbols.iter().map(move |symbol| (at, symbol)))
                .filter_map(|(at, s)| text[at..].starts_with(s).then_some(at + s.len()))
                .collect(),
            Rule::Named(name) => {
                self.ends(&self.0[name], text, starts, is_spaced && *name != "number")
            }
            Rule::Sequence(rules) => rules.iter().fold(starts, |starts, rule| ends(rule, starts)),
            Rule::Choice(rules) => {
                rules.iter().flat_map(|rule| ends(rule, starts.clone())).collect()
            }
            Rule::Repeat(once) => &ends(rule, ends(once, starts.clone())) | &starts,
        }
    }
}

fn after_blanks(text: &str, at: usize) -> usize {
    let mut rest = text[at..].trim_start();
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|c| c != '\n').trim_start();
    }
    text.len() - rest.len()
}
