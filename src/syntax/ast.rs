//! The tree of a kernel expression: flat storage, and borrowed views that read like a tree.

use core::str::FromStr;

use super::{Span, SyntaxError, parse};
use crate::kernel::{Argument, Arguments, DIMS, Kind, NOISE};
use crate::num::Real;

/// A parsed kernel expression, with room for `NODES` nodes and no heap.
///
/// Each number, kernel, argument name and run of one operator is a node. Two kernels are equal
/// when they print the same, and printing gives text that parses back bit for bit.
///
/// ```
/// use picogp::Kernel;
///
/// let kernel = Kernel::parse("relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)")?;
/// let small: Kernel<16> = kernel.to_string().parse()?;
/// assert_eq!(kernel, small);
/// # Ok::<(), picogp::syntax::SyntaxError>(())
/// ```
#[derive(Clone)]
pub struct Kernel<const NODES: usize = 64> {
    pub(super) nodes: heapless::Vec<Node, NODES>,
}

impl Kernel {
    /// Parses kernel text, with the default capacity. For another, use [`str::parse`].
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        text.parse()
    }
}

impl<const NODES: usize> FromStr for Kernel<NODES> {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        let mut nodes = heapless::Vec::new();
        parse::parse(text, &mut nodes)?;
        Ok(Self { nodes })
    }
}

impl<const NODES: usize> Kernel<NODES> {
    /// The whole expression.
    pub fn root(&self) -> Expr<'_> {
        Expr(&self.nodes)
    }

    /// The noise variance that its `white` terms add up to, if it has any.
    pub fn noise(&self) -> Option<f64> {
        self.root().noise()
    }

    /// The terms that it is the sum of, noise aside, as [`Model::term`](crate::Model::term)
    /// counts them.
    pub fn terms(&self) -> impl Iterator<Item = Expr<'_>> {
        self.root().summands().filter(|term| !term.is_noise())
    }

    /// The fewest inputs that its lists and `dims` allow.
    pub fn min_inputs(&self) -> usize {
        let needs = |call: Call<'_>| match call.get(DIMS.name) {
            Some(Value::List(dims)) => dims.map(|dim| dim.value as usize + 1).max(),
            _ => call.lists().map(|(_, list)| list.len()).max(),
        };
        self.root().calls().filter_map(needs).max().unwrap_or(1)
    }
}

impl<const A: usize, const B: usize> PartialEq<Kernel<B>> for Kernel<A> {
    fn eq(&self, other: &Kernel<B>) -> bool {
        self.nodes.iter().map(Node::meaning).eq(other.nodes.iter().map(Node::meaning))
    }
}

/// A node is stored just before its descendants.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub item: Item,
    pub descendants: u32,
    pub span: Span,
}

impl Node {
    fn meaning(&self) -> (Item, u32) {
        (self.item, self.descendants)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Item {
    Number(Parameter),
    Sum,
    Product,
    Power(u32),
    /// Its children are arguments, in the catalogue's order.
    Call(Kind),
    /// Its children are numbers.
    Argument(&'static Argument, Written),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Written {
    One,
    List,
    Ard,
}

/// A number in a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its value: finite, and not negative.
    pub value: f64,
    /// How training may change it.
    pub freedom: Freedom,
}

/// How training may change a [`Parameter`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Freedom {
    /// Freely: `1.5`.
    Free,
    /// Not at all: `fixed(1.5)`.
    Fixed,
    /// Between two ends: `bounded(1.5, 0.1, 10)`.
    Bounded {
        /// The least value.
        low: f64,
        /// The greatest value.
        high: f64,
    },
}

/// A kernel expression or a part of one.
#[derive(Clone, Copy)]
pub struct Expr<'a>(pub(super) &'a [Node]);

