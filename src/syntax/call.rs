//! One named kernel in a tree, and what was written for its arguments.

use super::ast::{Item, Written};
use super::nodes::Node;
use super::{Expr, Parameter, Span};
use crate::kernel::{
    ACTIVATION, Activation, Argument, Arguments, DIMS, Formula, Function, InputCounts, Kind, Takes,
    with_formula,
};
use crate::num::Real;

/// A named kernel with its arguments, such as `rbf(l=2)`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub(super) kind: Kind,
    pub(super) expr: Expr<'a>,
}

/// What was written for an argument.
#[derive(Clone)]
pub enum Value<'a> {
    /// One number.
    One(Parameter),
    /// A list in brackets.
    List(Numbers<'a>),
    /// `ard`: one for each input, found by training.
    Ard,
    /// One of the words that the argument takes.
    Word(&'static str),
}

impl<'a> Call<'a> {
    /// Which kernel it is.
    pub fn kind(self) -> Kind {
        self.kind
    }

    /// The call as an expression.
    pub fn expr(self) -> Expr<'a> {
        self.expr
    }

    /// The arguments that were written, in the order of [`Kind::arguments`] and then `dims`.
    pub fn arguments(self) -> impl Iterator<Item = (&'static Argument, Value<'a>)> {
        self.expr.children().filter_map(read_argument)
    }

    /// What was written for the argument of this name.
    pub fn get(self, name: &str) -> Option<Value<'a>> {
        read_argument(self.written(name)?.1).map(|(_, value)| value)
    }

    /// The number that an argument stands for: as written, or else its default.
    ///
    /// ```
    /// let kernel = picogp::Kernel::parse("erf_ntk(depth=3)")?;
    /// let call = kernel.root().calls().next().unwrap();
    /// assert_eq!((call.number("depth"), call.number("w")), (Some(3.0), Some(2.0)));
    /// assert_eq!(call.word("act"), Some("erf"));
    /// # Ok::<(), picogp::syntax::SyntaxError>(())
    /// ```
    pub fn number(self, name: &str) -> Option<f64> {
        match (self.get(name), self.argument(name)?) {
            (Some(Value::One(number)), _) => Some(number.value),
            (Some(_), _) | (_, Argument { takes: Takes::Word(_), .. }) => None,
            (None, argument) => Some(argument.default),
        }
    }

    /// The word that an argument stands for: as written, or else its default.
    pub fn word(self, name: &str) -> Option<&'static str> {
        self.written(name)
            .map_or(Written::Word(0), |(written, _)| written)
            .word(self.argument(name)?)
    }

    /// Its [custom activation](super::Kernel::with_activation), if it has been given one.
    pub fn function(self) -> Option<fn(f64) -> f64> {
        self.custom().map(|function| function.plain)
    }

    pub(crate) fn custom(self) -> Option<Function> {
        match self.written(ACTIVATION.name)? {
            (Written::Custom(function), _) => Some(function),
            _ => None,
        }
    }

    fn argument(self, name: &str) -> Option<&'static Argument> {
        self.kind.arguments().iter().find(|argument| argument.name == name)
    }

    /// How an argument was written, and its nodes.
    pub(super) fn written(self, name: &str) -> Option<(Written, Expr<'a>)> {
        self.expr.children().find_map(|child| match child.0[0].item {
            Item::Argument(argument, written) if argument.name.bytes().eq(name.bytes()) => {
                Some((written, child))
            }
            _ => None,
        })
    }

    /// How many numbers were written for an argument.
    pub(crate) fn count(self, argument: &Argument) -> usize {
        self.written(argument.name).map_or(0, |(_, nodes)| nodes.0.len() - 1)
    }

    /// The formula that it compiles to.
    pub(crate) fn formula(self) -> Kind {
        let relu = Written::Word(Activation::Relu as usize);
        let is_relu = || self.written(ACTIVATION.name).is_none_or(|(written, _)| written == relu);
        match self.kind {
            Kind::Nngp if is_relu() => Kind::ReluNngp,
            Kind::Category => Kind::Rbf,
            kind => kind,
        }
    }

    /// Whether it sees standardized inputs, whatever the rest of the kernel sees.
    pub(crate) fn standardizes(self) -> bool {
        self.written("standardize").is_some_and(|(written, _)| written == Written::Word(1))
    }

    pub(super) fn input_counts<const K: u32>(self) -> InputCounts {
        let Some(kind) = self.formula().linked::<K>() else { return InputCounts::ANY };
        with_formula!(kind, F => F::input_counts(&Given { call: self, inputs: 0 }))
    }

    /// Which inputs it sees, of so many.
    pub(crate) fn inputs(self, all: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let dims = match self.get(DIMS.name) {
            Some(Value::List(dims)) => Some(dims),
            _ => None,
        };
        let dim = move |dims: &Numbers<'a>, seen| dims.clone().nth(seen).map(|dim| dim.index());
        (0..dims.as_ref().map_or(all, Numbers::len))
            .map(move |seen| dims.as_ref().and_then(|dims| dim(dims, seen)).unwrap_or(seen))
    }

    /// The lists that have a value for each input, each with the span of its argument.
    pub(super) fn lists(self) -> impl Iterator<Item = (Span, Numbers<'a>)> {
        self.expr.children().filter_map(|child| match read_argument(child)? {
            (argument, Value::List(list)) if argument.takes == Takes::PerInput => {
                Some((child.span(), list))
            }
            _ => None,
        })
    }
}

