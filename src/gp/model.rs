//! A fitted model, as its users see it.

use core::fmt;

use super::posterior::Posterior;
use super::{Error, Layout, Prediction, Prior, Solver, Summary, VarianceMethod, next_part};
use crate::kernel::{ALL_KERNELS, Point, Points, Program, TARGETS};
use crate::linalg::dot;
use crate::num::{Real, SCRATCH_LIMIT, Simd, Slices, with_scratch};

/// A fitted Gaussian process, in precision `T` and memory `M`: an array, a slice, a `Vec`, or a
/// [model file](crate::file) in flash.
///
/// Prediction takes `&self`, so threads and interrupts can share a model. It takes its scratch
/// from the stack, in a frame that grows with the model to 1,024 numbers (4,096 with `std`). One
/// that needs more uses the heap if there is one, and otherwise [`predict_in`](Self::predict_in).
///
/// # Names
///
/// | | one target | every target | with your own scratch |
/// | --- | --- | --- | --- |
/// | one point | [`mean`](Self::mean), [`predict`](Self::predict) | [`mean_all`](Self::mean_all), [`predict_all`](Self::predict_all) | [`predict_in`](Self::predict_in) |
/// | many points, with `alloc` | `means`, `predictions` | the same calls | |
///
/// A model of several targets gives the model of one through [`target`](Self::target).
///
/// # Accuracy
///
/// Over the box around the training inputs, widened by a tenth, an `f32` model's mean and sd are
/// within a quarter of [`sd_obs`](Prediction::sd_obs) of the `f64` model's, or within 1e-3 of the
/// targets' sd, whichever is larger. A fit that cannot keep this promise is refused.
#[derive(Clone)]
pub struct Model<T, M, const K: u32 = ALL_KERNELS> {
    pub(crate) memory: M,
    pub(crate) layout: Layout,
    pub(crate) summary: Summary<T>,
    pub(crate) simd: Simd,
}

/// A model that owns an array of `LEN` numbers, and so can be stored or returned with no heap.
///
/// ```
/// use picogp::{Error, FixedModel, Gp, Kernel, capacity};
///
/// fn calibrate(raw: &[u16], volts: &[f32]) -> Result<FixedModel<f32, { capacity(16, 1) }>, Error> {
///     Gp::new(&Kernel::parse("4 * rbf(l=3000) + white(v=1e-3)")?).fit_fixed(raw, volts)
/// }
///
/// let model = calibrate(&[0, 2048, 4095], &[0.02, 1.64, 3.28])?;
/// assert!((model.mean(2048)? - 1.64).abs() < 0.01);
/// # Ok::<(), Error>(())
/// ```
pub type FixedModel<T, const LEN: usize, const K: u32 = ALL_KERNELS> = Model<T, [T; LEN], K>;

impl<T: Real, M, const K: u32> Model<T, M, K> {
    /// How many points it keeps: the rows that it was fitted to, less any merged repeats.
    pub fn points(&self) -> usize {
        self.layout.points
    }

    /// How many inputs a point has.
    pub fn inputs(&self) -> usize {
        self.layout.shape.inputs
    }

    /// How many targets it predicts.
    pub fn targets(&self) -> usize {
        if K & TARGETS == 0 { 1 } else { self.layout.outputs }
    }

    /// Whether its kernel sees [standardized](crate::Gp::standardize) inputs.
    pub fn is_standardized(&self) -> bool {
        self.summary.standardized
    }

    /// Whether it was fitted to the logarithms of positive targets. It still predicts in the
    /// targets' own units: the mean is then a median, and an sd is that times the logarithm's.
    /// [`Prediction::log_interval`] gives an interval, which is never below zero.
    pub fn is_log(&self) -> bool {
        self.summary.is_log
    }

    /// The variance that was added to the diagonal to make it positive definite; usually zero.
    ///
    /// It is a multiple of the kernel's average variance at the training points: from 1e-12 in
    /// `f64` or 2e-6 in `f32`, rising a hundredfold at a time to 2e-4 at most.
    pub fn jitter(&self) -> T {
        self.summary.jitter
    }

    /// The log marginal likelihood of all the targets; `None` from [`Solver::Cg`].
    pub fn log_likelihood(&self) -> Option<T> {
        self.summary.log_likelihood
    }

    /// How it finds a variance.
    pub fn variance_method(&self) -> VarianceMethod {
        self.summary.method
    }

    /// False for a model that is [mean-only](Self::mean_only).
    pub fn has_variance(&self) -> bool {
        self.summary.method != VarianceMethod::MeanOnly
    }

    /// The solver that would fit such a model again.
    pub fn solver(&self) -> Solver {
        match self.summary.method {
            VarianceMethod::Iteration(cg) => Solver::Cg(cg),
            _ => Solver::Cholesky,
        }
    }

