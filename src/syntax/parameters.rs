//! A kernel's hyperparameters: listing them, changing them, and writing out the implicit ones.

use super::ast::{Item, Written};
use super::nodes::{Node, Nodes};
use super::{
    Argument, Call, Expr, Form, Freedom, Given, Kernel, Kind, Parameter, Span, SyntaxError,
};
use crate::kernel::{DIMS, Formula, NOISE, with_formula};

impl Parameter {
    /// Whether training may change it: it is neither fixed nor zero.
    pub fn is_trainable(self) -> bool {
        self.freedom != Freedom::Fixed && self.value > 0.0
    }
}

/// What a number in a kernel does.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    /// A bare number that scales this one of the [terms](Kernel::terms), and is the first to.
    Size(usize),
    /// Any other bare number.
    Factor,
    /// An argument; for an item of a list, with its place there.
    Argument(Call<'a>, &'static Argument, Option<usize>),
}

/// A trainable number, and where it is.
#[derive(Clone, Copy)]
pub struct Spot<'a> {
    pub parameter: Parameter,
    pub role: Role<'a>,
    /// Whether the user wrote it, rather than [`Kernel::spelled_out`].
    pub is_written: bool,
}

impl Spot<'_> {
    /// Whether it is a term's size or the noise. Scaling all of those scales every variance alike.
    pub fn is_variance(&self) -> bool {
        matches!(self.role, Role::Size(_))
            || matches!(self.role, Role::Argument(call, ..) if call.kind() == Kind::White)
    }
}

/// The indices of the trainable numbers among some nodes.
fn trainable(nodes: &[Node]) -> impl Iterator<Item = usize> + Clone {
    let mut whole_until = 0;
    (0..nodes.len()).filter(move |&i| match nodes[i].item {
        Item::Argument(argument, _) if !argument.is_real() => {
            whole_until = i + nodes[i].descendants() + 1;
            false
        }
        Item::Number(number) => i >= whole_until && number.is_trainable(),
        _ => false,
    })
}

impl<'a> Expr<'a> {
    /// How many trainable numbers it has.
    pub(crate) fn parameter_count(self) -> usize {
        trainable(self.0).count()
    }

    /// The node of the first trainable number that scales all of it.
    fn size_node(self) -> Option<&'a Node> {
        match self.form() {
            Form::Constant(number) => number.is_trainable().then_some(&self.0[0]),
            Form::Product(mut factors) => factors.find_map(Self::size_node),
            _ => None,
        }
    }

    fn has_factor(self) -> bool {
        match self.form() {
            Form::Constant(_) => true,
            Form::Product(mut factors) => factors.any(Self::has_factor),
            _ => false,
        }
    }
}

impl<const NODES: usize, const K: u32> Kernel<NODES, K> {
    /// The numbers written in it that training may change, in the order that they print.
    pub fn parameters(&self) -> impl Iterator<Item = Parameter> {
        self.spots().map(|spot| spot.parameter)
    }

    /// Gives each of those numbers a new value, in order, kept above zero and within its bounds.
    ///
    /// ```
    /// let mut kernel = picogp::Kernel::parse("2 * rq(l=bounded(1, 1, 5), alpha=fixed(3))")?;
    /// kernel.set_parameters([0.5, 70.0]);
    /// assert_eq!(kernel.to_string(), "0.5 * rq(l=bounded(5, 1, 5), alpha=fixed(3))");
    /// # Ok::<(), picogp::syntax::SyntaxError>(())
    /// ```
    pub fn set_parameters(&mut self, values: impl IntoIterator<Item = f64>) {
        let mut values = values.into_iter();
        let mut next = 0;
        // Each search starts at a number or a kernel, never inside a whole-number argument.
        while let (Some(offset), Some(value)) =
            ({ trainable(&self.nodes[next..]).next() }, values.next())
        {
            next += offset + 1;
            if let Item::Number(number) = &mut self.nodes[next - 1].item {
                let (low, high) = match number.freedom {
                    Freedom::Bounded { low, high } => (low, high),
                    _ => (0.0, f64::MAX),
                };
                number.value = value.max(low).max(f64::MIN_POSITIVE).min(high);
            }
        }
    }

