//! Fitting a classifier, and calibrating its probabilities.

use super::Classifier;
use super::targets::{Targets, targets};
use crate::kernel::padded;
use crate::linalg::{Factor, largest};
use crate::num::{take, to_alignment};
use crate::{Error, Gp, Inputs, Mean, Model, Point, Real, Solver};

/// The range that is searched for the sharpness. Scores differ by about 1.
const SHARPNESS: [f32; 2] = [1e-2, 1e4];
/// Enough to find it to five digits.
const BISECTIONS: usize = 20;

impl<const K: u32> Gp<'_, K> {
    /// Fits a [`Classifier`] with no heap, in the [`footprint`](Self::footprint) of a model with a
    /// target for each class. Labels are as [`one_hot`](super::one_hot) takes them.
    ///
    /// The prior mean is always zero, so that far from any data the classes are equally likely.
    /// Calibration needs the Cholesky solver and a point for each row, so no repeats are merged.
    pub fn fit_classifier_in<T: Real, M: AsMut<[T]> + AsRef<[T]>>(
        self,
        memory: M,
        points: impl Inputs,
        labels: impl Inputs,
    ) -> Result<Classifier<T, M, K>, Error> {
        let targets = targets(labels)?;
        Ok(calibrate(self.for_classes()?.fit_in(memory, points, targets.clone())?, targets))
    }

    /// Fits a [`Classifier`] in a `Vec` of the right size.
    #[cfg(feature = "alloc")]
    pub fn fit_classifier<T: Real>(
        self,
        points: impl Inputs,
        labels: impl Inputs,
    ) -> Result<Classifier<T, alloc::vec::Vec<T>, K>, Error> {
        let targets = targets(labels)?;
        Ok(calibrate(self.for_classes()?.fit(points, targets.clone())?, targets))
    }

    fn for_classes(self) -> Result<Self, Error> {
        let gp = Self { mean: Mean::Zero, merge_repeats: false, own_scales: false, ..self };
        if self.solver == Solver::Cholesky { Ok(gp) } else { Err(Error::NeedsFactor) }
    }
}

fn calibrate<T: Real, M: AsMut<[T]>, const K: u32>(
    mut model: Model<T, M, K>,
    rows: impl ExactSizeIterator<Item = Targets> + Clone,
) -> Classifier<T, M, K> {
    // The fit is done with the memory after the model, which held its targets and a panel.
    let (layout, order) = (&model.layout, model.layout.points);
    let (kept, mut free) = model.memory.as_mut().split_at_mut(layout.program.end);
    let left_out_variances = take(&mut free, order);
    let skipped = to_alignment(free);
    let factor = Factor { packed: &kept[layout.solver], order };
    factor.inverse_diagonal(model.simd, left_out_variances, &mut free[skipped..]);
    left_out_variances.iter_mut().for_each(|precision| *precision = T::ONE / *precision);

    // Each row's scores from all the other rows (Rasmussen and Williams, equation 5.12).
    let (weights, variances) = (&kept[layout.weights], &*left_out_variances);
    let left_out = rows.enumerate().map(|(row, targets)| {
        let score = move |class| {
            T::from_f32(targets.input(class))
                - weights[class * padded(order) + row] * variances[row]
        };
        (targets.class, (0..targets.classes).map(score))
    });
    let sharpness = best_sharpness(left_out);
    Classifier { model, sharpness }
}

/// The sharpness with the least log loss on rows of a class and its scores.
///
/// With no mistakes that would be infinite. So each label is doubted by 1/(n + 2), which is
/// Laplace's chance of a first mistake after n successes.
fn best_sharpness<T: Real>(
    rows: impl ExactSizeIterator<Item = (usize, impl Iterator<Item = T> + Clone)> + Clone,
) -> T {
    let doubt = T::ONE / T::from_count(rows.len() + 2);
    let loss_slope = |sharpness: T| {
        rows.clone().fold(T::ZERO, |slope, (label, scores)| {
            let (_, top) = largest(scores.clone());
            let [mut total, mut expected, mut own, mut others, mut rivals] = [T::ZERO; 5];
            for (class, score) in scores.map(|score| score - top).enumerate() {
                let odds = (sharpness * score).exp();
                (total, expected) = (total + odds, expected + odds * score);
                if class == label {
                    own = score;
                } else {
                    (others, rivals) = (others + score, rivals + T::ONE);
                }
            }
            slope + expected / total - (own + doubt * (others / rivals - own))
        })
    };
    // The loss is convex, so its slope changes sign once.
    let [mut low, mut high] = SHARPNESS.map(T::from_f32);
    for _ in 0..BISECTIONS {
        let middle = (low * high).root();
        *(if loss_slope(middle) < T::ZERO { &mut low } else { &mut high }) = middle;
    }
    low
}
