//! Fitting a classifier, and calibrating its probabilities.

use super::Classifier;
use super::targets::{Targets, targets};
use crate::kernel::padded;
use crate::linalg::{Factor, largest};
use crate::num::{take, to_alignment};
use crate::{Error, Gp, Inputs, Mean, Model, Point, Real, Solver};

/// The ranges that are searched for the sharpness, given that scores differ by about 1, and for the
/// power of the base rates.
const SHARPNESS: [f32; 2] = [1e-2, 1e4];
const POWER: [f32; 2] = [0.5, 8.0];

impl<const K: u32> Gp<'_, K> {
    /// Fits a [`Classifier`] with no heap, in the [`footprint`](Self::footprint) of a model with a
    /// target for each class. Labels are as [`one_hot`](super::one_hot) takes them.
    ///
    /// Far from any data, each class is as likely as it was common in training. With
    /// [`Mean::Zero`] they are equally likely there.
    /// Calibration needs the Cholesky solver and a point for each row, so no repeats are merged.
    pub fn fit_classifier_in<T: Real, M: AsMut<[T]> + AsRef<[T]>>(
        self,
        memory: M,
        points: impl Inputs,
        labels: impl Inputs,
    ) -> Result<Classifier<T, M, K>, Error> {
        let (gp, targets) = (self.for_classes()?, targets(labels, 0)?);
        Ok(calibrate(gp.fit_in(memory, points, targets.clone())?, gp.mean, targets))
    }

    /// Fits a [`Classifier`] in a `Vec` of the right size.
    #[cfg(feature = "alloc")]
    pub fn fit_classifier<T: Real>(
        self,
        points: impl Inputs,
        labels: impl Inputs,
    ) -> Result<Classifier<T, alloc::vec::Vec<T>, K>, Error> {
        self.fit_classes(points, labels, 0)
    }

    /// Fits a classifier of at least so many classes, of which some may have no rows.
    #[cfg(feature = "alloc")]
    pub(crate) fn fit_classes<T: Real>(
        self,
        points: impl Inputs,
        labels: impl Inputs,
        classes: usize,
    ) -> Result<Classifier<T, alloc::vec::Vec<T>, K>, Error> {
        let (gp, targets) = (self.for_classes()?, targets(labels, classes)?);
        Ok(calibrate(gp.fit(points, targets.clone())?, gp.mean, targets))
    }

    fn for_classes(self) -> Result<Self, Error> {
        let mean = if self.mean == Mean::Average { Mean::Average } else { Mean::Zero };
        let gp = Self { mean, merge_repeats: false, own_scales: false, ..self };
        if self.solver == Solver::Cholesky { Ok(gp) } else { Err(Error::NeedsFactor) }
    }
}

/// Finds the sharpness. Given the average as the prior `mean`, it also puts the base rates in its place.
fn calibrate<T: Real, M: AsMut<[T]> + AsRef<[T]>, const K: u32>(
    mut model: Model<T, M, K>,
    mean: Mean,
    rows: impl ExactSizeIterator<Item = Targets> + Clone,
) -> Classifier<T, M, K> {
    // A stationary kernel must give the base rates far from the data. Any other has no such place.
    let fits_power = mean == Mean::Average && !model.posterior().program.is_stationary();
    // The fit is done with the memory after the model, which held its targets and a panel.
    let (layout, order) = (&model.layout, model.layout.points);
    let (kept, mut free) = model.memory.as_mut().split_at_mut(layout.program.end);
    let [variances, log_rates] = [order, layout.outputs].map(|len| take(&mut free, len));
    let ([records, _, weights, packed, _], skipped) = (layout.divide(kept), to_alignment(free));
    Factor { packed, order }.inverse_diagonal(model.simd, variances, &mut free[skipped..]);
    variances.iter_mut().for_each(|precision| *precision = T::ONE / *precision);

    // Each rate counts half a row more, so that none is zero.
    log_rates.fill(T::from_f64(0.5));
    rows.clone().filter(|_| mean == Mean::Average).for_each(|row| log_rates[row.class] += T::ONE);
    let commonest = largest(log_rates.iter().copied()).1;
    log_rates.iter_mut().for_each(|count| *count = (*count / commonest).ln());

    // Each row's scores from all the other rows (Rasmussen and Williams, equation 5.12).
    let record_len = records.len() / layout.outputs;
    let (constants, weights, variances, log_rates) =
        (&*records, &*weights, &*variances, &*log_rates);
    let left_out = rows.enumerate().map(|(row, targets)| {
        let evidence = move |class: usize| {
            let centred = T::from_f32(targets.input(class)) - constants[class * record_len];
            [centred - weights[class * padded(order) + row] * variances[row], log_rates[class]]
        };
        (targets.class, (0..targets.classes).map(evidence))
    });
    let sharpness_for = |power| {
        bisect(SHARPNESS, 20, |sharpness| loss_slopes(left_out.clone(), [sharpness, power])[0])
    };
    let power_slope = |power| loss_slopes(left_out.clone(), [sharpness_for(power), power])[1];
    let is_balanced = log_rates.iter().all(|&rate| rate == T::ZERO);
    let power = if fits_power && !is_balanced { bisect(POWER, 8, power_slope) } else { T::ONE };
    let sharpness = sharpness_for(power);
    for (record, &rate) in records.chunks_mut(record_len).zip(log_rates) {
        record[0] = power * rate / sharpness;
    }
    Classifier { model, sharpness }
}

/// Where the rising slope of a convex loss changes sign, by so many halvings of a range's ratio.
fn bisect<T: Real>(range: [f32; 2], halvings: usize, slope: impl Fn(T) -> T) -> T {
    let [mut low, mut high] = range.map(T::from_f32);
    for _ in 0..halvings {
        let middle = (low * high).root();
        *(if slope(middle) < T::ZERO { &mut low } else { &mut high }) = middle;
    }
    low
}

/// The slopes of the log loss by the two `multiples`, on rows of a class and each class's two kinds of evidence.
///
/// With no mistakes the best sharpness would be infinite. So each label is doubted by 1/(n + 2), which is
/// Laplace's chance of a first mistake after n successes.
fn loss_slopes<T: Real>(
    rows: impl ExactSizeIterator<Item = (usize, impl Iterator<Item = [T; 2]> + Clone)>,
    multiples: [T; 2],
) -> [T; 2] {
    let (doubt, mut slopes) = (T::ONE / T::from_count(rows.len() + 2), [T::ZERO; 2]);
    let logit = |[score, rate]: [T; 2]| multiples[0] * score + multiples[1] * rate;
    for (label, classes) in rows {
        let (top, rivals) =
            (largest(classes.clone().map(logit)).1, T::from_count(classes.clone().count() - 1));
        let total = classes.clone().fold(T::ZERO, |total, own| total + (logit(own) - top).exp());
        for (class, own) in classes.enumerate() {
            let wanted = if class == label { T::ONE - doubt } else { doubt / rivals };
            let excess = (logit(own) - top).exp() / total - wanted;
            slopes = [slopes[0] + excess * own[0], slopes[1] + excess * own[1]];
        }
    }
    slopes
}
