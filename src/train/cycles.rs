//! Finding the periods in some readings, one after another, by least squares on their periodogram.

use crate::linalg::largest;
use crate::num::{Real, Scalar};

/// Frequencies are counted in steps of a quarter of a cycle over the data, so this is two cycles.
const LOWEST: usize = 8;
const MOST_FREQUENCIES: usize = 16_384;
/// The degree of the polynomial that stands for the trend.
const DEGREE: usize = 3;
/// The highest harmonic that a peak is taken for, as a day is of a week.
const HIGHEST_HARMONIC: usize = 7;
/// How far above the noise around it the power at a frequency that was foreseen must be.
const FORESEEN: f64 = 9.0;

/// Readings, less their trend and the cycles found so far.
pub struct Cycles<'m, T> {
    places: &'m [T],
    left: &'m mut [T],
    /// The running sum of the logarithm of the power, at each step of frequency.
    log_sums: &'m mut [T],
    step: T,
}

#[derive(Clone, Copy)]
pub struct Cycle<T> {
    pub period: T,
    /// Whether its peak stands above the frequencies around it by more than chance would.
    #[cfg_attr(not(feature = "workflow"), expect(dead_code))]
    pub is_clear: bool,
}

impl<'m, T: Real> Cycles<'m, T> {
    /// The `places` are standardized, typically a `gap` apart, and a fair sample of so many points.
    /// There are no more frequencies than numbers of `scratch`.
    pub fn new(
        places: &'m [T],
        readings: &'m mut [T],
        gap: T,
        points: usize,
        scratch: &'m mut [T],
    ) -> Self {
        let step = T::ONE / (T::from_f64(4.0) * T::from_f64(12.0).root());
        // A period under two gaps is an alias of a longer one.
        let highest = (T::from_f64(0.5) / (gap * step)).to_count().min(2 * points);
        let len = highest.min(MOST_FREQUENCIES).min(scratch.len());
        let mut cycles = Self { places, left: readings, log_sums: &mut scratch[..len], step };
        cycles.remove_trend();
        cycles
    }

    /// Takes out the strongest cycle that is left. It `may_be_harmonic` of a longer one, which is
    /// then taken out and returned instead.
    pub fn next(&mut self, may_be_harmonic: bool) -> Option<Cycle<T>> {
        let (mut frequency, is_clear) = self.peak()?;
        for width in [0.25, 0.0625, 0.015_625].map(T::from_f64) {
            let near =
                |i: usize| frequency + (T::from_count(i) - T::from_f64(4.0)) * width * self.step;
            frequency = near(largest((0..9).map(|i| self.sinusoid(near(i)).1)).0);
        }
        self.remove(frequency, 1);
        let evidence = |number: usize| {
            let lowest = frequency / T::from_count(number);
            let is_new =
                |&other: &usize| (2..=number).all(|shared| number % shared + other % shared > 0);
            let others = (1..number + 3)
                .filter(is_new)
                .map(|other| self.foreseen(lowest * T::from_count(other)));
            let is_seen_twice = (lowest / self.step).to_count() >= LOWEST;
            if may_be_harmonic && is_seen_twice {
                others.fold(T::ZERO, T::at_least)
            } else {
                T::ZERO
            }
        };
        let (best, strength) = largest((2..=HIGHEST_HARMONIC).map(evidence));
        let number = if strength > T::ZERO { best + 2 } else { 1 };
        let period = T::from_count(number) / frequency;
        self.remove(T::ONE / period, 4 * number);
        Some(Cycle { period, is_clear })
    }

    /// Takes out so many harmonics of a frequency.
    pub fn remove(&mut self, frequency: T, harmonics: usize) {
        for frequency in (1..=harmonics).map(|number| frequency * T::from_count(number)) {
            if (frequency / self.step).to_count() >= self.log_sums.len() {
                break;
            }
            let [a, b] = self.sinusoid(frequency).0;
            for (y, &x) in self.left.iter_mut().zip(self.places) {
                let (cos, sin) = (x * frequency).cos_sin_turns();
                *y -= a * cos + b * sin;
            }
        }
        self.remove_trend();
    }

