//! The tree of a kernel expression: flat storage, and borrowed views that read like a tree.

use super::Span;
use super::call::{Call, Given, Value};
use super::nodes::{Node, Nodes};
use crate::kernel::{ALL_KERNELS, Argument, Arguments, DIMS, Function, Kind, NOISE};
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
pub struct Kernel<const NODES: usize = 64, const K: u32 = ALL_KERNELS> {
    pub(super) nodes: Nodes<[Node; NODES]>,
}

impl<const NODES: usize, const K: u32> Kernel<NODES, K> {
    /// The whole expression.
    pub fn root(&self) -> Expr<'_> {
        Expr(&self.nodes)
    }

    /// The [set of kernels](ALL_KERNELS) that it links, for naming the type of a model.
    pub const fn kernels(&self) -> u32 {
        K
    }

    /// The same kernel, as a type that links every kernel and has room for `ROOM` nodes.
    pub const fn widen<const ROOM: usize>(&self) -> Kernel<ROOM> {
        Kernel { nodes: self.nodes.widen() }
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

    /// The fewest inputs that its lists, shapes and `dims` allow.
    pub fn min_inputs(&self) -> usize {
        let needs = |call: Call<'_>| match call.get(DIMS.name) {
            Some(Value::List(dims)) => dims.map(|dim| dim.index() + 1).max(),
            _ => call
                .lists()
                .map(|(_, list)| list.len())
                .chain([call.input_counts::<K>().least])
                .max(),
        };
        self.root().calls().filter_map(needs).max().unwrap_or(1)
    }

    /// Gives each network with `act=custom` its activation.
    ///
    /// A model keeps samples of the function, so it can be saved and opened without it.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let square = Kernel::parse("nngp(act=custom, w=1)")?.with_activation(|x| x * x);
    /// let mut value = [0.0f64];
    /// Gp::new(&square).gram([1.0], &mut value)?;
    /// assert!((value[0] - 3.0).abs() < 1e-5, "E[x⁴] is 3");
    /// # Ok::<(), picogp::Error>(())
    /// ```
    #[must_use]
    pub fn with_activation(mut self, function: fn(f64) -> f64) -> Self {
        for node in self.nodes.iter_mut() {
            if let Item::Argument(argument, written) = &mut node.item
                && written.word(argument) == Some("custom")
            {
                *written = Written::Custom(Function::new(function));
            }
        }
        self
    }

    /// The same kernel, with the network's own kernel in place of each tangent kernel.
    #[must_use]
    pub fn without_tangents(mut self) -> Kernel<NODES> {
        for node in self.nodes.iter_mut() {
            node.item = match node.item {
                Item::Call(Kind::Ntk) => Item::Call(Kind::Nngp),
                Item::Call(Kind::ConvNtk) => Item::Call(Kind::ConvNngp),
                other => other,
            };
        }
        Kernel { nodes: self.nodes }
    }
}

impl<const A: usize, const B: usize, const J: u32, const K: u32> PartialEq<Kernel<B, K>>
    for Kernel<A, J>
{
    fn eq(&self, other: &Kernel<B, K>) -> bool {
        self.nodes.iter().map(Node::meaning).eq(other.nodes.iter().map(Node::meaning))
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
    /// Its place among the choices.
    Word(usize),
    /// `act=custom`, once it has its function.
    Custom(Function),
}

/// A number in a kernel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameter {
    /// Its value: finite, and not negative.
    pub value: f64,
    /// How training may change it.
    pub freedom: Freedom,
}

impl Parameter {
    /// The input that an item of `dims` names.
    pub(super) fn index(self) -> usize {
        self.value as usize
    }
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
        self.0[0].span()
    }

    /// Every named kernel in it, in written order.
    pub fn calls(self) -> impl Iterator<Item = Call<'a>> {
        (0..self.0.len()).filter_map(move |i| match Operands(&self.0[i..]).next()?.form() {
            Form::Call(call) => Some(call),
            _ => None,
        })
    }

    /// Whether a `category` sees this one of so many inputs.
    pub(crate) fn is_category(self, input: usize, inputs: usize) -> bool {
        let mut categories = self.calls().filter(|call| call.kind() == Kind::Category);
        categories.any(|call| call.inputs(inputs).any(|seen| seen == input))
    }

    /// Whether any kernel takes this one of so many inputs for a quantity.
    #[cfg(feature = "workflow")]
    pub(crate) fn measures(self, input: usize, inputs: usize) -> bool {
        let mut others =
            self.calls().filter(|call| !matches!(call.kind(), Kind::Category | Kind::White));
        others.any(|call| call.inputs(inputs).any(|seen| seen == input))
    }

    pub(crate) fn noise<T: Real>(self) -> Option<T> {
        let mut total = None;
        for expr in self.summands().filter(|term| term.is_noise()) {
            let white = Given { call: Call { kind: Kind::White, expr }, inputs: 0 };
            *total.get_or_insert(T::ZERO) += white.get(&NOISE);
        }
        total
    }

    /// The terms of a sum and of the sums in it, or else just itself.
    pub(crate) fn summands(self) -> impl Iterator<Item = Self> {
        let mut rest = Operands(self.0);
        core::iter::from_fn(move || {
            while matches!(rest.0.first()?.item, Item::Sum) {
                rest.0 = &rest.0[1..];
            }
            rest.next()
        })
    }

    /// Whether it is `white`.
    pub(crate) fn is_noise(self) -> bool {
        matches!(self.0[0].item, Item::Call(Kind::White))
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
        let (first, rest) = self.0.split_at_checked(1 + self.0.first()?.descendants())?;
        self.0 = rest;
        Some(Expr(first))
    }
}
