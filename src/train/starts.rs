//! Where searches start and how far they may go, from the data's own scales. Everything here is
//! the logarithm of a parameter, and follows a change of units exactly.

use super::Objective;
use super::problem::Problem;
use super::scales::{spacing, strongest_period};
use crate::gp::{Error, PointList, Signal};
use crate::kernel::{Coordinate, Point, Program, Units};
use crate::num::{Precision, Random, Real};
use crate::syntax::{Freedom, Kernel, Role, Spot, Value};

/// The starts before the random ones: as written, then long, short and middling length scales.
pub const PLANNED: usize = 4;

/// How a start departs from the data's scales.
struct Recipe<T> {
    /// How long the length scales are in the first term that has any and in the last: 0 spans a
    /// few neighbours, and 1 all the data.
    reach: (T, T),
    /// The noise over the targets' variance.
    noise: T,
    /// From 0, which sizes a term by its variance, to 1, which sizes it by its variation: they
    /// differ for a kernel that depends on where zero is, on inputs far from it.
    variation: T,
}

/// The logarithms of some inputs' sizes, as the kernel sees them, each a root mean square.
pub struct Extent<T> {
    pub spread: T,
    spacing: T,
    /// About zero.
    size: T,
}

fn ln<T: Real>(value: f64) -> T {
    T::from_f64(value).ln()
}

pub fn units(spot: Spot<'_>) -> Option<Units> {
    if let Role::Argument(_, argument, _) = spot.role { Some(argument.units) } else { None }
}

