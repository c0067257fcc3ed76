//! Gradients of a prediction by its inputs.

use super::model::borrow_scratch;
use super::posterior::{Posterior, finite};
use super::{Error, Model, Prediction};
use crate::kernel::{Column, Line, Point, Shape, TILE, padded};
use crate::num::{Real, take, total};

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// The mean at one point. Its derivative by each input goes into `gradient`, in O(n).
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("poly(degree=2) + white(v=1e-8)")?;
    /// let parabola = Gp::new(&kernel).fit::<f64>([0, 1, 2, 3], [0, 1, 4, 9])?;
    /// let mut slope = [0.0];
    /// parabola.mean_gradient(5, &mut slope)?;
    /// assert!((slope[0] - 10.0).abs() < 1e-4);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn mean_gradient(&self, point: impl Point, gradient: &mut [T]) -> Result<T, Error> {
        let len = self.posterior().gradient_scratch_len(false);
        borrow_scratch(len, |scratch| self.mean_gradient_in(scratch, &point, gradient))
    }

    /// [`mean_gradient`](Self::mean_gradient), with scratch of your own.
    pub fn mean_gradient_in(
        &self,
        scratch: &mut [T],
        point: impl Point,
        gradient: &mut [T],
    ) -> Result<T, Error> {
        Error::check_room(self.posterior().gradient_scratch_len(false), scratch.len())?;
        Ok(self.posterior().differentiate(&point, scratch, gradient, None)?.mean)
    }

    /// The prediction at one point, with the derivatives of its mean and of its variance by each input.
    pub fn predict_gradients(
        &self,
        point: impl Point,
        of_mean: &mut [T],
        of_variance: &mut [T],
    ) -> Result<Prediction<T>, Error> {
        borrow_scratch(self.gradients_scratch_len(), |scratch| {
            self.predict_gradients_in(scratch, &point, of_mean, of_variance)
        })
    }

    /// [`predict_gradients`](Self::predict_gradients), with scratch of your own.
    pub fn predict_gradients_in(
        &self,
        scratch: &mut [T],
        point: impl Point,
        of_mean: &mut [T],
        of_variance: &mut [T],
    ) -> Result<Prediction<T>, Error> {
        Error::check_room(self.gradients_scratch_len(), scratch.len())?;
        self.posterior().differentiate(&point, scratch, of_mean, Some(of_variance))
    }

    /// The numbers of scratch that are enough for either kind of gradient.
    pub fn gradients_scratch_len(&self) -> usize {
        self.posterior().gradient_scratch_len(true)
    }
}

impl<T: Real, const K: u32> Posterior<'_, T, K> {
    fn gradient_scratch_len(self, with_variance: bool) -> usize {
        let (shape, points) = (self.program.shape, self.points.len);
        let variance = if with_variance { self.scratch_len() + TILE * shape.features } else { 0 };
        let weights = Shape::gradient_weights_len(points);
        total(&[
            shape.features,
            2 * shape.inputs,
            weights,
            shape.gradient_scratch_len(points),
            variance,
        ])
    }

    /// With no room for the variance's gradient, leaves the variance at zero too.
    fn differentiate(
        self,
        point: &impl Point,
        mut scratch: &mut [T],
        of_mean: &mut [T],
        of_variance: Option<&mut [T]>,
    ) -> Result<Prediction<T>, Error> {
        let Self { simd, program, points, .. } = self;
        let (shape, prior) = (program.shape, self.only_prior()?);
        for gradient in [Some(&*of_mean), of_variance.as_deref()].into_iter().flatten() {
            Error::check_length("derivatives", shape.inputs, gradient.len())?;
        }
        let lens = [
            shape.features,
            2 * shape.inputs,
            Shape::gradient_weights_len(points.len),
            shape.gradient_scratch_len(points.len),
        ];
        let [query, gradients, weights, inner] = lens.map(|len| take(&mut scratch, len));
        self.embed(point, query)?;
        let line = Line { points, query };
        gradients.fill(T::ZERO);
        let (mean_gradient, variance_gradient) = gradients.split_at_mut(shape.inputs);

        weights.fill(T::ZERO);
        weights[..self.weights.len()].copy_from_slice(self.weights);
        program.add_gradient(simd, (line, point), weights, inner, mean_gradient);
        for column in prior.trend.iter().map(Column::decode).filter(|_| !shape.is_term) {
            mean_gradient[column.input] += column.scale;
        }

        // The variance is k(z, z) − kᵀw, whose gradient is 2·∂k(x, z)/∂z at x = z, less 2·wᵀ∂k.
        let mut variance = T::ZERO;
        if of_variance.is_some() {
            let k = self.covariances(query, &mut weights[..padded(points.len)]);
            variance = finite(program.variance(query[..].into()))? - self.solve(k, scratch)?;
            k.iter_mut().for_each(|weight| *weight *= T::from_f64(-2.0) * prior.scale);
            weights[points.len..].fill(T::ZERO);
            program.add_gradient(simd, (line, point), weights, inner, variance_gradient);
            if !program.is_stationary() {
                let (tile, one) = scratch.split_at_mut(TILE * shape.features);
                let itself = program.embed_all(core::iter::once(point), tile, one);
                weights.fill(T::ZERO);
                weights[0] = T::from_f64(2.0) * prior.scale;
                program.add_gradient(
                    simd,
                    (Line { points: itself, query }, point),
                    weights,
                    inner,
                    variance_gradient,
                );
            }
        }

        let prediction = self.finish(prior, point, self.sum(query, self.weights), variance)?;
        if self.is_log() {
            let Prediction { mean, variance, .. } = prediction;
            for (of_mean, of_variance) in mean_gradient.iter_mut().zip(&mut *variance_gradient) {
                *of_variance = mean * mean * *of_variance + (variance + variance) * *of_mean;
                *of_mean *= mean;
            }
        }
        mean_gradient
            .iter()
            .chain(&*variance_gradient)
            .try_for_each(|&slope| finite(slope).map(drop))?;
        of_mean.copy_from_slice(mean_gradient);
        if let Some(of_variance) = of_variance {
            of_variance.copy_from_slice(variance_gradient);
        }
        Ok(prediction)
    }
}
