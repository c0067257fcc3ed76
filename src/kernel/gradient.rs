//! The gradient of a weighted sum of kernel values, by the query's inputs.

use super::{Arrangement, Line};
use super::{Kind, Point, Program, Shape, Step, Tangent, embed_slopes, padded};
use crate::num::{Dual, Real, Simd, WIDEST};

impl Shape {
    /// The weights that [`Program::add_gradient`] takes for so many points, in whole blocks.
    pub const fn gradient_weights_len(points: usize) -> usize {
        padded(points).next_multiple_of(2 * WIDEST)
    }

    /// The scratch that [`Program::add_gradient`] needs.
    pub const fn gradient_scratch_len(self, points: usize) -> usize {
        self.tape_len(Self::gradient_weights_len(points))
            + self.dual_len()
            + 2 * self.features
            + (self.features + 2) * WIDEST
    }

    /// Room for any step's constants and features as dual numbers.
    pub const fn dual_len(self) -> usize {
        2 * (self.features + self.constants)
    }
}

impl<T: Real, const K: u32> Program<'_, T, K> {
    /// Adds the gradient of Σ wᵢ·k(xᵢ, z) by z, which is `point` and has the features in `line`.
    pub fn add_gradient(
        self,
        simd: Simd,
        (line, point): (Line<'_, T>, &impl Point),
        weights: &[T],
        scratch: &mut [T],
        gradient: &mut [T],
    ) {
        let width = simd.width::<T>();
        let weights = &weights[..padded(line.points.len).next_multiple_of(2 * width)];
        let (tape, scratch) = scratch.split_at_mut(self.shape.tape_len(weights.len()));
        let (duals, scratch) = scratch.split_at_mut(self.shape.dual_len());
        let (query, sums) = scratch.split_at_mut(2 * self.shape.features);

        self.weigh_steps(simd, (&line, 0), weights, tape, |_, step, weights| {
            let (inputs, features) = (step.columns().len(), step.features().len());
            let by_feature = step.is_separable();
            // A separable step moves all its inputs at once; any other, one at a time.
            for pass in 0..if by_feature { inputs.min(1) } else { inputs } {
                let moved = |seen| if by_feature || seen == pass { T::ONE } else { T::ZERO };
                let (places, slopes) = query[..2 * features].split_at_mut(features);
                embed_query(step, point, moved, duals, (places, slopes));
                let [pairs, features] =
                    [&*places, slopes].map(|query| Line { query, ..line.narrow(step.features()) });
                let sums = &mut sums[..(slopes.len() + 2) * width];
                sums.fill(T::ZERO);
                let tangent = Tangent { features, constants: &[], by_feature };
                step.add_slopes(simd, (pairs, 0), &tangent, weights, sums);

                let run = if by_feature { slopes.len() / inputs } else { 1 };
                let columns = step.columns().skip(pass).take(if by_feature { inputs } else { 1 });
                for (column, sums) in columns.zip(sums[width..].chunks(run * width)) {
                    gradient[column.input] +=
                        column.scale * sums.iter().fold(T::ZERO, |a, &b| a + b);
                }
            }
        });
    }
}

/// Writes a point's features and their slopes, when its scaled inputs have the slopes `moved`.
fn embed_query<T: Real, const K: u32>(
    step: &Step<'_, T, K>,
    point: &impl Point,
    moved: impl Fn(usize) -> T,
    duals: &mut [T],
    (places, slopes): (&mut [T], &mut [T]),
) {
    let (constants, features) = Dual::from_pairs(duals).split_at_mut(step.constants.len());
    constants
        .iter_mut()
        .zip(step.constants)
        .for_each(|(dual, &value)| *dual = Dual([value, T::ZERO]));
    // A network keeps directions, and zero has none to differentiate. So it looks just beside zero.
    let is_network = step.kind().is_some_and(Kind::is_network);
    let beside_zero = if is_network { T::MIN_POSITIVE.root().root() } else { T::ZERO };
    let input =
        |seen, value| Dual([if value == T::ZERO { beside_zero } else { value }, moved(seen)]);
    let features = &mut features[..slopes.len()];
    embed_slopes(step, constants, point, input, features);
    for ((place, slope), feature) in places.iter_mut().zip(slopes).zip(features) {
        [*place, *slope] = feature.0;
    }
}