    /// The same model, predicting with another instruction set.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The same model, as the type that links [every kernel](crate::ALL_KERNELS).
    pub fn with_all_kernels(self) -> Model<T, M> {
        Model { memory: self.memory, layout: self.layout, summary: self.summary, simd: self.simd }
    }

    pub(crate) fn with_memory<N>(self, memory: N) -> Model<T, N, K> {
        Model { memory, layout: self.layout, summary: self.summary, simd: self.simd }
    }
}

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// The mean at one point, in O(n).
    pub fn mean(&self, point: impl Point) -> Result<T, Error> {
        borrow_scratch(self.layout.shape.features, |query| {
            let posterior = self.posterior();
            posterior.embed(&point, query)?;
            let sum = posterior.sum(query, posterior.weights);
            posterior.finish_mean(posterior.only_prior()?, &point, sum)
        })
    }

    /// Writes the mean of each target at one point, for little more than the cost of one.
    /// After an error, `out` holds no answers.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=1e-6)")?;
    /// let model = Gp::new(&kernel).fit::<f64>([0, 1], [[1, 10], [2, 20]])?;
    /// let mut both = [0.0; 2];
    /// model.mean_all(1, &mut both)?;
    /// assert_eq!(both.map(f64::round), [2.0, 20.0]);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn mean_all(&self, point: impl Point, out: &mut [T]) -> Result<(), Error> {
        /// The points that are taken at a time, so that the stack does not grow with them.
        const BLOCK: usize = 64;
        Error::check_length("means", self.targets(), out.len())?;
        let posterior = self.posterior();
        borrow_scratch(BLOCK + self.layout.shape.features, |scratch| {
            let (room, query) = scratch.cut(BLOCK);
            posterior.embed(&point, query)?;
            out.fill(T::ZERO);
            for first in (0..self.points()).step_by(BLOCK) {
                let points = posterior.points.within(first..self.points().min(first + BLOCK));
                let covariances = Posterior { points, ..posterior }.covariances(query, room);
                for (sum, (_, weights)) in out.iter_mut().zip(posterior.targets()) {
                    *sum += dot(self.simd, covariances, weights.part(first..));
                }
            }
            for (mean, prior) in out.iter_mut().zip(posterior.priors().iter()) {
                *mean = posterior.finish_mean(prior, &point, *mean)?;
            }
            Ok(())
        })
    }

    /// The mean and variance at one point, in O(n²).
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=1)")?;
    /// let prediction = Gp::new(&kernel).fit::<f64>(&[0.0], &[3.0])?.predict(0.0)?;
    /// assert!((prediction.variance - 0.5).abs() < 1e-12);
    /// assert!((prediction.variance_obs() - 1.5).abs() < 1e-12);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn predict(&self, point: impl Point) -> Result<Prediction<T>, Error> {
        let posterior = self.posterior();
        posterior.only_prior()?;
        borrow_scratch(posterior.scratch_len(), |scratch| {
            let mut out = [Prediction::default()];
            posterior.predict(&point, scratch, &mut out).map(|()| out[0])
        })
    }

    /// Writes a prediction for each target, for little more than the cost of one.
    /// After an error, `out` holds no answers.
    ///
    /// ```
    /// use picogp::{Gp, Kernel, Prediction};
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=1e-6)")?;
    /// let model = Gp::new(&kernel).fit::<f64>([0, 1], [[1, 10], [2, 20]])?;
    /// let mut both = [Prediction::default(); 2];
    /// model.predict_all(1, &mut both)?;
    /// assert_eq!(both[1], model.target(1)?.predict(1)?);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn predict_all(&self, point: impl Point, out: &mut [Prediction<T>]) -> Result<(), Error> {
        borrow_scratch(self.scratch_len(), |scratch| self.predict_in(scratch, &point, out))
    }

    /// [`predict_all`](Self::predict_all), with [`scratch_len`](Self::scratch_len) numbers of your
    /// own in place of the stack.
    pub fn predict_in(
        &self,
        scratch: &mut [T],
        point: impl Point,
        out: &mut [Prediction<T>],
    ) -> Result<(), Error> {
        Error::check_length("predictions", self.targets(), out.len())?;
        Error::check_room(self.scratch_len(), scratch.len())?;
        self.posterior().predict(&point, scratch, out)
    }

    /// The numbers of scratch that [`predict_in`](Self::predict_in) needs.
    pub fn scratch_len(&self) -> usize {
        self.posterior().scratch_len()
    }

    /// Each target's noise variance, for a new observation. Where the noise varies, this is its
    /// usual size, and a [`Prediction`] has its size at a point.
    pub fn noises(&self) -> impl Iterator<Item = T> {
        let usual = |prior: Prior<'_, T>| prior.scale * self.summary.noise * prior.profile.usual();
        self.posterior().priors().iter().map(usual)
    }

    /// What the kernel is multiplied by for each target: 1, unless they have
    /// [scales of their own](crate::Gp::scale_each_target).
    pub fn scales(&self) -> impl Iterator<Item = T> {
        self.posterior().priors().iter().map(|prior| prior.scale)
    }

    /// The model of one target alone, which shares this one's memory.
    pub fn target(&self, index: usize) -> Result<Model<T, &[T], K>, Error> {
        let (count, mut model) = (self.targets(), self.borrowed());
        if index >= count {
            return Err(Error::Index { of: "target", count });
        }
        let has_own_factor = model.summary.method == VarianceMethod::FactorEach;
        let Layout { priors, weights, solver, .. } = &mut model.layout;
        for part in [priors, weights].into_iter().chain(has_own_factor.then_some(solver)) {
            let len = part.iter().len() / count;
            *part = next_part(&mut (part.start + index * len), len);
        }
        model.layout.outputs = 1;
        if has_own_factor {
            model.summary.method = VarianceMethod::Factor;
        }
        model.summary.log_likelihood = self.log_likelihood().filter(|_| count == 1);
        Ok(model)
    }

    /// How many [terms](crate::Kernel::terms) its kernel is the sum of; at least 1, which may be zero.
    pub fn terms(&self) -> usize {
        self.posterior().program.terms()
    }

    /// The posterior of one term's part of the function, with no prior mean and no noise.
    /// A model that iterates for its variances has no terms apart.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("100 * linear(b=100) + cosine(p=4) + white(v=1e-6)")?;
    /// let model = Gp::new(&kernel).fit::<f64>(0..6, [1, 3, 5, 9, 13, 15])?;
    /// let (trend, cycle) = (model.term(0)?, model.term(1)?);
    /// assert!((trend.mean(1)? - trend.mean(0)? - 3.0).abs() < 1e-3);
    /// assert!((cycle.mean(2)? + 1.0).abs() < 1e-3);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn term(&self, index: usize) -> Result<Model<T, &[T], K>, Error> {
        if self.solver() != Solver::Cholesky {
            return Err(Error::NeedsFactor);
        }
        let found = self.posterior().program.term(index);
        let (code, shape) =
            found.ok_or_else(|| Error::Index { of: "term", count: self.terms() })?;
        let (mut model, start) = (self.latent(), self.layout.program.start);
        (model.layout.program, model.layout.shape) =
            ((start + code.start..start + code.end).into(), shape);
        (model.summary.noise, model.summary.log_likelihood) = (T::ZERO, None);
        Ok(model)
    }

    /// A model with the same means and without the factor, which is most of a model's size. Asking
    /// it for a variance is [`Error::MeanOnly`].
    pub fn mean_only(&self) -> Model<T, &[T], K> {
        let mut model = self.borrowed();
        (model.layout.solver, model.summary.method) =
            (Default::default(), VarianceMethod::MeanOnly);
        model
    }

    /// The model of the function that was fitted, which for one [of logarithms](Self::is_log)
    /// predicts those.
    pub fn latent(&self) -> Model<T, &[T], K> {
        let mut model = self.borrowed();
        model.summary.is_log = false;
        model
    }

    pub(crate) fn borrowed(&self) -> Model<T, &[T], K> {
        let Self { memory, layout, summary, simd } = self;
        Model { memory: memory.as_ref(), layout: *layout, summary: *summary, simd: *simd }
    }

    #[cfg_attr(not(small), inline(always))]
    pub(crate) fn posterior(&self) -> Posterior<'_, T, K> {
        let (layout, memory) = (&self.layout, self.memory.as_ref());
        Posterior {
            simd: self.simd,
            summary: &self.summary,
            program: Program { code: memory.part(layout.program), shape: &layout.shape },
            points: Points::new(memory.part(layout.features), layout.shape.features, layout.points),
            outputs: layout.outputs,
            records: memory.part(layout.priors),
            weights: memory.part(layout.weights),
            // With no way to fail, it costs a mean nothing.
            solver_data: memory.get(layout.solver).unwrap_or_default(),
        }
    }
}

#[inline(always)]
pub fn borrow_scratch<T: Real, R>(
    needed: usize,
    mut job: impl FnMut(&mut [T]) -> Result<R, Error>,
) -> Result<R, Error> {
    let mut result = Err(Error::Memory { needed, available: SCRATCH_LIMIT });
    if needed <= SCRATCH_LIMIT {
        with_scratch(needed, |scratch| result = job(scratch));
    }
    result
}

impl<T: Real, M, const K: u32> fmt::Debug for Model<T, M, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut model = f.debug_struct("Model");
        model.field("points", &self.points()).field("inputs", &self.inputs());
        model.field("summary", &self.summary).finish_non_exhaustive()
    }
}
