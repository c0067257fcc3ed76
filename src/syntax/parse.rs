//! Expressions, with a stack of their own in place of recursion. `grammar/kernel.ebnf` has the rules.

use core::str::FromStr;

use super::ast::{Item, Operands, Written};
use super::nodes::{Node, Nodes, rotate};
use super::suggest::{choose, nearest};
use super::tokens::{Cursor, Parsed, Token};
use super::{
    Call, Cause, Expr, Given, Kernel, Kind, MAX_NESTING, MAX_POWER, MAX_TEXT_LEN, Span, SyntaxError,
};
use crate::kernel::{ACTIVATION, Activation, Formula, with_formula};
use crate::num::Slices;

impl Kernel {
    /// Parses kernel text, with the default capacity. For another, use [`str::parse`].
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        text.parse()
    }
}

impl<const NODES: usize> FromStr for Kernel<NODES> {
    type Err = SyntaxError;

    fn from_str(text: &str) -> Result<Self, SyntaxError> {
        // Each move would be another copy on the stack, so it is parsed where it is returned from.
        let mut parsed = const { Ok(Self { nodes: Nodes::new() }) };
        if let Ok(kernel) = &mut parsed {
            parse(text, &mut kernel.nodes)?;
        }
        parsed
    }
}

fn parse(text: &str, nodes: &mut Nodes) -> Result<(), SyntaxError> {
    if text.len() > MAX_TEXT_LEN {
        return Err(Cause::TooLong.at(Span::default()));
    }
    let mut parser = Parser { cursor: Cursor::new(text), nodes };
    if parser.expression().is_ok() && parser.cursor.token != Token::End {
        parser.cursor.unexpected("`+`, `*` or the end of the kernel");
    }
    parser.cursor.mistake.map_or(Ok(()), Err)
}

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub nodes: &'a mut Nodes,
}

/// Where a node will start, in the tree and in the text.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub node: usize,
    pub text: u32,
}

/// Where the sum, the product and the factor that are being parsed start.
#[derive(Clone, Copy)]
struct Group {
    sum: Mark,
    product: Mark,
    factor: Mark,
}

impl Group {
    fn at(mark: Mark) -> Self {
        Self { sum: mark, product: mark, factor: mark }
    }
}

impl Parser<'_> {
    pub fn mark(&self) -> Mark {
        Mark { node: self.nodes.len(), text: self.cursor.span.start }
    }

    /// Makes `item` the parent of everything parsed since `mark`.
    #[inline(never)]
    pub fn finish(&mut self, mark: Mark, item: Item) -> Parsed {
        let descendants = self.nodes.len() - mark.node;
        let node = Node::new(item, descendants, self.cursor.since(mark.text));
        self.nodes.push(node).map_err(|full| self.cursor.fail_at(full.span, full.cause))?;
        let own = self.nodes.part_mut(mark.node..);
        rotate(own, descendants);
        if matches!(item, Item::Product | Item::Power(_))
            && let Some(white) =
                own.iter().find(|node| matches!(node.item, Item::Call(Kind::White)))
        {
            return Err(self.cursor.fail_at(white.span(), Cause::NestedWhite));
        }
        Ok(())
    }

    fn expression(&mut self) -> Parsed {
        let mut enclosing = heapless::Vec::<Group, MAX_NESTING>::new();
        let mut group = Group::at(self.mark());
        loop {
            group.factor = self.mark();
            if self.cursor.token == Token::Symbol('(') {
                enclosing.push(group).map_err(|_| self.cursor.fail(Cause::TooDeep))?;
                self.cursor.advance();
                group = Group::at(self.mark());
                continue;
            }
            self.atom()?;
            while !self.operator(&mut group)? {
                let Some(outer) = enclosing.pop() else { return Ok(()) };
                self.cursor.expect(')', "`+`, `*` or `)`")?;
                group = outer;
            }
        }
    }

    /// Takes any power and operator after a factor, and finishes what they end. True if another
    /// factor follows in this group.
    #[inline(never)]
    fn operator(&mut self, group: &mut Group) -> Parsed<bool> {
        if self.cursor.take('^') {
            let power = self.cursor.whole_number(1, MAX_POWER)?;
            self.finish(group.factor, Item::Power(power))?;
        }
        if self.cursor.take('*') {
            return Ok(true);
        }
        self.join(group.product, Item::Product)?;
        if self.cursor.take('+') {
            group.product = self.mark();
            return Ok(true);
        }
        self.join(group.sum, Item::Sum).map(|()| false)
    }

    /// Finishes a run of one operator, if it has more than one operand.
    fn join(&mut self, mark: Mark, item: Item) -> Parsed {
        match Operands(self.nodes.part(mark.node..)).nth(1) {
            Some(_) => self.finish(mark, item),
            None => Ok(()),
        }
    }

    fn atom(&mut self) -> Parsed {
        match self.cursor.token {
            _ if self.at_parameter() => self.parameter().map(drop),
            Token::Name(name) => self.call(name),
            Token::Symbol('*') => {
                Err(self.cursor.unexpected("a kernel, a number or `(`; a power is written `^`"))
            }
            _ => Err(self.cursor.unexpected("a kernel, a number or `(`")),
        }
    }

    #[inline(never)]
    fn call(&mut self, name: &str) -> Parsed {
        let mark = self.mark();
        let (kind, activation) = look_up(name).map_err(|cause| self.cursor.fail(cause))?;
        self.cursor.advance();
        if let Some(place) = activation {
            self.finish(mark, Item::Argument(&ACTIVATION, Written::Word(place)))?;
        }
        if self.cursor.take('(') {
            self.arguments(kind, mark.node)?;
        }
        self.finish(mark, Item::Call(kind))?;
        let call = Call { kind, expr: Expr(self.nodes.part(mark.node..)) };
        match with_formula!(kind, F => F::conflict(&Given { call, inputs: 0 })) {
            Some(conflict) => Err(self.cursor.fail_since(mark.text, Cause::Conflict(conflict))),
            None => Ok(()),
        }
    }
}

/// Whether `kind(act=activation)` may be written `activation_kind()`.
pub(super) fn has_short_name(kind: Kind, activation: &str) -> bool {
    matches!(kind, Kind::Nngp | Kind::Ntk) && activation != "custom"
}

/// The kernel of this name, and the activation that a short name gives it.
#[inline(never)]
fn look_up(name: &str) -> Result<(Kind, Option<usize>), Cause> {
    if let Some(kind) = named(name) {
        return Ok((kind, None));
    }
    let bar = name.bytes().rposition(|c| c == b'_');
    let parts = bar.and_then(|bar| name.get(..bar).zip(name.get(bar + 1..)));
    let (activation, last) = parts.unwrap_or_default();
    let meant = match (named(last), choose(activation, Activation::NAMES)) {
        (Some(kind), Ok(place)) if has_short_name(kind, Activation::NAMES[place]) => {
            return Ok((kind, Some(place)));
        }
        (Some(Kind::Nngp | Kind::Ntk), Err(cause @ Cause::Misspelt(_))) => return Err(cause),
        (_, Ok(_)) => last,
        _ => name,
    };
    let kinds =
        &|place| Kind::ALL.get(place).map(|kind: &Kind| (kind.name(), kind.also_known_as()));
    Err(Cause::UnknownKernel { suggestion: nearest(meant, kinds) })
}

#[inline(never)]
fn named(name: &str) -> Option<Kind> {
    Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name))
}
