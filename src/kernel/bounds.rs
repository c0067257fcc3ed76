//! How fast a kernel falls with distance and how fast it varies, from which fast sums bound their errors.

use alloc::vec::Vec;
use core::f64::consts::TAU;
use core::ops::Range;

use super::fan::Fan;
use super::formulas::{Matern12, Matern32, Matern52, Rbf, Rq, Wendland};
use super::pairs::Pairs;
use super::{Formula, Kind, Mode, Network, Points, Program, Step, with_formula};

/// One pair of points, this far apart.
#[derive(Clone, Copy)]
struct Apart(f64);

impl Pairs<f64> for Apart {
    type Block = f64;

    fn zero(self) -> f64 {
        0.0
    }

    fn features(self) -> usize {
        1
    }

    fn slice(self, _: Range<usize>) -> Self {
        self
    }

    fn get(self, _: usize) -> (f64, f64) {
        (self.0, 0.0)
    }

    fn squared_distance(self) -> f64 {
        self.0 * self.0
    }
}

impl Step<'_, f64> {
    /// Its value, before its scale, at a distance between features. `None` unless it falls steadily
    /// with that distance, and its features are just its scaled inputs.
    pub fn at_distance(&self, distance: f64) -> Option<f64> {
        let (constants, pair) = (self.constants, Apart(distance.min(1e100)));
        Some(match self.kind()? {
            Kind::Rbf => Rbf::value(constants, pair),
            Kind::Matern12 => Matern12::value(constants, pair),
            Kind::Matern32 => Matern32::value(constants, pair),
            Kind::Matern52 => Matern52::value(constants, pair),
            Kind::Rq => Rq::value(constants, pair),
            Kind::Wendland => Wendland::value(constants, pair),
            _ => return None,
        })
    }

    /// Its largest variance at any of these points, before its scale.
    pub fn largest_variance(&self, points: Points<'_, f64>) -> f64 {
        let Some(kind) = self.kind() else { return 0.0 };
        let distinct = if with_formula!(kind, F => F::STATIONARY) { 1 } else { points.len };
        let variances = (0..distinct).map(|index| {
            let itself = Fan::with_itself(points.strided(index), self.features().end);
            with_formula!(kind, F => F::variance(self.constants, itself.pair(self.features())))
        });
        variances.fold(0.0, f64::max)
    }

    /// How many length scales one unit of a scaled input is, if it is smooth. A polynomial has none.
    fn steepness(&self, kind: Kind) -> Option<f64> {
        match kind {
            Kind::Linear | Kind::Poly => Some(0.0),
            _ if kind.is_network() => Network::steepness(self.constants),
            _ => with_formula!(kind, F => {
                let least = if kind == Kind::Periodic { TAU } else { 1.0 };
                let is_smooth = F::STATIONARY && !F::has_cusp(self.constants);
                is_smooth.then(|| F::steepness(self.constants).max(least))
            }),
        }
    }

    /// For each input that it sees, its scale over `other`'s for that input, if that sees it too.
    pub fn scales_over(&self, other: &Self) -> Option<Vec<f64>> {
        let ratio = |(place, own): (usize, super::Column<f64>)| {
            let mut likeliest_first = other.columns().nth(place).into_iter().chain(other.columns());
            let theirs = likeliest_first.find(|column| column.input == own.input)?;
            let is_alike =
                (own.origin.high, own.origin.low) == (theirs.origin.high, theirs.origin.low);
            Some((own.scale / theirs.scale).abs()).filter(|ratio| is_alike && ratio.is_normal())
        };
        self.columns().enumerate().map(ratio).collect()
    }
}

impl Program<'_, f64> {
    /// About how many of the whole kernel's length scales one unit of an input is, at most.
    /// `None` if it is not smooth.
    pub fn sharpness(self, input: usize) -> Option<f64> {
        let sharpness = self.walk(|step, slot: f64, base| {
            // Frequencies add in a product, and so multiply in a power.
            let own = step.kind().map_or(base * step.power() as f64, |kind| {
                let columns = step.columns().filter(|column| column.input == input);
                let scale: f64 = columns.map(|column| column.scale.abs()).sum();
                step.steepness(kind).map_or(f64::INFINITY, |steepness| scale * steepness)
            });
            if step.mode() == Mode::Multiply { slot + own } else { slot.max(own) }
        });
        sharpness.is_finite().then_some(sharpness)
    }
}