    pub(crate) fn spots(&self) -> impl Iterator<Item = Spot<'_>> {
        trainable(&self.nodes).filter_map(|index| {
            let node = &self.nodes[index];
            let Item::Number(parameter) = node.item else { return None };
            Some(Spot { parameter, role: self.role(index), is_written: node.span() != UNWRITTEN })
        })
    }

    /// Whether training may change its noise.
    pub(crate) fn learns_noise(&self) -> bool {
        self.spots()
            .any(|spot| matches!(spot.role, Role::Argument(call, ..) if call.kind() == Kind::White))
    }

    fn role(&self, index: usize) -> Role<'_> {
        let subtree = |at: usize| Expr(&self.nodes[at..=at + self.nodes[at].descendants()]);
        let mut ancestors = (0..index).rev().filter(|&at| at + subtree(at).0.len() > index);
        if let (Some(parent), Some(call)) = (ancestors.next(), ancestors.next())
            && let Item::Argument(argument, written) = self.nodes[parent].item
            && let Form::Call(call) = subtree(call).form()
        {
            return Role::Argument(
                call,
                argument,
                (written == Written::List).then_some(index - parent - 1),
            );
        }
        let is_this = |node: &Node| core::ptr::eq(node, &self.nodes[index]);
        self.terms()
            .position(|term| term.size_node().is_some_and(is_this))
            .map_or(Role::Factor, Role::Size)
    }

    /// The same kernel with everything that training learns written in: a list for each `ard`, each
    /// real argument, a factor of 1 on each term with none, and if asked, one `white` in place of its own.
    pub(crate) fn spelled_out(
        expr: Expr<'_>,
        inputs: usize,
        add_noise: bool,
    ) -> Result<Self, SyntaxError> {
        let mut kernel = Self { nodes: Nodes::new() };
        let mut speller = Speller { nodes: &mut kernel.nodes, inputs };
        let kept = || expr.summands().filter(|term| !(add_noise && term.is_noise()));
        let has_several = kept().count() + usize::from(add_noise) > 1;
        speller.parent_if(has_several, Item::Sum, |speller| {
            kept().try_for_each(|term| speller.term(term))?;
            if !add_noise {
                return Ok(());
            }
            speller
                .parent(Item::Call(Kind::White), |speller| speller.default(&NOISE, Written::One, 1))
        })?;
        Ok(kernel)
    }
}

const UNWRITTEN: Span = Span { start: 0, end: 0 };

struct Speller<'a> {
    nodes: &'a mut Nodes,
    inputs: usize,
}

type Spelled = Result<(), SyntaxError>;

impl Speller<'_> {
    fn number(&mut self, value: f64) -> Spelled {
        self.parent(Item::Number(Parameter { value, freedom: Freedom::Free }), |_| Ok(()))
    }

    fn parent(&mut self, item: Item, children: impl FnOnce(&mut Self) -> Spelled) -> Spelled {
        let at = self.nodes.len();
        self.nodes.push(Node::new(item, 0, UNWRITTEN))?;
        children(self)?;
        self.nodes[at] = Node::new(item, self.nodes.len() - at - 1, UNWRITTEN);
        Ok(())
    }

    fn parent_if(
        &mut self,
        wanted: bool,
        item: Item,
        children: impl FnOnce(&mut Self) -> Spelled,
    ) -> Spelled {
        if wanted { self.parent(item, children) } else { children(self) }
    }

    fn term(&mut self, term: Expr<'_>) -> Spelled {
        if term.has_factor() || term.is_noise() {
            return self.expression(term);
        }
        self.parent(Item::Product, |this| {
            this.number(1.0)?;
            match term.form() {
                Form::Product(mut factors) => {
                    factors.try_for_each(|factor| this.expression(factor))
                }
                _ => this.expression(term),
            }
        })
    }

    fn expression(&mut self, expr: Expr<'_>) -> Spelled {
        match expr.form() {
            Form::Constant(_) => self.nodes.push(expr.0[0]),
            Form::Call(call) => self.parent(expr.0[0].item, |this| this.arguments(call)),
            _ => self.parent(expr.0[0].item, |this| {
                expr.children().try_for_each(|child| this.expression(child))
            }),
        }
    }

    fn arguments(&mut self, call: Call<'_>) -> Spelled {
        for argument in call.kind().arguments().iter().chain([&DIMS]) {
            let given = Given { call, inputs: 0 };
            let is_used = || with_formula!(call.kind(), F => F::uses(&given, argument));
            match call.written(argument.name) {
                Some((Written::Ard, _)) => {
                    self.default(argument, Written::List, call.inputs(self.inputs).len())?
                }
                Some((_, child)) => child.0.iter().try_for_each(|&node| self.nodes.push(node))?,
                None if argument.is_real() && argument.default > 0.0 && is_used() => {
                    self.default(argument, Written::One, 1)?
                }
                None => {}
            }
        }
        Ok(())
    }

    fn default(&mut self, argument: &'static Argument, written: Written, count: usize) -> Spelled {
        self.parent(Item::Argument(argument, written), |this| {
            (0..count).try_for_each(|_| this.number(argument.default))
        })
    }
}
