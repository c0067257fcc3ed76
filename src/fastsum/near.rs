//! Sums that take near sources exactly, and stand one kernel value in for each far box of them.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::Declined;
use super::boxes::Boxes;
use super::decay::{Decay, Interval};
use super::sum::{Demand, KernelSum, Offer, ROUNDING, SERIAL, Terms, length};
use crate::kernel::{Panel, Points, TILE};
use crate::num::{WIDEST, for_each_chunk, threads_for};

/// What to do with a box of sources, for a tile of targets.
pub enum Verdict {
    /// Take the kernel to be this for every pair.
    Constant(f64),
    /// Sum every pair.
    Exact,
    /// Look at its halves, if it has any.
    Split,
}

/// What tells one method from another.
pub trait Rule: Sync {
    /// The nanoseconds that it takes to judge a box.
    const COST: f64;

    /// The most that a [`Verdict::Constant`] is off by.
    fn cut(&self) -> f64;
    fn judge(&self, distances: Interval) -> Verdict;
}

pub struct Near<'a, R> {
    terms: Terms<'a>,
    rule: R,
    /// The kernel's largest size.
    peak: f64,
    pub sources: Boxes,
    /// `None` if they are the sources.
    targets: Option<Boxes>,
}

/// The pairs that are sampled to see what share of them is near.
const SAMPLES: usize = 192;
/// The tiles of targets in one thread's task.
const TASK: usize = 8;

/// The cheapest offer among a kernel's guides, where `rule` may leave a kernel value off by so much.
pub fn offer<'a, R: Rule + 'a>(
    terms: Terms<'a>,
    Demand { tolerance, mass }: Demand,
    rule: fn(&Decay<'a>, f64) -> Option<R>,
) -> Result<Offer<'a>, Declined> {
    let cut = 0.4 * tolerance / mass.max(f64::MIN_POSITIVE);
    let (cost, share, decay, rule) = cheapest(terms, cut, rule).ok_or(Declined::NoDecay)?;
    if 2.0 * terms.direct_depth() * ROUNDING * decay.beyond(0.0) * share * mass > 0.6 * tolerance {
        return Err(Declined::Rounding);
    }
    let sort = |points: Points<'_, f64>| {
        let levels = f64::from(points.len.div_ceil(TILE).ilog2() + 2);
        points.len as f64 * levels * (5.0 + 1.5 * decay.features.len() as f64)
    };
    Ok(Offer {
        cost: cost + SERIAL * (sort(terms.sources) + sort(terms.targets)),
        prepare: Box::new(move || {
            let targets = Some(Boxes::new(terms.targets, decay.features.clone()));
            Box::new(Near { targets, ..Near::among_sources(terms, &decay, rule) })
        }),
    })
}

/// The least cost of one sum, with the share of pairs that it takes exactly, its guide and its rule.
pub fn cheapest<'a, R: Rule>(
    terms: Terms<'a>,
    cut: f64,
    rule: fn(&Decay<'a>, f64) -> Option<R>,
) -> Option<(f64, f64, Decay<'a>, R)> {
    let costed = Decay::all(terms).filter_map(|decay| {
        let rule = rule(&decay, cut)?;
        let is_near = |sample: &usize| {
            // Multiples of two irrationals cover the square of indices evenly.
            let pick = |points: Points<'a, f64>, step: f64| {
                let place = (*sample as f64 + 0.5) * step;
                let index = ((place - (place as usize) as f64) * points.len as f64) as usize;
                points.features_of(index).take(decay.features.end).skip(decay.features.start)
            };
            let pair = pick(terms.sources, 0.754_877_666).zip(pick(terms.targets, 0.569_840_291));
            let distance = length(pair.map(|(x, z)| x - z));
            let distances = [(distance - decay.margin).max(0.0), distance + decay.margin];
            !matches!(rule.judge(distances), Verdict::Constant(_))
        };
        let share = (0..SAMPLES).filter(is_near).count() as f64 / SAMPLES as f64;
        let [sources, targets] = [terms.sources, terms.targets].map(|at| at.len.div_ceil(TILE));
        let visits = 2.0 * (f64::from(sources.ilog2() + 4) + share * sources as f64);
        let walking = targets as f64 * visits * (R::COST + 2.0 * decay.features.len() as f64);
        Some((1.2 * share * terms.direct_cost() + walking, share, decay, rule))
    });
    costed.min_by(|a, b| a.0.total_cmp(&b.0))
}

