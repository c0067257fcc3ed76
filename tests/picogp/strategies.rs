//! Generated kernel text and point sets. The catalogue drives them, so a new kernel is covered.

use picogp::syntax::{Argument, Kind, Takes};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use crate::support::Rows;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..Config::default() }
}

fn positive() -> impl Strategy<Value = String> {
    (0.3..3.0f64, 0..6).prop_map(|(value, form)| match form {
        0 => format!("fixed({value})"),
        1 => format!("bounded({value:e}, {}, {})", value / 3.0, value * 7.0),
        _ => value.to_string(),
    })
}

/// Which kernels to generate.
#[derive(Clone, Copy, PartialEq)]
pub enum Among {
    All,
    /// Those that the oracle gets to nearly every digit.
    ClosedForms,
}

fn words(kind: Kind, choices: &'static [&'static str], among: Among) -> Vec<&'static str> {
    let is_tangent = matches!(kind, Kind::Ntk | Kind::ConvNtk);
    let allowed = |word: &&str| match *word {
        // Its first input must be a count.
        "true" => false,
        "relu" | "leaky_relu" | "abs" => among == Among::All || !is_tangent,
        "gelu" | "tanh" | "sigmoid" | "softplus" | "silu" | "custom" => among == Among::All,
        _ => true,
    };
    choices.iter().copied().filter(allowed).collect()
}

fn value(kind: Kind, argument: &Argument, inputs: usize, among: Among) -> BoxedStrategy<String> {
    let list = vec(positive(), inputs).prop_map(|values| format!("[{}]", values.join(",")));
    let divisors = |n: usize| select((1..=n).filter(|&d| n.is_multiple_of(d)).collect::<Vec<_>>());
    match argument.takes {
        Takes::PerInput => prop_oneof![3 => positive(), 3 => list, 1 => Just("ard".into())].boxed(),
        Takes::Positive => positive().boxed(),
        Takes::NonNegative => prop_oneof![4 => positive(), 1 => Just("0".into())].boxed(),
        Takes::Whole { .. } if argument.name == "features" => {
            divisors(inputs).prop_map(|n| n.to_string()).boxed()
        }
        Takes::Whole { min, max } => (min..=max.min(4)).prop_map(|n| n.to_string()).boxed(),
        Takes::Word(choices) => select(words(kind, choices, among)).prop_map(String::from).boxed(),
        Takes::ImageShape => divisors(inputs)
            .prop_flat_map(move |rows| (Just(rows), divisors(inputs / rows)))
            .prop_map(move |(rows, columns)| {
                format!("{:?}", [rows, columns, inputs / rows / columns])
            })
            .boxed(),
        Takes::FilterShape => {
            select(&["1", "3", "5", "[1, 3]", "[3, 1]"][..]).prop_map(String::from).boxed()
        }
        other => panic!("no strategy for {other:?}"),
    }
}

fn call(inputs: usize, among: Among) -> impl Strategy<Value = String> {
    let kinds: Vec<Kind> = Kind::ALL.iter().copied().filter(|&kind| kind != Kind::White).collect();
    let dims = subsequence((0..inputs).collect::<Vec<_>>(), 1..=inputs).prop_shuffle();
    (select(kinds), proptest::option::weighted(0.3, dims)).prop_flat_map(move |(kind, dims)| {
        let seen = dims.as_ref().map_or(inputs, Vec::len);
        let written = |argument: &'static Argument| {
            let named = value(kind, argument, seen, among)
                .prop_map(|value| format!("{}={value}", argument.name));
            match argument.name {
                "act" | "shape" => named.prop_map(Some).boxed(),
                _ => proptest::option::weighted(0.8, named).boxed(),
            }
        };
        let arguments: Vec<_> = kind.arguments().iter().map(written).collect();
        arguments.prop_shuffle().prop_map(move |arguments| {
            let dims = dims.as_ref().map(|dims| format!("dims={dims:?}"));
            let mut all: Vec<String> = arguments.into_iter().chain([dims]).flatten().collect();
            if !all.contains(&"act=leaky_relu".into()) {
                all.retain(|argument| !argument.starts_with("slope"));
            }
            format!("{}({})", kind.name(), all.join(", "))
        })
    })
}

/// An expression with no noise.
pub fn expression(inputs: usize, among: Among) -> impl Strategy<Value = String> {
    prop_oneof![5 => call(inputs, among), 1 => positive()].prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            3 => vec(inner.clone(), 2..4).prop_map(|terms| format!("({})", terms.join(" + "))),
            3 => vec(inner.clone(), 2..4).prop_map(|factors| factors.join("*")),
            1 => (inner, 1..3).prop_map(|(base, power)| format!("({base})^{power}")),
        ]
    })
}

/// Points that include zeros, lattices, repeats, near repeats and opposites.
pub fn points(inputs: usize, most: usize) -> impl Strategy<Value = Rows> {
    let coordinate = prop_oneof![3 => -1.5..1.5, 1 => (-1..=1).prop_map(f64::from)];
    let copy = select(&[None, None, None, Some(1.0), Some(1.0 + 1e-7), Some(-1.0), Some(0.0)][..]);
    vec((vec(coordinate, inputs), copy), 1..=most).prop_map(|drawn| {
        let mut points = Rows::new();
        for (fresh, copy) in drawn {
            points.push(match (copy, points.last()) {
                (Some(factor), Some(last)) => last.iter().map(|x| x * factor).collect(),
                _ => fresh,
            });
        }
        points
    })
}

pub fn expression_and_points(most: usize) -> impl Strategy<Value = (String, Rows)> {
    problem(most, Among::All)
}

pub fn closed_form_and_points(most: usize) -> impl Strategy<Value = (String, Rows)> {
    problem(most, Among::ClosedForms)
}

fn problem(most: usize, among: Among) -> impl Strategy<Value = (String, Rows)> {
    (1..=4usize).prop_flat_map(move |inputs| (expression(inputs, among), points(inputs, most)))
}
