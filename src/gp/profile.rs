//! Noise that varies with the inputs or the signal, as a target's record holds it.

use crate::kernel::{Column, MAX_INPUTS, Origin, Point};
use crate::num::Real;

/// A profile's last word is this plus its length, and so cannot be taken for a trend's input.
const MARK: usize = 2 * MAX_INPUTS;
/// The least that the signal's column counts as, which keeps its logarithm finite.
pub const FAINTEST: f64 = 1e-6;

/// What a new reading's noise is multiplied by: e to the power of
/// `level + Σ slopes + power·ln(signal)`, kept between `least` and `most`.
///
/// Its numbers are a [`Column`] of each input for the slopes, then `[level, power, least, most]`,
/// and then a column of the predicted mean for the signal. With none, the noise is the same everywhere.
#[derive(Clone, Copy)]
pub struct Profile<'a, T>(pub &'a [[T; 4]]);

impl<'a, T: Real> Profile<'a, T> {
    /// The groups of four numbers in a profile for so many inputs.
    pub const fn len(inputs: usize) -> usize {
        inputs.saturating_add(2)
    }

    /// Splits what follows the start of a record into its trend and its profile.
    #[inline(always)]
    pub fn split(rest: &'a [[T; 4]]) -> (&'a [[T; 4]], Self) {
        let len = rest.last().map_or(0, |last| last[0].to_word().saturating_sub(MARK));
        let (trend, own) =
            rest.split_at_checked(rest.len().wrapping_sub(len)).unwrap_or((rest, &[]));
        (trend, Self(own))
    }

    /// Writes a profile from `[level, power, least, most]`, and then an origin and a scale for each
    /// input and for the signal.
    pub fn encode(plain: &[f64], out: &mut [[T; 4]]) {
        let (Some((numbers, axes)), len) = (plain.split_first_chunk::<4>(), out.len()) else {
            return;
        };
        let column = |input, &[origin, scale]: &[f64; 2]| {
            Column { input, origin: Origin::at(origin), scale: T::from_f64(scale) }.encode()
        };
        if let ([slopes @ .., middle, signal], [axes @ .., last]) = (out, axes.as_chunks().0) {
            slopes
                .iter_mut()
                .zip(axes)
                .enumerate()
                .for_each(|(input, (to, axis))| *to = column(input, axis));
            (*middle, *signal) = (numbers.map(T::from_f64), column(MARK + len, last));
        }
    }

    /// Its numbers in another precision.
    pub fn to_precision<U: Real>(self) -> impl Iterator<Item = [U; 4]> {
        (0..).zip(self.0).map(move |(index, four)| match index + 2 == self.0.len() {
            true => four.map(T::to_precision),
            false => Column::decode(four).to_precision().encode(),
        })
    }

    /// Checks numbers from outside, for a model of so many inputs.
    pub fn is_valid(self, inputs: usize) -> bool {
        let [slopes @ .., [_, _, least, most], _] = self.0 else { return false };
        slopes.len() == inputs && Column::all_valid(slopes, inputs) && least <= most
    }

    /// The multiple of the noise at a point where the function has this mean.
    #[inline]
    pub fn at(self, point: &impl Point, mean: T) -> T {
        let [slopes @ .., [level, power, least, most], signal] = self.0 else { return T::ONE };
        let Column { origin, scale, .. } = Column::decode(signal);
        let signal = ((mean - origin.high - origin.low) * scale).at_least(T::from_f64(FAINTEST));
        let slopes = slopes.iter().map(|column| Column::decode(column).read(point));
        let exponent = slopes.fold(*level + *power * signal.ln(), |sum, slope| sum + slope);
        exponent.at_least(*least).at_most(*most).exp()
    }

    /// The multiple where the slopes are 0 and the signal is 1, which is in the middle of the data.
    pub fn usual(self) -> T {
        if let [.., [level, ..], _] = self.0 { level.exp() } else { T::ONE }
    }

    /// The least multiple anywhere.
    pub fn least(self) -> T {
        if let [.., [_, _, least, _], _] = self.0 { least.exp() } else { T::ONE }
    }
}