impl<'a, R: Rule> Near<'a, R> {
    /// With the sources as the targets too.
    pub fn among_sources(terms: Terms<'a>, decay: &Decay<'a>, rule: R) -> Self {
        let sources = Boxes::new(terms.sources, decay.features.clone());
        Self { terms, rule, peak: decay.beyond(0.0), sources, targets: None }
    }

    fn targets(&self) -> &Boxes {
        self.targets.as_ref().unwrap_or(&self.sources)
    }

    /// Shows `visit` nodes that hold each source once, in order, each with the value that stands in
    /// for it at a tile of targets, or `None` if it is near.
    pub fn walk(&self, tile: usize, mut visit: impl FnMut(usize, Option<f64>)) {
        let (extent, mut index) = (self.targets().extent(self.targets().leaves[tile]), 0);
        while let Some(node) = self.sources.nodes.get(index) {
            match self.rule.judge(self.sources.distances(index, extent)) {
                Verdict::Split if !node.is_leaf() => {
                    index += 1;
                    continue;
                }
                Verdict::Constant(value) => visit(index, Some(value)),
                Verdict::Exact | Verdict::Split => visit(index, None),
            }
            index = node.next;
        }
    }

    /// The sums at one tile, and a bound on their rounding and the direct sum's.
    fn sum_tile(&self, tile: usize, weights: &[f64], totals: &[[f64; 2]]) -> ([f64; TILE], f64) {
        let Terms { simd, program, .. } = self.terms;
        let mut runs: Vec<Range<usize>> = Vec::new();
        let (mut far, mut size, mut additions) = (0.0, 0.0, 0);
        self.walk(tile, |node, value| {
            let (points, [weight, mass]) = (&self.sources.nodes[node].points, totals[node]);
            size += mass * value.map_or(self.peak, |value| value.abs() + self.rule.cut());
            match (value, runs.last_mut()) {
                (Some(0.0), _) => {}
                (Some(value), _) => (far, additions) = (far + weight * value, additions + 1),
                (None, Some(run)) if run.end == points.start => run.end = points.end,
                (None, _) => runs.push(points.clone()),
            }
        });
        let (rows, lanes) = (self.sources.arranged.points(), self.targets().arranged.points());
        let (mut out, width) = ([far; TILE], simd.width::<f64>());
        for (strip, out) in out.chunks_mut(width).enumerate() {
            let (pairs, mut sums) =
                (Panel { rows, lanes, first_lane: tile * TILE + strip * width }, [0.0; WIDEST]);
            runs.iter()
                .for_each(|run| program.add_sums(simd, pairs, run.clone(), weights, &mut sums));
            out.iter_mut().zip(sums).for_each(|(out, sum)| *out += sum);
        }
        // A cached weight is rounded once for each point of a leaf and each level above it.
        let depth = 2.0 * self.terms.direct_depth() + (additions + runs.len() + TILE + 32) as f64;
        (out, depth * ROUNDING * size)
    }
}

impl<R: Rule> KernelSum for Near<'_, R> {
    fn apply(&self, weights: &[f64], out: &mut [f64]) -> f64 {
        let threads = threads_for(self.terms.program.cost(8 * TILE, self.terms.targets.len));
        let mut bound = 0.0f64;
        for (weights, out) in self.terms.columns(weights, out) {
            let weights = self.sources.arranged.gather(weights);
            let totals = self.sources.totals(&weights);
            let mut tiles = vec![([0.0; TILE], 0.0); self.targets().leaves.len()];
            for_each_chunk(threads, &mut tiles, TASK, |task, tiles| {
                for (tile, result) in (task * TASK..).zip(tiles) {
                    *result = self.sum_tile(tile, &weights, &totals);
                }
            });
            let (sums, roundings): (Vec<_>, Vec<f64>) = tiles.into_iter().unzip();
            self.targets().arranged.scatter(sums.as_flattened(), out);
            let rounding = roundings.into_iter().fold(0.0, f64::max);
            bound = bound.max(rounding + 1.001 * self.rule.cut() * totals[0][1]);
        }
        bound
    }
}
