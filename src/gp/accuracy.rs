//! The accuracy promise: deciding whether an f32 model predicts as its f64 twin would.
//!
//! Three tests, each run only if the one before leaves doubt: a bound that costs O(n), an error
//! estimate at probe points, and, given a heap, the measured difference from an f64 fit.
//! `docs/accuracy.md` explains the terms.

use super::data::{PointList, Targets};
use super::posterior::Posterior;
use super::probes::probes;
use super::{Error, Solver};
use crate::kernel::{Blur, padded};
use crate::linalg::{norm, sum_of_sizes};
use crate::num::{Precision, Real};

/// How much too hopeful the estimate of the mean's rounding has been seen to be.
const MEAN_MARGIN: f64 = 4.2;

impl<T: Real> Targets<T> {
    /// The error that the promise allows where an observation has this variance.
    /// Targets that are all equal borrow the kernel's scale.
    pub fn tolerance(self, variance_obs: T, signal: T) -> T {
        let spread = if self.spread > T::ZERO { self.spread } else { signal.root() };
        (variance_obs.root() * T::from_f64(0.25)).at_least(spread * T::from_f64(1e-3))
    }
}

/// Refuses points that rounding moves by over a hundredth of a length scale.
pub fn check_blur<T: Real>(blur: Blur<T>) -> Result<(), Error> {
    if blur.any < T::from_f64(0.01) { Ok(()) } else { Err(Error::InputRange(T::PRECISION)) }
}

/// What a fit has learned about its own rounding.
#[derive(Clone, Copy)]
pub struct Risk<T> {
    pub blur: Blur<T>,
    /// The kernel's largest variance at a training point.
    pub signal: T,
    pub least_noise: T,
    pub targets: Targets<T>,
    /// yᵀα, which bounds the square of the mean's norm in the kernel's space.
    pub fit_energy: T,
    /// ‖y − (K + noise)·α‖, where the solver leaves one.
    pub residual: T,
}

/// An estimate that the promise may be broken.
pub struct Doubt<T> {
    pub error: Error,
    #[cfg_attr(not(feature = "alloc"), expect(dead_code))]
    risk: Risk<T>,
}

/// Sizes at one query, where k is its covariances and w = (K + noise)⁻¹k.
struct Query<T> {
    /// Σ |αᵢkᵢ|.
    terms: T,
    /// ‖w‖₂.
    leverage: T,
    prior: T,
    variance: T,
}

impl<T: Real> Risk<T> {
    pub fn assess(
        self,
        posterior: Posterior<'_, T>,
        points: impl PointList,
        query: &mut [T],
        work: &mut [T],
    ) -> Result<Option<Doubt<T>>, Error> {
        if T::PRECISION == Precision::F64 {
            return Ok(None);
        }
        if posterior.summary.jitter > T::ZERO {
            // That is a different model from f64's, by more than a first-order estimate can see.
            return Ok(Some(Doubt { error: Error::IllConditioned(T::PRECISION), risk: self }));
        }
        let weights_norm = norm(posterior.simd, posterior.weights);
        if self.is_plainly_safe(posterior, weights_norm) {
            return Ok(None);
        }
        for probe in probes(&points, posterior.program.shape.inputs, 64) {
            let overflow = |_| Error::InputRange(T::PRECISION);
            posterior.embed(&probe, query).map_err(overflow)?;
            let at = sizes_at(posterior, query, work)?;
            if let Err(error) = self.estimate(posterior, weights_norm, &at) {
                return Ok(Some(Doubt { error, risk: self }));
            }
        }
        Ok(None)
    }

    /// A bound for every query at once, from ‖w‖₂ ≤ sd/σ.
    fn is_plainly_safe(self, posterior: Posterior<'_, T>, weights_norm: T) -> bool {
        let rounding = self.rounding();
        let rho = T::from_count(posterior.points.len) * rounding + self.blur.cusped * self.signal;
        let at_worst = Query {
            terms: self.signal * sum_of_sizes(posterior.weights),
            leverage: T::ONE,
            prior: self.signal,
            variance: self.least_noise,
        };
        let [arithmetic, inputs, output] = self.mean_errors(weights_norm, &at_worst);
        rho < T::from_f64(0.1) * self.least_noise
            && arithmetic + inputs + output < T::from_f64(0.25) * self.least_noise.root()
    }

