//! Expressions, by recursive descent. `grammar/kernel.ebnf` has the rules.

use super::arguments::{choose, rotate};
use super::ast::{Item, Node, Operands, Written};
use super::nodes::Nodes;
use super::suggest::nearest;
use super::tokens::{Cursor, Token};
use super::{Call, Cause, Expr, Given, Kind, Span, SyntaxError};
use crate::kernel::{ACTIVATION, Activation, Formula, with_formula};

/// The longest kernel text, in bytes.
pub const MAX_TEXT_LEN: usize = 1 << 20;
/// The deepest nesting of parentheses, which bounds every recursion over a kernel.
pub const MAX_NESTING: usize = 16;
/// The highest power after `^`.
pub const MAX_POWER: u32 = 1000;

// A sum and a product inside each pair of parentheses, or a power outside it, take a slot each.
const _: () = assert!(3 * (MAX_NESTING + 1) < crate::kernel::MAX_SLOTS);

pub(super) type Parsed<T = ()> = Result<T, SyntaxError>;

pub(super) fn parse(text: &str, nodes: &mut Nodes) -> Parsed {
    if text.len() > MAX_TEXT_LEN {
        return Err(Cause::TooLong.at(Span::default()));
    }
    let mut parser = Parser { cursor: Cursor::new(text), nodes, nesting: 0 };
    parser.sum()?;
    match parser.cursor.token {
        Token::End => Ok(()),
        _ => Err(parser.cursor.unexpected("`+`, `*` or the end of the kernel")),
    }
}

pub(super) struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub nodes: &'a mut Nodes,
    nesting: usize,
}

/// Where a node will start, in the tree and in the text.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub node: usize,
    pub text: Span,
}

impl Parser<'_> {
    pub fn mark(&self) -> Mark {
        Mark { node: self.nodes.len(), text: self.cursor.span }
    }

    /// Makes `item` the parent of everything parsed since `mark`.
    #[inline(never)]
    pub fn finish(&mut self, mark: Mark, item: Item) -> Parsed {
        let span = self.cursor.since(mark.text);
        let node = Node { item, descendants: (self.nodes.len() - mark.node) as u32, span };
        self.nodes.push(node)?;
        rotate(&mut self.nodes[mark.node..], node.descendants as usize);
        if matches!(item, Item::Product | Item::Power(_)) {
            let mut calls = Operands(&self.nodes[mark.node..]).flat_map(|expr| expr.calls());
            if let Some(white) = calls.find(|call| call.kind() == Kind::White) {
                return Err(Cause::NestedWhite.at(white.expr.span()));
            }
        }
        Ok(())
    }

    fn sum(&mut self) -> Parsed {
        self.chain('+', Item::Sum, Self::product)
    }

    fn product(&mut self) -> Parsed {
        self.chain('*', Item::Product, Self::power)
    }

    #[inline(always)]
    fn chain(&mut self, operator: char, item: Item, operand: fn(&mut Self) -> Parsed) -> Parsed {
        let mark = self.mark();
        let mut operands = 0;
        while operands == 0 || self.cursor.take(operator) {
            operand(self)?;
            operands += 1;
        }
        if operands > 1 { self.finish(mark, item) } else { Ok(()) }
    }

    fn power(&mut self) -> Parsed {
        let mark = self.mark();
        self.atom()?;
        if !self.cursor.take('^') {
            return Ok(());
        }
        let power = self.cursor.whole_number(1, MAX_POWER)?;
        self.finish(mark, Item::Power(power))
    }

    fn atom(&mut self) -> Parsed {
        match self.cursor.token {
            Token::Symbol('(') if self.nesting == MAX_NESTING => {
                Err(Cause::TooDeep.at(self.cursor.span))
            }
            Token::Symbol('(') => {
                self.cursor.advance();
                self.nesting += 1;
                self.sum()?;
                self.nesting -= 1;
                self.cursor.expect(')', "`+`, `*` or `)`")
            }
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
        let (kind, activation) = look_up(name).map_err(|cause| cause.at(mark.text))?;
        self.cursor.advance();
        if let Some(place) = activation {
            self.finish(mark, Item::Argument(&ACTIVATION, Written::Word(place)))?;
        }
        if self.cursor.take('(') {
            self.arguments(kind, mark.node)?;
        }
        self.finish(mark, Item::Call(kind))?;
        let call = Call { kind, expr: Expr(&self.nodes[mark.node..]) };
        match with_formula!(kind, F => F::conflict(&Given { call, inputs: 0 })) {
            Some(conflict) => Err(Cause::Conflict(conflict).at(call.expr.span())),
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
    let named =
        |name: &str| Kind::ALL.iter().copied().find(|kind| kind.name().eq_ignore_ascii_case(name));
    if let Some(kind) = named(name) {
        return Ok((kind, None));
    }
    let (activation, last) = name.rsplit_once('_').unwrap_or_default();
    let meant = match (named(last), choose(activation, Activation::NAMES)) {
        (Some(kind), Ok(place)) if has_short_name(kind, Activation::NAMES[place]) => {
            return Ok((kind, Some(place)));
        }
        (Some(Kind::Nngp | Kind::Ntk), Err(cause @ Cause::Misspelt(_))) => return Err(cause),
        (_, Ok(_)) => last,
        _ => name,
    };
    let kinds = &mut Kind::ALL.iter().map(|kind| (kind.name(), kind.also_known_as()));
    Err(Cause::UnknownKernel { suggestion: nearest(meant, kinds) })
}
