//! Strategies for `proptest`: valid kernel text, and awkward sets of points.
//!
//! The catalogue drives them, so they cover every kernel and argument of this release.
//!
//! ```
//! use picogp::strategies::{NODES, Kernels};
//! use picogp::{Gp, Kernel};
//! use proptest::prelude::*;
//!
//! proptest!(ProptestConfig::with_cases(8), |((text, points) in Kernels::ALL.with_points(10))| {
//!     let kernel: Kernel<NODES> = text.parse()?;
//!     let mut matrix = vec![0.0f64; points.len() * points.len()];
//!     Gp::new(&kernel).gram(&points, &mut matrix)?;
//!     prop_assert!(matrix[0] >= 0.0);
//! });
//! ```

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::syntax::{Argument, Kind, Takes};

/// A [`Kernel`](crate::Kernel) with so many nodes holds any expression for up to 8 inputs.
pub const NODES: usize = 1024;

/// Which kernels to generate.
#[derive(Clone, Copy, Debug)]
pub struct Kernels(fn(Kind, &str) -> bool);

impl Kernels {
    /// All that need nothing beside their text: not `act=custom`, and not `ragged=true`, whose
    /// first input must be a count.
    pub const ALL: Self = Self(|_, word| !matches!(word, "custom" | "true"));

    /// Only those whose words, such as `relu` or `flatten`, are `allowed` for their kind. An
    /// argument with none is left out.
    pub const fn with_words(allowed: fn(Kind, &str) -> bool) -> Self {
        Self(allowed)
    }

    /// An expression with no noise, for so many inputs, or for one if that is 0.
    pub fn expression(self, inputs: usize) -> impl Strategy<Value = String> {
        let leaf = prop_oneof![5 => self.any_call(inputs), 1 => positive()];
        leaf.prop_recursive(3, 8, 3, |inner| {
            prop_oneof![
                3 => vec(inner.clone(), 2..4).prop_map(|terms| format!("({})", terms.join(" + "))),
                3 => vec(inner.clone(), 2..4).prop_map(|factors| factors.join("*")),
                1 => (inner, 1..3).prop_map(|(base, power)| format!("({base})^{power}")),
            ]
        })
    }

    /// An expression of one to four inputs, and up to `most` [`points`] for it.
    pub fn with_points(self, most: usize) -> impl Strategy<Value = (String, Vec<Vec<f64>>)> {
        (1..=4usize).prop_flat_map(move |inputs| (self.expression(inputs), points(inputs, most)))
    }

    fn any_call(self, inputs: usize) -> impl Strategy<Value = String> {
        let kinds: Vec<Kind> = Kind::ALL.iter().copied().filter(|&k| k != Kind::White).collect();
        select(kinds).prop_flat_map(move |kind| self.call(kind, inputs))
    }

    /// One kernel, with some of its arguments in any order.
    pub fn call(self, kind: Kind, inputs: usize) -> impl Strategy<Value = String> {
        let inputs = inputs.max(1);
        let dims = subsequence((0..inputs).collect::<Vec<_>>(), 1..=inputs).prop_shuffle();
        proptest::option::weighted(0.3, dims).prop_flat_map(move |dims| {
            let seen = dims.as_ref().map_or(inputs, Vec::len);
            let written = |argument: &'static Argument| {
                let named = (self.value(kind, argument, seen)?)
                    .prop_map(|value| format!("{}={value}", argument.name));
                Some(match argument.name {
                    "act" | "shape" => named.prop_map(Some).boxed(),
                    _ => proptest::option::weighted(0.8, named).boxed(),
                })
            };
            let arguments: Vec<_> = kind.arguments().iter().filter_map(written).collect();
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

    fn value(
        self,
        kind: Kind,
        argument: &Argument,
        inputs: usize,
    ) -> Option<BoxedStrategy<String>> {
        let list = vec(positive(), inputs).prop_map(|values| format!("[{}]", values.join(",")));
        let divisors =
            |n: usize| select((1..=n).filter(|&d| n.is_multiple_of(d)).collect::<Vec<_>>());
        Some(match argument.takes {
            Takes::PerInput => {
                prop_oneof![3 => positive(), 3 => list, 1 => Just("ard".into())].boxed()
            }
            Takes::Positive => positive().boxed(),
            Takes::NonNegative => prop_oneof![4 => positive(), 1 => Just("0".into())].boxed(),
            Takes::Whole { .. } if argument.name == "features" => {
                divisors(inputs).prop_map(|n| n.to_string()).boxed()
            }
            Takes::Whole { min, max } => (min..=max.min(4)).prop_map(|n| n.to_string()).boxed(),
            Takes::Word(choices) => {
                let words: Vec<_> =
                    choices.iter().copied().filter(|word| self.0(kind, word)).collect();
                (!words.is_empty()).then(|| select(words))?.prop_map(String::from).boxed()
            }
            Takes::ImageShape => divisors(inputs)
                .prop_flat_map(move |rows| (Just(rows), divisors(inputs / rows)))
                .prop_map(move |(rows, columns)| {
                    format!("{:?}", [rows, columns, inputs / rows / columns])
                })
                .boxed(),
            Takes::FilterShape => {
                select(&["1", "3", "5", "[1, 3]", "[3, 1]"][..]).prop_map(String::from).boxed()
            }
            // Only `dims` takes these, and it is no kernel's own argument.
            Takes::Inputs => return None,
        })
    }
}

fn positive() -> impl Strategy<Value = String> {
    (0.3..3.0f64, 0..6).prop_map(|(value, form)| match form {
        0 => format!("fixed({value})"),
        1 => format!("bounded({value:e}, {}, {})", value / 3.0, value * 7.0),
        _ => value.to_string(),
    })
}

/// From one to `most` points within 1.5 of the origin. They include zeros, lattices, repeats, near
/// repeats and opposites.
pub fn points(inputs: usize, most: usize) -> impl Strategy<Value = Vec<Vec<f64>>> {
    let coordinate = prop_oneof![3 => -1.5..1.5, 1 => (-1..=1).prop_map(f64::from)];
    let copy = select(&[None, None, None, Some(1.0), Some(1.0 + 1e-7), Some(-1.0), Some(0.0)][..]);
    vec((vec(coordinate, inputs), copy), 1..=most.max(1)).prop_map(|drawn| {
        let mut points = Vec::<Vec<f64>>::new();
        for (fresh, copy) in drawn {
            points.push(match (copy, points.last()) {
                (Some(factor), Some(last)) => last.iter().map(|x| x * factor).collect(),
                _ => fresh,
            });
        }
        points
    })
}
