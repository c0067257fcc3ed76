//! What to fit, and how.

use super::{Error, Noise, Noises, Tuning, VarianceMethod};
use crate::kernel::{ALL_KERNELS, MAX_INPUTS};
use crate::linalg::Cg;
use crate::num::{Real, Simd};
use crate::syntax::{Compiled, Expr, Kernel, compile};

/// A Gaussian process before it has seen data: a kernel, noise, a prior mean and a solver.
///
/// ```
/// use picogp::{Gp, Kernel, Mean};
///
/// let kernel = Kernel::parse("rbf(l=1)")?;
/// let gp = Gp::new(&kernel).noise(0.01).mean(Mean::Zero);
/// let model = gp.fit::<f64>(&[1.0, 3.0], &[0.5, 2.0])?;
/// assert!((model.mean(2.0)? - 1.3239150766).abs() < 1e-9);
/// # Ok::<(), picogp::Error>(())
/// ```
#[derive(Clone, Copy)]
#[must_use]
pub struct Gp<'a, const K: u32 = ALL_KERNELS> {
    pub(crate) kernel: Expr<'a>,
    pub(crate) noise: Option<Noise<'a>>,
    pub(crate) mean: Mean,
    pub(crate) solver: Solver,
    pub(crate) jitter: bool,
    pub(crate) standardize: bool,
    pub(crate) merge_repeats: bool,
    pub(crate) own_scales: bool,
    pub(crate) tuning: Tuning<'a>,
    pub(crate) simd: Simd,
}

impl<'a, const K: u32> Gp<'a, K> {
    /// With no noise but the kernel's `white` terms, the targets' average as the prior mean, and
    /// the Cholesky solver.
    pub fn new<const NODES: usize>(kernel: &'a Kernel<NODES, K>) -> Self {
        Self {
            kernel: kernel.root(),
            noise: None,
            mean: Mean::Average,
            solver: Solver::Cholesky,
            jitter: true,
            standardize: false,
            merge_repeats: false,
            own_scales: false,
            tuning: Tuning::default(),
            simd: Simd::best(),
        }
    }

    /// Sets the noise *variance*, one number or a slice with one for each point. It adds to the
    /// kernel's `white` terms. A new observation is taken to have the average.
    pub fn noise(self, variance: impl Into<Noise<'a>>) -> Self {
        Self { noise: Some(variance.into()), ..self }
    }

    /// Sets what is predicted far from any data.
    pub fn mean(self, mean: Mean) -> Self {
        Self { mean, ..self }
    }

    /// Sets the solver.
    pub fn solver(self, solver: Solver) -> Self {
        Self { solver, ..self }
    }

    /// Refuses a singular matrix, where by default its diagonal gets a little
    /// [jitter](crate::Model::jitter).
    pub fn without_jitter(self) -> Self {
        Self { jitter: false, ..self }
    }

    /// Shifts and scales each input to a mean of 0 and a variance of 1 before the kernel sees it.
    /// The model keeps the scaling, so it still takes inputs in their own units.
    pub fn standardize(self) -> Self {
        Self { standardize: true, ..self }
    }

    /// Merges rows with equal inputs into one point with less noise. That gives the same posterior
    /// and likelihood from a smaller matrix. Rows are left apart if any has no noise.
    ///
    /// A fit then needs the memory for just the distinct points, and three numbers for each row.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=0.1)")?;
    /// let model = Gp::new(&kernel).merge_repeats().fit::<f64>([0, 1, 0, 0], [3, 5, 2, 4])?;
    /// assert_eq!(model.points(), 2);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn merge_repeats(self) -> Self {
        Self { merge_repeats: true, ..self }
    }

    /// Gives each target after the first the multiple of the kernel and the noise that suits it
    /// best, so that targets may be in different units. By default all share the kernel as it is.
    pub fn scale_each_target(self) -> Self {
        Self { own_scales: true, ..self }
    }

    /// Sets the instruction set, for fitting and for the model. The default is the fastest.
    pub fn simd(self, simd: Simd) -> Self {
        Self { simd, ..self }
    }

    /// The same settings, as the type that links [every kernel](crate::ALL_KERNELS).
    pub fn with_all_kernels(self) -> Gp<'a> {
        let Self { kernel, noise, mean, solver, jitter, standardize, simd, .. } = self;
        let Self { merge_repeats, own_scales, tuning, .. } = self;
        Gp {
            kernel,
            noise,
            mean,
            solver,
            jitter,
            standardize,
            merge_repeats,
            own_scales,
            tuning,
            simd,
        }
    }

    /// Checks the settings for this many inputs, and compiles the kernel only to learn its size.
    pub(crate) fn check<T: Real>(self, inputs: usize) -> Result<Compiled, Error> {
        if !(1..=MAX_INPUTS).contains(&inputs) {
            return Err(Error::InputCount(inputs));
        }
        if matches!(self.solver, Solver::Cg(cg) if !cg.is_valid()) {
            return Err(Error::CgTolerance);
        }
        self.mean.check::<T>()?;
        Ok(compile::<T, K>(self.kernel, inputs, &(), &mut [])?)
    }

    /// The noise variances of so many rows, checked.
    pub(crate) fn noises<T: Real>(self, rows: usize) -> Result<Noises<'a, T>, Error> {
        Noises::new(self.kernel.noise().unwrap_or(T::ZERO), self.noise, self.tuning, rows)
    }

    pub(super) fn merges<T: Real>(self, noises: Noises<'_, T>) -> bool {
        self.merge_repeats && noises.least > T::ZERO
    }
}

impl<'a, const NODES: usize, const K: u32> From<&'a Kernel<NODES, K>> for Gp<'a> {
    fn from(kernel: &'a Kernel<NODES, K>) -> Self {
        Gp::new(kernel).with_all_kernels()
    }
}

/// The prior mean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Mean {
    /// Zero.
    Zero,
    /// The targets' average.
    Average,
    /// The least-squares plane through the targets.
    Linear,
    /// A value of your own.
    Constant(f64),
}

/// How the linear system is solved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Solver {
    /// A packed Cholesky factor: n²/2 numbers, and n²/2 multiplications for each variance.
    #[default]
    Cholesky,
    /// Matrix-free conjugate gradients: O(n) numbers, but a whole solve for each variance, and no
    /// likelihood. With a heap, `Gp::fit_large` gives such a model far sooner.
    Cg(Cg),
}

impl Solver {
    /// How a model from this solver finds its variances.
    pub(crate) const fn method(self) -> VarianceMethod {
        match self {
            Self::Cholesky => VarianceMethod::Factor,
            Self::Cg(cg) => VarianceMethod::Iteration(cg),
        }
    }
}
