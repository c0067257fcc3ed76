//! Where searches start and how far they may go, from the data's own scales. Everything here is
//! the logarithm of a parameter, and follows a change of units exactly.

use super::problem::Problem;
use super::random::Random;
use crate::gp::{Error, PointList, Signal};
use crate::kernel::{Point, Program};
use crate::num::{Precision, Real};
use crate::syntax::{Freedom, Kernel, Kind, Role, Spot};

/// The starts before the random ones: as written, then long, short and middling length scales.
pub const PLANNED: usize = 4;

/// How a start departs from the data's scales.
struct Recipe<T> {
    /// Length scales over the inputs' spread, in the first term that has any and in the last.
    reach: (T, T),
    /// The noise over the targets' variance.
    noise: T,
    /// The most that each parameter is then moved at random.
    scatter: T,
    keeps_written: bool,
}

/// What a parameter is measured against.
enum Gauge<T> {
    /// A length scale, among inputs with this spread.
    Length(T),
    /// A period, likewise.
    Period(T),
    Noise,
    Size,
    Other,
}

impl<T: Real, X: PointList, Y: PointList> Problem<'_, T, X, Y> {
    /// The mean square of the reference target about its prior mean. Targets that lie exactly on
    /// that mean borrow a small one from their size.
    pub fn target_variance(&self) -> T {
        let reference = self.priors.reference();
        let Some(prior) = self.priors.iter().nth(reference) else { return T::ONE };
        let rows = self.data.points.clone().zip(self.data.targets.clone());
        let centred = rows.map(|(point, targets)| prior.centre(&point, targets.input(reference)));
        let variance =
            centred.fold(T::ZERO, |sum, y| sum + y * y) / T::from_count(self.data.rows());
        let size = if prior.largest > T::ZERO { prior.largest } else { T::ONE };
        let least = match prior.spread > T::ZERO {
            true => prior.spread * T::EPSILON.root(),
            false if self.data.rows() == 1 => size,
            false => size * T::from_f64(0.01),
        };
        variance.at_least(least * least)
    }

    fn gauge(&self, spot: Spot<'_>) -> Gauge<T> {
        let (call, argument, item) = match spot.role {
            Role::Size(_) => return Gauge::Size,
            Role::Argument(call, ..) if call.kind() == Kind::White => return Gauge::Noise,
            Role::Argument(call, argument, item) if argument.in_input_units => {
                (call, argument, item)
            }
            _ => return Gauge::Other,
        };
        let inputs = call
            .inputs(self.data.inputs)
            .skip(item.unwrap_or(0))
            .take(item.map_or(usize::MAX, |_| 1));
        let share = T::ONE / T::from_count(inputs.len());
        let spreads = inputs.map(|input| {
            if self.gp.standardize { T::ONE } else { self.data.points.moments::<T>(input).unit() }
        });
        let spread = spreads.fold(T::ZERO, |sum, spread| sum + share * spread * spread).root().ln();
        if argument.name == "p" { Gauge::Period(spread) } else { Gauge::Length(spread) }
    }

    /// Writes start number `index` for a search on so many points. It changes `kernel`, which
    /// comes with the values that were `written`.
    pub fn start<const NODES: usize>(
        &mut self,
        kernel: &mut Kernel<NODES>,
        (written, index, points): (&[T], usize, usize),
        random: &mut Random,
        logs: &mut [T],
    ) -> Result<(), Error> {
        let ln = |value: f64| T::from_f64(value).ln();
        let variance = self.target_variance().ln();
        // Distances grow with the root of the inputs. The short scale spans a few neighbours.
        let long = T::from_count(self.data.inputs).root().ln();
        let short = (ln(6.0) - T::from_count(points).ln() / T::from_count(self.data.inputs))
            .at_most(long - ln(4.0));
        let middling = (long + short) * T::from_f64(0.5);
        let (reach, noise) = match index {
            0 | 1 => ((long, short), ln(0.1)),
            2 => ((short, short), ln(1e-4)),
            3 => ((middling, long), ln(0.03)),
            _ => {
                let mut reach = || random.between(short, long + ln(3.0));
                ((reach(), reach()), random.between(ln(1e-4), ln(0.3)))
            }
        };
        let scatter = if index < PLANNED { T::ZERO } else { T::ONE };
        let recipe = Recipe { reach, noise, scatter, keeps_written: index == 0 };

        let has_length = |spot: &Spot<'_>| matches!(spot.role, Role::Argument(_, argument, None | Some(0)) if argument.in_input_units && argument.name != "p");
        let lengths = kernel.spots().filter(has_length).count();
        let mut lengths_seen = 0;
        for ((spot, log), &written) in kernel.spots().zip(&mut *logs).zip(written) {
            lengths_seen += usize::from(has_length(&spot));
            let along =
                T::from_count(lengths_seen.saturating_sub(1)) / T::from_count(lengths.max(2) - 1);
            let jog = recipe.scatter * random.between(-T::ONE, T::ONE);
            *log = match self.gauge(spot) {
                _ if recipe.keeps_written && spot.is_written => written,
                // A period has many optima, so a written one is the best guess that there is.
                Gauge::Period(_) if spot.is_written && index <= PLANNED => written,
                Gauge::Period(spread) => spread + recipe.reach.0 + jog,
                Gauge::Length(spread) => {
                    spread + recipe.reach.0 + (recipe.reach.1 - recipe.reach.0) * along + jog
                }
                Gauge::Noise => variance + recipe.noise,
                Gauge::Size => T::ZERO,
                Gauge::Other => written + jog,
            };
        }

        // Now that the shapes are known, each term gets an equal share of the targets' variance.
        kernel.set_parameters(logs.iter().map(|log| log.exp().to_f64()));
        let kernel = &*kernel;
        self.inspect(kernel.root(), points, |program, points| {
            let share = variance - T::from_count(program.terms()).ln();
            for (spot, log) in kernel.spots().zip(logs) {
                if let Role::Size(term) = spot.role
                    && !(recipe.keeps_written && spot.is_written)
                    && let Some((code, shape)) = program.term(term)
                    && let Ok(signal) =
                        Signal::new(Program { code: &program.code[code], shape }, points)
                    && signal.average > T::ZERO
                {
                    *log = T::from_f64(spot.parameter.value).ln() + share - signal.average.ln();
                }
            }
        })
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
        let ln = |value: f64| T::from_f64(value).ln();
        let variance = self.target_variance().ln();
        // Rounding must not move a point by a noticeable part of a length scale.
        let shortest = ln(if precision == Precision::F32 { 1e-3 } else { 1e-6 });
        for (i, spot) in kernel.spots().enumerate() {
            let (low, high) = match self.gauge(spot) {
                Gauge::Length(spread) | Gauge::Period(spread) => {
                    (spread + shortest, spread + ln(1e5))
                }
                Gauge::Noise => (variance + ln(1e-12), variance + ln(100.0)),
                Gauge::Size => (typical[i] + ln(1e-10), typical[i] + ln(1e10)),
                Gauge::Other => (written[i] + ln(1e-6), written[i] + ln(1e6)),
            };
            (lower[i], upper[i]) = match spot.parameter.freedom {
                Freedom::Bounded { low: 0.0, high } => (low.at_most(written[i]), ln(high)),
                Freedom::Bounded { low, high } => (ln(low), ln(high)),
                _ if spot.is_written => (low.at_most(written[i]), high.at_least(written[i])),
                _ => (low, high),
            };
        }
    }
}