    /// The frequency of the highest clear peak, or failing that of the highest, and which it is.
    fn peak(&mut self) -> Option<(T, bool)> {
        let (len, mut sum) = (self.log_sums.len(), T::ZERO);
        for steps in 0..len {
            let power = self.sinusoid(self.step * T::from_count(steps.max(2))).1;
            sum += power.at_least(T::MIN_POSITIVE).ln();
            self.log_sums[steps] = sum;
        }
        // The largest of so many powers of noise is about the logarithm of their number.
        let needed = (T::from_count(len).ln() + T::from_f64(4.0)).ln();
        let peaks = (LOWEST..len).map(|steps| {
            let log_power = self.log_sums[steps] - self.log_sums[steps - 1];
            (log_power - self.log_noise(steps) > needed, log_power, steps)
        });
        let best = peaks
            .reduce(|best, next| if (next.0, next.1) > (best.0, best.1) { next } else { best });
        best.map(|(is_clear, _, steps)| (self.step * T::from_count(steps), is_clear))
    }

    /// The logarithm of the power that noise has around a frequency. Averaging logarithms keeps a
    /// peak from hiding itself, and a slow wander from looking like one.
    fn log_noise(&self, steps: usize) -> T {
        let reach = steps.saturating_sub(2).min(32).max(steps / 4).max(1);
        let (first, last) =
            (steps.saturating_sub(reach), (steps + reach).min(self.log_sums.len() - 1));
        (self.log_sums[last] - self.log_sums[first]) / T::from_count(last - first)
            + T::from_f64(core::f64::consts::EULER_GAMMA)
    }

    /// The power at a frequency if it is well above the noise there, or else zero.
    fn foreseen(&self, frequency: T) -> T {
        let (steps, power) = ((frequency / self.step).to_count(), self.sinusoid(frequency).1);
        let is_real = steps + 1 < self.log_sums.len()
            && power > T::from_f64(FORESEEN) * self.log_noise(steps).exp();
        if is_real { power } else { T::ZERO }
    }

    /// The least-squares multiples of a cosine and a sine, and the sum of squares that they explain.
    fn sinusoid(&self, frequency: T) -> ([T; 2], T) {
        let [mut yc, mut ys, mut cc, mut cs] = [T::ZERO; 4];
        for (&x, &y) in self.places.iter().zip(&*self.left) {
            let (cos, sin) = (x * frequency).cos_sin_turns();
            (yc, ys, cc, cs) = (yc + y * cos, ys + y * sin, cc + cos * cos, cs + cos * sin);
        }
        // The ridge matters only where the samples see just one phase.
        let (count, ridge) = (T::from_count(self.places.len()), T::from_f64(0.01));
        let (cc, ss) = (cc + ridge, count - cc + ridge);
        let [a, b] = [yc * ss - ys * cs, ys * cc - yc * cs].map(|top| top / (cc * ss - cs * cs));
        ([a, b], a * yc + b * ys)
    }

    /// Takes out the least-squares polynomial, by Forsythe's orthogonal ones.
    fn remove_trend(&mut self) {
        let (mut recurrence, mut earlier_norm) = ([[T::ZERO; 2]; DEGREE + 1], T::ONE);
        for degree in 0..=DEGREE {
            let polynomial = |x: T| {
                let next = |(before, own): (T, T), &[shift, share]: &[T; 2]| {
                    (own, (x - shift) * own - share * before)
                };
                recurrence[..degree].iter().fold((T::ZERO, T::ONE), next).1
            };
            let [mut norm, mut moment, mut along] = [T::MIN_POSITIVE, T::ZERO, T::ZERO];
            for (&x, &y) in self.places.iter().zip(&*self.left) {
                let own = polynomial(x);
                (norm, moment, along) = (norm + own * own, moment + x * own * own, along + y * own);
            }
            self.left
                .iter_mut()
                .zip(self.places)
                .for_each(|(y, &x)| *y -= along / norm * polynomial(x));
            (recurrence[degree], earlier_norm) = ([moment / norm, norm / earlier_norm], norm);
        }
    }
}
