//! The examples in `grammar/`, and the limits on kernel text.

mod ebnf;
mod sentences;

use picogp::syntax::{Cause, MAX_NESTING, MAX_TEXT_LEN};
use picogp::{Error, Gp, Kernel, Precision};

use crate::support::{assert_near, kernel};

fn examples(file: &str) -> impl Iterator<Item = (String, &str)> {
    file.lines().filter(|line| !line.starts_with("//")).map(|line| {
        let (text, outcome) = line.split_once(" => ").expect(line);
        (text.replace("\\n", "\n"), outcome)
    })
}

#[test]
fn accepted_text_prints_canonically() {
    for (text, canonical) in examples(include_str!("../../grammar/accepted.txt")) {
        assert_eq!(kernel(&text).to_string(), canonical);
        assert_eq!(kernel(&text), kernel(canonical));
    }
}

#[test]
fn rejected_text_has_a_span_and_a_cause() {
    for (marked, message) in examples(include_str!("../../grammar/rejected.txt")) {
        let text = marked.replace(['«', '»'], "");
        let span = marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8();
        let error = Kernel::parse(&text).expect_err(&text);
        assert_eq!(error.span.range(), span, "{marked}: {error}");
        assert!(error.to_string().contains(message), "{marked}: {error}");
    }
}

#[test]
fn an_error_is_underlined_in_its_own_line() {
    let text = "# größe\nrbf() +\n\trbf(ll=1)\n";
    let shown = Kernel::parse(text).unwrap_err().in_text(text).to_string();
    assert!(shown.ends_with("(line 3)\n   rbf(ll=1)\n       ^^"), "{shown}");
}

#[test]
fn text_that_does_not_suit_the_data_is_underlined_too() {
    let fails_at = |text: &str| match Gp::new(&kernel(text)).fit::<f32>(&[[0, 1]], &[1]) {
        Err(Error::Kernel(error)) => (text[error.span.range()].to_owned(), error.cause),
        other => panic!("{other:?}"),
    };
    let list = Cause::ListLength { values: 3, inputs: 2 };
    assert_eq!(fails_at("1 + rbf(l=[1,2,3])"), ("l=[1,2,3]".into(), list));
    assert_eq!(fails_at("rbf(dims=[0, 2])"), ("2".into(), Cause::NoSuchInput { inputs: 2 }));
    assert_eq!(fails_at("1 + 1e60*rbf()"), ("1e60*rbf()".into(), Cause::Overflow(Precision::F32)));
}

#[test]
fn limits_are_refusals() {
    let cause = |text: &str| Kernel::parse(text).unwrap_err().cause;
    assert_eq!(cause(&"(".repeat(100_000)), Cause::TooDeep);
    assert_eq!(cause(&" ".repeat(MAX_TEXT_LEN + 1)), Cause::TooLong);
    assert_eq!(cause(&["1"; 100].join("+")), Cause::Full { nodes: 64 });
}

#[test]
fn the_deepest_nesting_evaluates() {
    let (mut text, mut expected) = ("linear()".to_owned(), 0.5);
    for _ in 0..MAX_NESTING {
        text = format!("0.1 + 0.5 * rbf(l=1e9) * ({text})^2");
        expected = 0.1 + 0.5 * expected * expected;
    }
    for simd in picogp::Simd::available() {
        let mut values = [0f64; 300];
        Gp::new(&kernel(&text)).simd(simd).cross_gram(&[1.0], &[0.5; 300], &mut values).unwrap();
        values.iter().for_each(|&value| assert_near(value, expected, 1e-15, simd));
    }
}