/// What an [`Expr`] is made of.
#[derive(Clone)]
pub enum Form<'a> {
    /// A bare number.
    Constant(Parameter),
    /// A named kernel.
    Call(Call<'a>),
    /// Two or more terms.
    Sum(Operands<'a>),
    /// Two or more factors.
    Product(Operands<'a>),
    /// A base and a whole power.
    Power(Expr<'a>, u32),
}

impl<'a> Expr<'a> {
    /// What it is made of.
    pub fn form(self) -> Form<'a> {
        match self.0[0].item {
            Item::Number(number) => Form::Constant(number),
            Item::Call(kind) => Form::Call(Call { kind, expr: self }),
            Item::Product => Form::Product(self.children()),
            Item::Power(power) => Form::Power(Expr(&self.0[1..]), power),
            // No expression starts with an argument.
            Item::Sum | Item::Argument(..) => Form::Sum(self.children()),
        }
    }

    /// Where it was in the text.
    pub fn span(self) -> Span {
        self.0[0].span
    }

    /// Every named kernel in it, in written order.
    pub fn calls(self) -> impl Iterator<Item = Call<'a>> {
        (0..self.0.len()).filter_map(move |i| match Operands(&self.0[i..]).next()?.form() {
            Form::Call(call) => Some(call),
            _ => None,
        })
    }

    pub(crate) fn noise(self) -> Option<f64> {
        let whites = self.calls().filter(|call| call.kind == Kind::White);
        whites
            .map(|call| Arguments::<f64>::get(&Given { call, inputs: 0 }, &NOISE))
            .reduce(|a, b| a + b)
    }

    /// The terms of a sum and of the sums in it, or else just itself.
    pub(crate) fn summands(self) -> impl Iterator<Item = Self> {
        let mut rest = Operands(self.0);
        core::iter::from_fn(move || {
            while rest.0.first()?.item == Item::Sum {
                rest.0 = &rest.0[1..];
            }
            rest.next()
        })
    }

    /// Whether it is `white`.
    pub(crate) fn is_noise(self) -> bool {
        self.0[0].item == Item::Call(Kind::White)
    }

    pub(super) fn children(self) -> Operands<'a> {
        Operands(&self.0[1..])
    }
}

/// The terms of a sum or the factors of a product.
#[derive(Clone)]
pub struct Operands<'a>(pub(super) &'a [Node]);

impl<'a> Iterator for Operands<'a> {
    type Item = Expr<'a>;

    fn next(&mut self) -> Option<Expr<'a>> {
        let (first, rest) = self.0.split_at_checked(1 + self.0.first()?.descendants as usize)?;
        self.0 = rest;
        Some(Expr(first))
    }
}

/// A named kernel with its arguments, such as `rbf(l=2)`.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    kind: Kind,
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
        let is_named = |child: &Expr<'_>| matches!(child.0[0].item, Item::Argument(argument, _) if argument.name.bytes().eq(name.bytes()));
        self.expr.children().find(is_named).and_then(read_argument).map(|(_, value)| value)
    }

    /// Which inputs it sees, of so many.
    pub(crate) fn inputs(self, all: usize) -> impl ExactSizeIterator<Item = usize> + Clone {
        let dims = match self.get(DIMS.name) {
            Some(Value::List(dims)) => Some(dims),
            _ => None,
        };
        let dim =
            move |dims: &Numbers<'a>, seen| dims.clone().nth(seen).map(|dim| dim.value as usize);
        (0..dims.as_ref().map_or(all, Numbers::len))
            .map(move |seen| dims.as_ref().and_then(|dims| dim(dims, seen)).unwrap_or(seen))
    }

    /// The lists that have a value for each input, each with the span of its argument.
    pub(super) fn lists(self) -> impl Iterator<Item = (Span, Numbers<'a>)> {
        self.expr.children().filter_map(|child| match read_argument(child)? {
            (argument, Value::List(list)) if argument.name != DIMS.name => {
                Some((child.span(), list))
            }
            _ => None,
        })
    }
}

fn read_argument(expr: Expr<'_>) -> Option<(&'static Argument, Value<'_>)> {
    let Item::Argument(argument, written) = expr.0[0].item else { return None };
    let mut numbers = Numbers(&expr.0[1..]);
    let value = match written {
        Written::One => Value::One(numbers.next()?),
        Written::List => Value::List(numbers),
        Written::Ard => Value::Ard,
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
        let written = match self.call.get(argument.name) {
            Some(Value::One(number)) => Some(number),
            Some(Value::List(mut list)) => list.nth(input),
            Some(Value::Ard) | None => None,
        };
        T::from_f64(written.map_or(argument.default, |number| number.value))
    }
}
