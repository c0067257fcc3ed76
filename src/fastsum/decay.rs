//! Bounds on a whole kernel, from the distance between two points as one of its steps sees them.

use alloc::vec::Vec;
use core::ops::Range;

use super::sum::{Terms, blur, extent, length};
use crate::kernel::{Kind, Mode, Program, Step, TILE};
use crate::linalg::largest;

/// Covers the rounding of a distance, or of a kernel's value.
const SLACK: f64 = 1e-12;
/// The steps that are tried as the guide.
const GUIDES: usize = 4;

/// The least and the most that something can be.
pub type Interval = [f64; 2];

#[derive(Clone)]
pub struct Decay<'a> {
    /// The guiding step's features, in which distances are taken.
    pub features: Range<usize>,
    /// About how far the pairs of two tiles are from the distance between their centres.
    pub margin: f64,
    blur: f64,
    program: Program<'a, f64>,
    /// For each step.
    bounds: Vec<Bound>,
}

#[derive(Clone, Copy)]
enum Bound {
    /// Its own distance is between these multiples of the guide's.
    Falling(Interval),
    /// Its value is in this interval at any distance.
    Within(Interval),
}

impl<'a> Decay<'a> {
    /// One for each guide with whose distance the kernel dies away.
    pub fn all(terms: Terms<'a>) -> impl Iterator<Item = Self> {
        // A constant is an rbf with no features, and so no distance.
        let guides = (terms.program.steps())
            .filter(|step| step.at_distance(0.0).is_some() && !step.features().is_empty());
        let decays = guides.take(GUIDES).map(move |guide| Self::new(terms, &guide));
        decays.filter(|decay| decay.blur < 1.0 && decay.beyond(1e100) < decay.beyond(0.0))
    }

    fn new(terms: Terms<'a>, guide: &Step<'a, f64>) -> Self {
        let bound = |step: &Step<'a, f64>| match step.kind() {
            _ if step.at_distance(0.0).is_some() => {
                let most = |ratios: Vec<f64>| ratios.into_iter().fold(0.0, f64::max);
                let least = guide.scales_over(step).map_or(0.0, |ratios| 1.0 / most(ratios));
                Bound::Falling([least, step.scales_over(guide).map_or(1e200, most)])
            }
            Some(Kind::Periodic) => Bound::Within([0.0, 1.0]),
            _ => {
                let sds =
                    [terms.sources, terms.targets].map(|at| libm::sqrt(step.largest_variance(at)));
                // A network's covariances are less exact than the other kernels'.
                let most = sds[0] * sds[1] * (1.0 + 1e-6);
                Bound::Within([-most, most])
            }
        };
        let [sources, targets] =
            [terms.sources, terms.targets].map(|at| extent(at, guide.features()));
        Self {
            features: guide.features(),
            margin: 0.4
                * (tile_size(&sources, terms.sources.len) + tile_size(&targets, terms.targets.len)),
            blur: blur([&sources, &targets]),
            program: terms.program,
            bounds: terms.program.steps().map(|step| bound(&step)).collect(),
        }
    }

    /// The kernel's values at these distances, by running its program on intervals.
    pub fn values(&self, [near, far]: Interval) -> Interval {
        let near = (near * (1.0 - SLACK) - self.blur).max(0.0);
        let far = far * (1.0 + SLACK) + self.blur + f64::MIN_POSITIVE;
        let mut bounds = self.bounds.iter();
        self.program.walk(|step, old: Interval, base| {
            let value = match bounds.next().filter(|_| step.kind().is_some()) {
                None => power(base, step.power() as u32),
                Some(&Bound::Within(interval)) => interval,
                Some(&Bound::Falling([least, most])) => {
                    let far = if most < 1e200 { far * most } else { most };
                    let [low, high] =
                        [far, near * least].map(|at| step.at_distance(at).unwrap_or(0.0));
                    [low * (1.0 - 1e-14), high * (1.0 + 1e-14)]
                }
            };
            let new = value.map(|end| end * step.scale());
            match step.mode() {
                Mode::Set | Mode::Add => [old[0] + new[0], old[1] + new[1]],
                Mode::Multiply => product(old, new),
            }
        })
    }

    /// The largest size of the kernel at this distance or more.
    pub fn beyond(&self, distance: f64) -> f64 {
        let [low, high] = self.values([distance, 1e100]);
        high.max(-low)
    }

    /// A distance beyond which the kernel's size is at most `cut`, and within 0.1% of the least.
    pub fn reach(&self, cut: f64) -> Option<f64> {
        let mut doublings = core::iter::successors(Some(1.0), |far| Some(far * 2.0)).take(40);
        let (mut near, mut far) = (0.0, doublings.find(|&far| self.beyond(far) <= cut)?);
        for _ in 0..11 {
            let middle = (near + far) / 2.0;
            *if self.beyond(middle) <= cut { &mut far } else { &mut near } = middle;
        }
        Some(far)
    }
}

fn product([a, b]: Interval, [c, d]: Interval) -> Interval {
    let corners = [a * c, a * d, b * c, b * d];
    [corners.into_iter().fold(f64::MAX, f64::min), corners.into_iter().fold(f64::MIN, f64::max)]
}

fn power(base: Interval, exponent: u32) -> Interval {
    (0..u32::BITS - exponent.leading_zeros()).rev().fold([1.0; 2], |value, bit| {
        product(product(value, value), if exponent >> bit & 1 == 1 { base } else { [1.0; 2] })
    })
}

/// The diagonal of a kd-tree's leaf, if so many points filled their extent evenly.
fn tile_size(extent: &[Interval], points: usize) -> f64 {
    let mut sides: Vec<f64> = extent.iter().map(|[low, high]| high - low).collect();
    for _ in 0..points.div_ceil(TILE).ilog2() {
        let widest = largest(sides.iter().copied()).0;
        sides[widest] /= 2.0;
    }
    length(sides.into_iter())
}
