//! The library's strategies, as these tests use them.

use picogp::strategies::{Kernels, NODES};
use picogp::syntax::{Kind, Takes};
use picogp::{Gp, Kernel};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::Rows;

/// [`kernel`](crate::support::kernel) gives `act=custom` its function.
pub const WITH_CUSTOM: Kernels = Kernels::with_words(|_, word| word != "true");

/// Those that the oracle gets to nearly every digit.
pub const CLOSED_FORMS: Kernels = Kernels::with_words(|kind, word| match word {
    "relu" | "leaky_relu" | "abs" => !matches!(kind, Kind::Ntk | Kind::ConvNtk),
    "gelu" | "tanh" | "sigmoid" | "softplus" | "silu" | "custom" | "true" => false,
    _ => true,
});

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

pub fn expression_and_points(most: usize) -> impl Strategy<Value = (String, Rows)> {
    WITH_CUSTOM.with_points(most)
}

pub fn closed_form_and_points(most: usize) -> impl Strategy<Value = (String, Rows)> {
    CLOSED_FORMS.with_points(most)
}

/// The first values of a strategy.
pub fn draws<S: Strategy>(strategy: S, count: usize) -> impl Iterator<Item = S::Value> {
    let mut runner = TestRunner::new(seeded(0));
    (0..count).map(move |_| strategy.new_tree(&mut runner).unwrap().current())
}

#[test]
fn expressions_compile_and_cover_the_catalogue() {
    let texts: Vec<String> = draws(Kernels::ALL.expression(8), 300).collect();
    for text in &texts {
        let kernel: Kernel<NODES> = text.parse().expect(text);
        Gp::new(&kernel).footprint(1, 8, 1).expect(text);
    }
    let all = texts.join(" ");
    for kind in Kind::ALL.iter().filter(|&&kind| kind != Kind::White) {
        assert!(all.contains(&format!("{}(", kind.name())), "{kind:?}");
        for argument in kind.arguments() {
            let words = if let Takes::Word(words) = argument.takes { words } else { &[""] };
            for word in words {
                let is_there = all.contains(&format!("{}={word}", argument.name));
                assert_eq!(is_there, !["custom", "true"].contains(word), "{argument:?} {word}");
            }
        }
    }
}