impl Written {
    /// A word's place among the choices.
    pub(super) fn place(self) -> Option<usize> {
        match self {
            Self::Word(place) => Some(place),
            Self::Custom(_) => Some(Activation::Custom as usize),
            _ => None,
        }
    }

    pub(super) fn word(self, argument: &Argument) -> Option<&'static str> {
        let Takes::Word(choices) = argument.takes else { return None };
        choices.get(self.place()?).copied()
    }
}

fn read_argument(expr: Expr<'_>) -> Option<(&'static Argument, Value<'_>)> {
    let Item::Argument(argument, written) = expr.0[0].item else { return None };
    let mut numbers = Numbers(&expr.0[1..]);
    let value = match written {
        Written::One => Value::One(numbers.next()?),
        Written::List => Value::List(numbers),
        Written::Ard => Value::Ard,
        Written::Word(_) | Written::Custom(_) => Value::Word(written.word(argument)?),
    };
    Some((argument, value))
}

/// The numbers in a list.
#[derive(Clone)]
pub struct Numbers<'a>(pub(super) &'a [Node]);

impl Iterator for Numbers<'_> {
    type Item = Parameter;

    fn next(&mut self) -> Option<Parameter> {
        self.nth(0)
    }

    fn nth(&mut self, skipped: usize) -> Option<Parameter> {
        self.0 = self.0.get(skipped..).unwrap_or_default();
        let Item::Number(number) = self.0.split_off_first()?.item else { return None };
        Some(number)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len(), Some(self.0.len()))
    }
}

impl ExactSizeIterator for Numbers<'_> {}

/// A call, with defaults filled in, as its formula reads it.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub call: Call<'a>,
    pub inputs: usize,
}

impl<T: Real> Arguments<T> for Given<'_> {
    fn inputs(&self) -> usize {
        self.inputs
    }

    fn at(&self, argument: &Argument, input: usize) -> T {
        let Some((written, nodes)) = self.call.written(argument.name) else {
            return T::from_f64(argument.default);
        };
        let number = Numbers(&nodes.0[1..]).nth(if written == Written::List { input } else { 0 });
        let value = || T::from_f64(number.map_or(argument.default, |number| number.value));
        written.place().map_or_else(value, T::from_count)
    }

    fn count(&self, argument: &Argument) -> usize {
        self.call.count(argument)
    }

    fn function(&self) -> Option<Function> {
        self.call.custom()
    }
}
