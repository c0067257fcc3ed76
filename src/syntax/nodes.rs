//! A kernel's storage. Unlike `heapless::Vec`, it can be filled in a constant.

use core::ops::{Deref, DerefMut};

use super::ast::{Item, Node};
use super::{Cause, Span, SyntaxError};

/// Nodes at the start of an array. Code that fills one takes it unsized, and so is compiled once.
#[derive(Clone)]
pub(super) struct Nodes<Room: ?Sized = [Node]> {
    pub len: usize,
    pub room: Room,
}

impl<const N: usize> Nodes<[Node; N]> {
    pub const fn new() -> Self {
        let unused = Node { item: Item::Sum, descendants: 0, span: Span { start: 0, end: 0 } };
        Self { len: 0, room: [unused; N] }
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
        let full = Cause::Full { nodes: self.room.len() }.at(node.span);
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
