//! A fitted model, as its users see it.

use core::fmt;

use super::data::PointList;
use super::posterior::Posterior;
use super::{Error, Layout, Solver};
use crate::kernel::{Inputs, Point, Points, Program};
use crate::num::{Real, SCRATCH_LIMIT, Simd, with_scratch};

/// A fitted Gaussian process, in precision `T` and memory `M`: an array, a slice, a `Vec`, or a
/// [model file](crate::file) in flash.
///
/// Prediction takes `&self`, so threads and interrupts can share a model. It takes its scratch
/// from the stack, in a frame of at most 1,024 numbers that grows with the model; a model that
/// needs more uses the heap if there is one, and otherwise [`predict_in`](Self::predict_in).
///
/// # Accuracy
///
/// Over the box around the training inputs, widened by a tenth, an `f32` model's mean and sd are
/// within a quarter of [`sd_obs`](Prediction::sd_obs) of the `f64` model's, or within 1e-3 of the
/// targets' sd, whichever is larger. A fit that cannot keep this promise is refused.
#[derive(Clone)]
pub struct Model<T, M> {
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
pub type FixedModel<T, const LEN: usize> = Model<T, [T; LEN]>;

/// What a model knows apart from its arrays.
#[derive(Clone, Copy, Debug)]
pub struct Summary<T> {
    pub solver: Solver,
    pub prior_mean: T,
    pub noise: T,
    pub jitter: T,
    pub log_likelihood: Option<T>,
}

/// The posterior at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prediction<T> {
    /// The expected value.
    pub mean: T,
    /// The variance of the function itself. It is never negative.
    pub variance: T,
    /// The variance that noise adds to a new observation.
    pub noise: T,
}

impl<T: Real> Prediction<T> {
    /// The standard deviation of the function itself.
    pub fn sd(self) -> T {
        self.variance.root()
    }

    /// The variance of a new observation.
    pub fn variance_obs(self) -> T {
        self.variance + self.noise
    }

    /// The standard deviation of a new observation.
    pub fn sd_obs(self) -> T {
        self.variance_obs().root()
    }
}

impl<T: Real, M> Model<T, M> {
    /// How many points it was fitted to.
    pub fn points(&self) -> usize {
        self.layout.points
    }

    /// How many inputs a point has.
    pub fn inputs(&self) -> usize {
        self.layout.shape.inputs
    }

    /// What it predicts far from any data.
    pub fn prior_mean(&self) -> T {
        self.summary.prior_mean
    }

    /// The noise variance of a new observation.
    pub fn noise(&self) -> T {
        self.summary.noise
    }

    /// The variance that was added to the diagonal to make it positive definite; usually zero.
    ///
    /// It is a multiple of the kernel's average variance at the training points: from 1e-12 in
    /// `f64` or 2e-6 in `f32`, rising a hundredfold at a time to 2e-4 at most.
    pub fn jitter(&self) -> T {
        self.summary.jitter
    }

    /// The log marginal likelihood of the targets; `None` from [`Solver::Cg`].
    pub fn log_likelihood(&self) -> Option<T> {
        self.summary.log_likelihood
    }

    /// The solver that fitted it, which also gives its variances.
    pub fn solver(&self) -> Solver {
        self.summary.solver
    }

    /// The same model, predicting with another instruction set.
    #[must_use]
    pub fn with_simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    pub(super) fn with_memory<N>(self, memory: N) -> Model<T, N> {
        Model { memory, layout: self.layout, summary: self.summary, simd: self.simd }
    }
}

impl<T: Real, M: AsRef<[T]>> Model<T, M> {
    /// The mean at one point, in O(n).
    pub fn mean(&self, point: impl Point) -> Result<T, Error> {
        borrow_scratch(self.layout.shape.features, |query| {
            let posterior = self.posterior();
            posterior.embed(&point, query)?;
            posterior.mean(query)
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
        borrow_scratch(self.scratch_len(), |scratch| self.predict_in(scratch, &point))
    }

    /// [`predict`](Self::predict), with [`scratch_len`](Self::scratch_len) numbers of your own in
    /// place of the stack.
    pub fn predict_in(&self, scratch: &mut [T], point: impl Point) -> Result<Prediction<T>, Error> {
        let posterior = self.posterior();
        let (len, features) = (posterior.scratch_len(), self.layout.shape.features);
        Error::check_room(len, scratch.len())?;
        let (work, query) = scratch[..len].split_at_mut(len - features);
        posterior.embed(&point, query)?;
        posterior.predict(0, query, work)
    }

    /// The numbers of scratch that [`predict_in`](Self::predict_in) needs.
    pub fn scratch_len(&self) -> usize {
        self.posterior().scratch_len()
    }

    /// Writes the joint covariance of the function at m points into `out`, an m × m matrix.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=0.1)")?;
    /// let model = Gp::new(&kernel).fit::<f64>(&[0.0], &[1.0])?;
    /// let mut covariance = [0.0; 4];
    /// model.covariance(&[-1.0, 1.0], &mut covariance)?;
    /// assert!(covariance[1] < 0.0, "opposite sides of a known point move in opposite ways");
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn covariance(&self, points: impl Inputs, out: &mut [T]) -> Result<(), Error> {
        let points = points.into_iter();
        Error::check_length("entries", points.len().saturating_pow(2), out.len())?;
        let len = self.covariance_scratch_len(points.len());
        borrow_scratch(len, |scratch| self.covariance_in(scratch, points.clone(), out))
    }

    /// [`covariance`](Self::covariance), with scratch of your own.
    pub fn covariance_in(
        &self,
        scratch: &mut [T],
        points: impl Inputs,
        out: &mut [T],
    ) -> Result<(), Error> {
        let points = points.into_iter();
        Error::check_length("entries", points.len().saturating_pow(2), out.len())?;
        Error::check_room(self.covariance_scratch_len(points.len()), scratch.len())?;
        points.check(self.inputs())?;
        self.posterior().covariance(points, out, scratch)
    }

    /// The numbers of scratch that [`covariance_in`](Self::covariance_in) needs for this many points.
    pub fn covariance_scratch_len(&self, points: usize) -> usize {
        self.posterior().covariance_scratch_len(points)
    }

    pub(crate) fn borrowed(&self) -> Model<T, &[T]> {
        let Self { memory, layout, summary, simd } = self;
        Model { memory: memory.as_ref(), layout: layout.clone(), summary: *summary, simd: *simd }
    }

    #[inline(always)]
    pub(super) fn posterior(&self) -> Posterior<'_, T> {
        let Layout { points, shape, features, weights, solver, program } = self.layout.clone();
        let memory = self.memory.as_ref();
        Posterior {
            simd: self.simd,
            summary: &self.summary,
            program: Program { code: &memory[program], shape },
            points: Points::new(&memory[features], shape.features, points),
            weights: &memory[weights],
            solver_data: &memory[solver],
        }
    }
}

#[inline(always)]
fn borrow_scratch<T: Real, R>(
    needed: usize,
    job: impl FnMut(&mut [T]) -> Result<R, Error>,
) -> Result<R, Error> {
    Error::check_room(needed, SCRATCH_LIMIT)?;
    with_scratch(needed, job)
}

impl<T: Real, M> fmt::Debug for Model<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut model = f.debug_struct("Model");
        model.field("points", &self.points()).field("inputs", &self.inputs());
        model.field("summary", &self.summary).finish_non_exhaustive()
    }
}
