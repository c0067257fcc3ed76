//! What `kernel!` needs: a tree as plain integers, and the set of kernels that it compiles to.
//!
//! Only the macro may call these. They trust their input, and change with any release.

use super::ast::{Item, Written};
use super::nodes::{Node, Nodes};
use super::{Argument, Freedom, Kernel, Kind, Parameter, Span};
use crate::kernel::{DIMS, Formula, with_formula};

/// A node: which item it is and three words about that, then its descendants and its span.
type Words = [u64; 7];

const FREE: u64 = 0;
const FIXED: u64 = 1;
const BOUNDED: u64 = 2;
const SUM: u64 = 3;
const PRODUCT: u64 = 4;
const POWER: u64 = 5;
const CALL: u64 = 6;
const ONE: u64 = 7;
const LIST: u64 = 8;
const ARD: u64 = 9;
const WORD: u64 = 10;

impl<const NODES: usize, const K: u32> Kernel<NODES, K> {
    #[doc(hidden)]
    pub const fn __from_macro_unchecked(words: [Words; NODES]) -> Self {
        let mut nodes = Nodes::<[Node; NODES]>::new();
        // An argument is one of the last call's.
        let mut kind = Kind::Rbf;
        while nodes.len < NODES {
            let [which, a, b, c, descendants, start, end] = words[nodes.len];
            let (value, low, high) = (f64::from_bits(a), f64::from_bits(b), f64::from_bits(c));
            let item = match which {
                FREE => Item::Number(Parameter { value, freedom: Freedom::Free }),
                FIXED => Item::Number(Parameter { value, freedom: Freedom::Fixed }),
                BOUNDED => {
                    Item::Number(Parameter { value, freedom: Freedom::Bounded { low, high } })
                }
                SUM => Item::Sum,
                PRODUCT => Item::Product,
                POWER => Item::Power(a as u32),
                CALL => {
                    kind = Kind::ALL[a as usize];
                    Item::Call(kind)
                }
                ONE => Item::Argument(argument(kind, a), Written::One),
                LIST => Item::Argument(argument(kind, a), Written::List),
                ARD => Item::Argument(argument(kind, a), Written::Ard),
                WORD.. => Item::Argument(argument(kind, a), Written::Word(b as usize)),
            };
            let span = Span { start: start as u32, end: end as u32 };
            nodes.room[nodes.len] = Node::new(item, descendants as usize, span);
            nodes.len += 1;
        }
        Self { nodes }
    }
}

/// A kernel's argument by its place, which for `dims` is past the end.
const fn argument(kind: Kind, place: u64) -> &'static Argument {
    let arguments = with_formula!(kind, F => F::ARGUMENTS);
    if place < arguments.len() as u64 { &arguments[place as usize] } else { &DIMS }
}

#[cfg(feature = "alloc")]
mod encode {
    use alloc::vec::Vec;

    use super::*;
    use crate::kernel::{CG, PRODUCTS, TARGETS, TRENDS};
    use crate::syntax::{Expr, Form};

    impl<const NODES: usize> Kernel<NODES> {
        /// The set that it needs with any settings and data, and its nodes.
        #[doc(hidden)]
        pub fn __for_macro(&self) -> (u32, Vec<Words>) {
            let set = self.terms().map(kernels_of).reduce(|a, b| a | b).unwrap_or(CONSTANT);
            let mut kind = Kind::Rbf;
            let words = self.nodes.iter().map(|node| {
                let (item, span) = (node.item, node.span());
                if let Item::Call(called) = item {
                    kind = called;
                }
                let [which, a, b, c] = encode(item, kind);
                [which, a, b, c, node.descendants() as u64, span.start.into(), span.end.into()]
            });
            (set | CG | TARGETS | TRENDS, words.collect())
        }
    }

    fn encode(item: Item, kind: Kind) -> [u64; 4] {
        fn place<T: PartialEq>(list: &[T], wanted: &T) -> u64 {
            list.iter().take_while(|&other| other != wanted).count() as u64
        }
        match item {
            Item::Number(Parameter { value, freedom }) => {
                let (which, low, high) = match freedom {
                    Freedom::Free => (FREE, 0.0, 0.0),
                    Freedom::Fixed => (FIXED, 0.0, 0.0),
                    Freedom::Bounded { low, high } => (BOUNDED, low, high),
                };
                [which, value.to_bits(), low.to_bits(), high.to_bits()]
            }
            Item::Sum => [SUM, 0, 0, 0],
            Item::Product => [PRODUCT, 0, 0, 0],
            Item::Power(power) => [POWER, power.into(), 0, 0],
            Item::Call(kind) => [CALL, place(Kind::ALL, &kind), 0, 0],
            Item::Argument(argument, written) => {
                let which = match written {
                    Written::One => ONE,
                    Written::List => LIST,
                    Written::Ard => ARD,
                    Written::Word(_) | Written::Custom(_) => WORD,
                };
                [which, place(kind.arguments(), argument), written.place().unwrap_or(0) as u64, 0]
            }
        }
    }

    /// A constant compiles to an rbf of no inputs.
    const CONSTANT: u32 = 1 << Kind::Rbf as u32;

    /// What [`compile`](crate::syntax::compile) can make of an expression, for any data.
    fn kernels_of(expr: Expr<'_>) -> u32 {
        match expr.form() {
            Form::Constant(_) => CONSTANT,
            Form::Call(call) => 1 << call.formula() as u32,
            Form::Power(base, _) => PRODUCTS | kernels_of(base),
            Form::Sum(terms) => terms.map(kernels_of).fold(0, |a, b| a | b),
            Form::Product(factors) => {
                let kernels = factors.filter(|factor| !matches!(factor.form(), Form::Constant(_)));
                kernels.map(kernels_of).reduce(|a, b| a | b | PRODUCTS).unwrap_or(CONSTANT)
            }
        }
    }
}