    /// The error in an entry of the matrix.
    fn rounding(self) -> T {
        T::EPSILON * self.signal + T::MIN_POSITIVE
    }

    /// The mean's error from the arithmetic, from rounding the inputs, and from rounding itself.
    fn mean_errors(self, weights_norm: T, at: &Query<T>) -> [T; 3] {
        let solve = self.rounding() * weights_norm * at.leverage;
        let arithmetic = T::from_f64(MEAN_MARGIN) * (T::EPSILON * at.terms + solve);
        let slope = (self.signal * self.fit_energy).root();
        let moved =
            slope * (T::ONE + at.leverage) + weights_norm * (self.signal * at.variance).root();
        let output = T::EPSILON * T::from_f64(0.5) * self.targets.largest;
        [arithmetic + self.residual * at.leverage, self.blur.any * moved, output]
    }

    /// The likely cause, if the mean or the sd at a query may be out of tolerance.
    fn estimate(
        self,
        posterior: Posterior<'_, T>,
        weights_norm: T,
        at: &Query<T>,
    ) -> Result<(), Error> {
        let [arithmetic, inputs, output] = self.mean_errors(weights_norm, at);
        let signal = self.signal.at_least(at.prior);
        let roundings = T::from_count(posterior.points.len).root()
            + T::from_f64(2.0) * at.leverage * at.leverage;
        let rounded = T::EPSILON * signal * roundings;
        let cusp = self.blur.cusped * signal;
        let sd_error =
            |error: T| error / at.variance.at_least(error).root().at_least(T::MIN_POSITIVE);
        let shifted = sd_error(cusp) + self.blur.any * signal.root() * (T::ONE + at.leverage);

        let least_variance = (at.variance - rounded).at_least(T::ZERO);
        let tolerance =
            self.targets.tolerance(least_variance + posterior.summary.noise, self.signal);
        if arithmetic + inputs + output <= tolerance && sd_error(rounded) + shifted <= tolerance {
            return Ok(());
        }
        let (arithmetic, inputs) =
            (arithmetic.at_least(sd_error(rounded)), inputs.at_least(shifted));
        Err(match () {
            () if output > arithmetic.at_least(inputs) => Error::TargetRange(T::PRECISION),
            () if inputs > T::from_f64(100.0) * arithmetic => Error::InputRange(T::PRECISION),
            () => Error::IllConditioned(T::PRECISION),
        })
    }
}

fn sizes_at<T: Real>(
    posterior: Posterior<'_, T>,
    query: &[T],
    work: &mut [T],
) -> Result<Query<T>, Error> {
    let (k, work) = work.split_at_mut(padded(posterior.points.len));
    let k = posterior.covariances(query, k);
    let terms = k.iter().zip(posterior.weights).fold(T::ZERO, |sum, (&k, &a)| sum + (k * a).abs());
    let prior = posterior.program.variance(query.iter().copied());
    let variance = (prior - posterior.explain(k, work)?.variance).at_least(T::ZERO);
    let w = match posterior.summary.solver {
        Solver::Cg(_) => &work[..k.len()],
        Solver::Cholesky => {
            posterior.factor().solve_upper(posterior.simd, k);
            k
        }
    };
    Ok(Query { terms, leverage: norm(posterior.simd, w), prior, variance })
}

#[cfg(feature = "alloc")]
impl<T: Real> Doubt<T> {
    /// Accepts the model if it is within half its tolerance of the `exact` one at every probe.
    pub fn settle<M: AsRef<[T]>, N: AsRef<[f64]>>(
        self,
        model: &super::Model<T, M>,
        exact: &super::Model<f64, N>,
        points: impl PointList,
    ) -> Result<(), Error> {
        let count = if model.solver() == Solver::Cholesky { 512 } else { 64 };
        let probes = probes(&points, model.inputs(), count);
        let ours = model.predictions(probes.clone()).map_err(|_| self.error)?;
        let agree = ours.iter().zip(exact.predictions(probes)?).all(|(ours, exact)| {
            let tolerance =
                self.risk.targets.tolerance(T::from_f64(exact.variance_obs()), self.risk.signal);
            let near =
                |ours: T, exact: f64| (ours.to_f64() - exact).abs() <= 0.5 * tolerance.to_f64();
            near(ours.mean, exact.mean) && near(ours.sd(), exact.sd())
        });
        if agree { Ok(()) } else { Err(self.error) }
    }
}
