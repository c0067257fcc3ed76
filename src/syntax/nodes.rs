//! A kernel's storage. Unlike `heapless::Vec`, it can be filled in a constant.

use core::ops::{Deref, DerefMut};

use super::ast::Item;
use super::{Cause, Freedom, MAX_TEXT_LEN, Parameter, Span, SyntaxError};
use crate::num::Slices;

/// A node is stored just before its descendants.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub item: Item,
    /// Its descendants, and the ends of its span. Apart, they would make it a fifth larger.
    place: u64,
}

/// The bits for each of those three.
const BITS: u32 = MAX_TEXT_LEN.ilog2() + 1;

impl Node {
    pub const fn new(item: Item, descendants: usize, span: Span) -> Self {
        let high = (descendants as u64) << BITS | span.start as u64;
        Self { item, place: high << BITS | span.end as u64 }
    }

    pub fn descendants(&self) -> usize {
        (self.place >> (2 * BITS)) as usize
    }

    pub fn span(&self) -> Span {
        let field = |shift: u32| (self.place >> shift) as u32 & ((1 << BITS) - 1);
        Span { start: field(BITS), end: field(0) }
    }

    pub fn meaning(&self) -> (Item, usize) {
        (self.item, self.descendants())
    }
}

/// Nodes at the start of an array. Code that fills one takes it unsized, and so is compiled once.
#[derive(Clone)]
pub(super) struct Nodes<Room: ?Sized = [Node]> {
    pub len: usize,
    pub room: Room,
}

impl<const N: usize> Nodes<[Node; N]> {
    pub const fn new() -> Self {
        const { assert!(N as u64 <= 1 << BITS, "a kernel has at most 2,097,152 nodes") };
        // All its bits are zero, so no copy of it is kept in flash.
        let unused = Item::Number(Parameter { value: 0.0, freedom: Freedom::Free });
        Self { len: 0, room: [Node::new(unused, 0, Span { start: 0, end: 0 }); N] }
    }

    pub const fn widen<const M: usize>(&self) -> Nodes<[Node; M]> {
        const { assert!(M >= N, "`widen` cannot give a kernel less room than it has") };
        let mut wider = Nodes { len: self.len, ..Nodes::<[Node; M]>::new() };
        wider.room.split_at_mut(N).0.copy_from_slice(&self.room);
        wider
    }
}

impl Nodes {
    pub fn push(&mut self, node: Node) -> Result<(), SyntaxError> {
        let full = Cause::Full { nodes: self.room.len() }.at(node.span());
        *self.room.get_mut(self.len).ok_or(full)? = node;
        self.len += 1;
        Ok(())
    }
}

impl<Room: AsRef<[Node]> + ?Sized> Deref for Nodes<Room> {
    type Target = [Node];

    fn deref(&self) -> &[Node] {
        self.room.as_ref().get(..self.len).unwrap_or_default()
    }
}

impl<Room: AsRef<[Node]> + AsMut<[Node]> + ?Sized> DerefMut for Nodes<Room> {
    fn deref_mut(&mut self) -> &mut [Node] {
        self.room.as_mut().get_mut(..self.len).unwrap_or_default()
    }
}

/// `rotate_left`, without its kilobyte of code and its buffer on the stack.
#[inline(never)]
pub(super) fn rotate(nodes: &mut [Node], by: usize) {
    for part in [0..by, by..nodes.len(), 0..nodes.len()] {
        nodes.part_mut(part).reverse();
    }
}
