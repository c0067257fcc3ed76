//! A kd-tree whose leaves are tiles.

use alloc::vec::Vec;
use core::ops::Range;

use super::arranged::Arranged;
use crate::kernel::{Points, TILE};
use crate::linalg::largest;

/// Nodes in depth-first order, so that a node's first child follows it.
pub struct Boxes {
    pub arranged: Arranged<'static>,
    pub nodes: Vec<Node>,
    /// The node of each tile.
    pub leaves: Vec<usize>,
    /// For each node and feature, the least and the most.
    extents: Vec<[f64; 2]>,
    features: usize,
}

pub struct Node {
    pub points: Range<usize>,
    /// The first node after its descendants.
    pub next: usize,
}

impl Node {
    pub fn is_leaf(&self) -> bool {
        self.points.len() <= TILE
    }
}

impl Boxes {
    /// Halves the points again and again, across the widest of these features.
    pub fn new(points: Points<'_, f64>, features: Range<usize>) -> Self {
        let own = |index| points.features_of(index).take(features.end).skip(features.start);
        let places: Vec<f64> = (0..points.len).flat_map(own).collect();
        let mut keyed: Vec<(f64, usize)> = (0..points.len).map(|index| (0.0, index)).collect();
        let (arranged, features) = (Arranged::new(points, Vec::new()), features.len());
        let mut tree =
            Self { arranged, nodes: Vec::new(), leaves: Vec::new(), extents: Vec::new(), features };
        tree.add_node(&places, &mut keyed, 0);
        tree.arranged = Arranged::new(points, keyed.iter().map(|&(_, index)| index).collect());
        tree
    }

    fn add_node(&mut self, places: &[f64], keyed: &mut [(f64, usize)], start: usize) {
        let (node, features) = (self.nodes.len(), self.features);
        self.nodes.push(Node { points: start..start + keyed.len(), next: 0 });
        self.extents.extend((0..features).map(|feature| {
            let values = keyed.iter().map(|&(_, index)| places[index * features + feature]);
            values.fold([f64::MAX, f64::MIN], |[low, high], x| {
                [if x < low { x } else { low }, if x > high { x } else { high }]
            })
        }));
        let widest = largest(self.extent(node).iter().map(|[low, high]| high - low)).0;
        keyed.iter_mut().for_each(|(key, index)| *key = places[*index * features + widest]);
        let by_key = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0);
        if self.nodes[node].is_leaf() {
            keyed.sort_unstable_by(by_key);
            self.leaves.push(node);
        } else {
            let half = keyed.len().div_ceil(TILE) / 2 * TILE;
            if !keyed.is_sorted_by(|a, b| a.0 <= b.0) {
                keyed.select_nth_unstable_by(half, by_key);
            }
            let (lower, upper) = keyed.split_at_mut(half);
            self.add_node(places, lower, start);
            self.add_node(places, upper, start + half);
        }
        self.nodes[node].next = self.nodes.len();
    }

    pub fn extent(&self, node: usize) -> &[[f64; 2]] {
        &self.extents[node * self.features..][..self.features]
    }

    /// The least and the most distance from a node's box to another box.
    pub fn distances(&self, node: usize, other: &[[f64; 2]]) -> [f64; 2] {
        let (mut near, mut far) = (0.0, 0.0);
        for ([low, high], [other_low, other_high]) in self.extent(node).iter().zip(other) {
            let gap = (low - other_high).max(other_low - high).max(0.0);
            let span = (high - other_low).max(other_high - low);
            (near, far) = (near + gap * gap, far + span * span);
        }
        [near, far].map(crate::num::Number::root)
    }

    /// For each node, the sum of its points' weights and of their sizes.
    pub fn totals(&self, weights: &[f64]) -> Vec<[f64; 2]> {
        let add = |[a, b]: [f64; 2], [c, d]: [f64; 2]| [a + c, b + d];
        let mut totals = alloc::vec![[0.0; 2]; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            totals[index] = if node.is_leaf() {
                weights[node.points.clone()].iter().map(|&w| [w, w.abs()]).fold([0.0; 2], add)
            } else {
                add(totals[index + 1], totals[self.nodes[index + 1].next])
            };
        }
        totals
    }
}