impl<T: Real, X: PointList, Y: PointList> Problem<'_, T, X, Y> {
    /// The reference target, less its prior mean, at each point.
    fn readings(&self) -> impl ExactSizeIterator<Item = (X::Item, T)> + Clone {
        let reference = self.priors.reference();
        let prior = self.priors.iter().nth(reference);
        self.data.points.clone().zip(self.data.targets.clone()).map(move |(point, targets)| {
            let reading =
                prior.map_or(T::ZERO, |prior| prior.centre(&point, targets.input(reference)));
            (point, reading)
        })
    }

    /// Their mean square. Targets that lie exactly on their prior mean borrow a small one.
    pub fn target_variance(&self) -> T {
        let variance = self.readings().fold(T::ZERO, |sum, (_, y)| sum + y * y)
            / T::from_count(self.data.rows());
        let least = match self.priors.iter().nth(self.priors.reference()) {
            Some(prior) if prior.spread > T::ZERO => prior.spread * T::EPSILON.root(),
            Some(prior) if prior.largest > T::ZERO && self.data.rows() == 1 => prior.largest,
            Some(prior) if prior.largest > T::ZERO => prior.largest * T::from_f64(0.01),
            _ => T::from_f64(0.01),
        };
        variance.at_least(least * least)
    }

    /// The inputs that a parameter applies to: all, for a bare number.
    fn inputs_of(&self, spot: Spot<'_>) -> impl Iterator<Item = usize> + Clone {
        let (seen, all) = match spot.role {
            Role::Argument(call, _, item) => {
                let inputs = call.inputs(self.data.inputs).skip(item.unwrap_or(0));
                (Some(inputs.take(item.map_or(usize::MAX, |_| 1))), 0)
            }
            _ => (None, self.data.inputs),
        };
        seen.into_iter().flatten().chain(0..all)
    }

    pub fn extent(&self, spot: Spot<'_>) -> Extent<T> {
        // In f64, since the squares of raw inputs may not fit an f32.
        let (mut sums, mut count) = ([0.0; 3], 0.0);
        for input in self.inputs_of(spot) {
            let moments = self.data.points.moments::<T>(input);
            let (spread, gap) =
                (moments.unit(), spacing(&self.data.points, input).unwrap_or(T::ONE));
            let standardizes = matches!(spot.role, Role::Argument(call, ..) if call.standardizes());
            let sizes = if self.gp.standardize || standardizes {
                [T::ONE, gap / spread, T::ZERO]
            } else {
                [spread, gap, moments.mean.high]
            };
            sums.iter_mut().zip(sizes.map(T::to_f64)).for_each(|(sum, size)| *sum += size * size);
            count += 1.0;
        }
        let [spread, spacing, size] = [sums[0], sums[1], sums[0] + sums[2]]
            .map(|sum| T::from_f64(0.5 * libm::log(sum / count)));
        Extent { spread, spacing, size }
    }

    /// The length scales that span a few neighbours among so many points, and all the data.
    fn lengths(&self, spot: Spot<'_>, points: usize) -> (T, T) {
        let (extent, inputs) = (self.extent(spot), T::from_count(self.data.inputs));
        // The spread that the points would have if they were all as close as they typically are.
        let dense = extent.spread.at_most(
            extent.spacing + (T::from_count(self.distinct_points()) * T::from_f64(0.5)).ln(),
        );
        // Distances grow with the root of the inputs.
        let across = inputs.root().ln();
        let neighbours = ln::<T>(6.0) - T::from_count(points).ln() / inputs;
        (dense + neighbours.at_most(across - ln(4.0)), extent.spread + across)
    }

    fn period(&self, spot: Spot<'_>) -> Option<T> {
        let input = self.inputs_of(spot).next()?;
        let moments = self.data.points.moments::<T>(input);
        let samples = self
            .readings()
            .map(|(point, y)| (point.input(input).offset_from(moments.mean) / moments.unit(), y));
        let period =
            strongest_period(samples, spacing::<T>(&self.data.points, input)? / moments.unit())?;
        Some(if self.gp.standardize { period } else { period * moments.unit() }.ln())
    }

    /// Searches for each period in turn, in what the earlier ones leave. It does so twice: taking
    /// the peaks as they come, and taking each for a harmonic where it may be one.
    pub fn find_periods<const NODES: usize>(
        &mut self,
        kernel: &Kernel<NODES>,
        found: &mut [[T; 2]],
    ) {
        let input_of = |this: &Self, spot: Spot<'_>| {
            this.inputs_of(spot).next().filter(|_| units(spot) == Some(Units::Period))
        };
        for (index, spot) in kernel.spots().enumerate() {
            let Some(input) = input_of(self, spot) else { continue };
            let shares_input = |&other: &Spot<'_>| input_of(self, other) == Some(input);
            let earlier = kernel.spots().take(index).filter(shares_input).count();
            let count = kernel.spots().filter(shares_input).count();
            for (way, found) in found[index].iter_mut().enumerate() {
                let Some((mut cycles, unit)) = self.cycles(input) else { continue };
                for call in kernel.root().calls().filter(|call| call.inputs(input + 1).eq([input]))
                {
                    if let Some(Value::One(period)) = call.get("p")
                        && !period.is_trainable()
                    {
                        cycles.remove(unit / T::from_f64(period.value), 4);
                    }
                }
                let each = (0..=earlier)
                    .map(|place| cycles.next(way == 1 || place > 0 && place + 1 == count));
                if let Some(cycle) = each.fold(None, |_, last| last) {
                    *found = (cycle.period * unit).ln();
                }
            }
        }
    }

    /// Writes start number `index` for a search on so many points. It changes `kernel`, which
    /// comes with the values that were `written`. `periods` are finite where some have been found.
    pub fn start<const NODES: usize>(
        &mut self,
        kernel: &mut Kernel<NODES>,
        (written, periods): (&[T], &[[T; 2]]),
        (index, points): (usize, usize),
        random: &mut Random,
        logs: &mut [T],
    ) -> Result<(), Error> {
        let recipe = Recipe::new(index, random);
        let keeps = |spot: Spot<'_>| index == 0 && spot.is_written;
        let variance = self.target_variance().ln();
        let starts_a_length = |spot: &Spot<'_>| {
            units(*spot) == Some(Units::Length)
                && matches!(spot.role, Role::Argument(_, _, None | Some(0)))
        };
        let (lengths, mut lengths_seen) = (kernel.spots().filter(starts_a_length).count(), 0);
        for (((spot, log), &written), found) in
            kernel.spots().zip(&mut *logs).zip(written).zip(periods)
        {
            let found = found[usize::from(matches!(index, 2 | 3))];
            lengths_seen += usize::from(starts_a_length(&spot));
            let jog = if index < PLANNED { T::ZERO } else { random.between(-T::ONE, T::ONE) };
            *log = match units(spot) {
                _ if keeps(spot) => written,
                Some(Units::Length) => {
                    let along = T::from_count(lengths_seen.saturating_sub(1))
                        / T::from_count(lengths.max(2) - 1);
                    let (short, long) = self.lengths(spot, points);
                    short
                        + (long - short)
                            * (recipe.reach.0 + (recipe.reach.1 - recipe.reach.0) * along)
                        + jog
                }
                // A period has many optima, so only a good guess helps.
                Some(Units::Period) if spot.is_written && index % 2 == 1 => written,
                Some(Units::Period) if index <= PLANNED && found.is_finite() => found,
                Some(Units::Period) if index <= PLANNED => {
                    self.period(spot).unwrap_or_else(|| self.extent(spot).spread)
                }
                Some(Units::Period) => self.lengths(spot, points).1 + jog + jog,
                Some(Units::Noise) => variance + recipe.noise,
                Some(Units::DotProduct) => {
                    let size = self.extent(spot).size;
                    T::from_count(self.inputs_of(spot).count()).ln() + size + size + jog
                }
                Some(Units::PerSquaredInput) => jog - self.extent(spot).size * T::from_f64(2.0),
                None if matches!(spot.role, Role::Size(_)) => T::ZERO,
                Some(Units::None) | None => written + jog,
            };
        }

        // Now that the shapes are known, each term gets an equal share of the targets' variance.
        kernel.set_parameters(logs.iter().map(|log| log.exp().to_f64()));
        let kernel = &*kernel;
        let extent = kernel
            .spots()
            .find(|spot| matches!(spot.role, Role::Size(_)))
            .map(|spot| self.extent(spot));
        let offset = extent.map_or(T::ZERO, |extent| {
            T::from_f64(2.0) * recipe.variation * (extent.size - extent.spread)
        });
        self.inspect(kernel.root(), points, |program, points| {
            let share = variance - T::from_count(program.terms()).ln();
            for (spot, log) in kernel.spots().zip(logs).filter(|(spot, _)| !keeps(*spot)) {
                let Role::Size(term) = spot.role else { continue };
                let Some((code, shape)) = program.term(term) else { continue };
                let term = Program::<T> { code: &program.code[code], shape: &shape };
                if let Ok(Signal { average, .. }) = Signal::new(term, points)
                    && average > T::ZERO
                {
                    *log +=
                        share - average.ln() + if term.is_stationary() { T::ZERO } else { offset };
                }
            }
        })
    }

    /// For the length scale of inputs that never vary, one far beyond any change that they will see.
    pub fn idle_length(&self, spot: Spot<'_>) -> Option<T> {
        let mut moments = self.inputs_of(spot).map(|input| self.data.points.moments::<T>(input));
        let size = moments.try_fold(T::ONE, |size, own| {
            (own.spread == T::ZERO).then(|| size.at_least(own.largest))
        });
        let applies = self.objective == Objective::Posterior && units(spot) == Some(Units::Length);
        size.filter(|_| applies && self.distinct_points() > 1).map(|size| size.ln() + ln(1e8))
    }

    /// Writes each parameter's bounds: the user's, or else wide ones around a `typical` start that
    /// take in any `written` value.
    pub fn bounds<const NODES: usize>(
        &self,
        kernel: &Kernel<NODES>,
        (written, typical): (&[T], &[T]),
        precision: Precision,
        (lower, upper): (&mut [T], &mut [T]),
    ) {
        let variance = self.target_variance().ln();
        for (i, spot) in kernel.spots().enumerate() {
            let mut resolvable = None;
            let (mut low, mut high) = match units(spot) {
                Some(kind @ (Units::Length | Units::Period)) => {
                    let Extent { spread, spacing, .. } = self.extent(spot);
                    // Rounding must not move a point by a noticeable part of a length scale.
                    resolvable =
                        Some(spread + ln(if precision == Precision::F32 { 1e-3 } else { 1e-11 }));
                    // A period under two spacings is an alias of a longer one.
                    (spacing + ln(if kind == Units::Period { 2.0 } else { 1e-2 }), spread + ln(1e5))
                }
                Some(Units::Noise) => (variance + ln(1e-12), variance + ln(100.0)),
                None if matches!(spot.role, Role::Size(_)) => {
                    (typical[i] + ln(1e-10), typical[i] + ln(1e14))
                }
                _ => (typical[i] + ln(1e-8), typical[i] + ln(1e8)),
            };
            if spot.is_written {
                (low, high) = (low.at_most(written[i]), high.at_least(written[i]));
            }
            (lower[i], upper[i]) = match spot.parameter.freedom {
                Freedom::Bounded { low: 0.0, high } => (low, ln(high)),
                Freedom::Bounded { low, high } => (ln(low), ln(high)),
                // An input that never varied can be given no effect.
                _ if let Some(length) = self.idle_length(spot) => (length, length),
                _ => (low.at_least(resolvable.unwrap_or(low)), high),
            };
        }
    }
}

impl<T: Real> Recipe<T> {
    fn new(index: usize, random: &mut Random) -> Self {
        let (first, last, noise, variation) = match index {
            0 | 1 => (1.0, 0.0, 0.1, 0.0),
            2 => (0.0, 0.0, 1e-4, 1.0),
            3 => (0.5, 1.0, 0.03, 1.0),
            _ => {
                let reach = (random.between(0.0, 1.2), random.between(0.0, 1.2));
                (
                    reach.0,
                    reach.1,
                    libm::exp(random.between(ln(1e-4), ln(0.3))),
                    random.between(0.0, 1.0),
                )
            }
        };
        Self {
            reach: (T::from_f64(first), T::from_f64(last)),
            noise: ln(noise),
            variation: T::from_f64(variation),
        }
    }
}
