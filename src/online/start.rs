//! Starting from a fitted model: reading its data back out of it, and choosing among its points.

use bytemuck::try_cast_slice;

use super::Learner;
use super::algorithm::Algorithm;
use super::gate::Watch;
use super::state::{NOISE, Plan, SIGNAL, State};
use crate::gp::{Error, Model, Posterior, Summary, VarianceMethod, borrow_scratch};
use crate::kernel::ALL_KERNELS;
use crate::kernel::{Blur, Shape};
use crate::linalg::{Factor, copy, dot, largest};
use crate::num::{Real, Simd, Slices, head};

/// A pivot below so many roundings adds nothing to a basis.
const LEAST_PIVOT: f64 = 64.0;

/// Writes a candidate's features into the query, and returns its noise variance.
pub type Load<'f, T, const K: u32 = ALL_KERNELS> = dyn Fn(usize, &mut State<'_, T, K>) -> T + 'f;

/// A fitted model in any precision, seen as data.
pub struct Source<'a, S, const K: u32 = ALL_KERNELS>(pub Posterior<'a, S, K>);

impl<S: Real, const K: u32> Source<'_, S, K> {
    pub fn len(&self) -> usize {
        self.0.points.len
    }

    /// A [`Load`], which gives the usual noise.
    pub fn load<T: Real>(&self, index: usize, state: &mut State<'_, T, K>) -> T {
        self.0.points.copy(index, state.query);
        self.0.summary.noise.to_precision()
    }

    /// Writes a point's features and centred readings, and returns its own noise variance.
    ///
    /// A model does not keep its data, but y = (K + noise)·α. A compressed one has no data that
    /// would give it exactly, so its mean and variance at each point stand in for a reading.
    pub fn read<T: Real>(&self, index: usize, state: &mut State<'_, T, K>) -> Result<T, Error> {
        let Self(posterior @ Posterior { simd, program, points, summary, solver_data, .. }) = self;
        self.load(index, state);
        let signal = program.variance(points.strided(index));
        let method = posterior.method();
        let noise_of = |target: usize| match method {
            VarianceMethod::MeanOnly => Err(Error::MeanOnly),
            VarianceMethod::Iteration(_) => Ok(solver_data.item(index, S::ZERO)),
            VarianceMethod::Basis => borrow_scratch(posterior.scratch_len(), |scratch| {
                let (query, room) = scratch.cut(program.shape.features);
                points.copy(index, query);
                Ok(signal - posterior.factor().whiten(*simd, posterior.covariances(query, room)))
            }),
            VarianceMethod::Factor | VarianceMethod::FactorEach => {
                let (&reciprocal, row) =
                    posterior.factor_of(target).row_parts(index).ok_or(Error::MeanOnly)?;
                let found = dot(*simd, row, row) + S::ONE / (reciprocal * reciprocal) - signal;
                // The difference has lost digits, which the usual noise has not.
                let usual = summary.noise + summary.jitter;
                let rounding = S::from_f64(16.0) * S::EPSILON * (signal + usual);
                Ok(if (found - usual).abs() <= rounding { usual } else { found })
            }
        };
        borrow_scratch(program.shape.features, |query| {
            points.copy(index, query);
            let (mut noise, mut most) = (S::ZERO, S::ZERO);
            for (target, ((_, weights), [centred, _])) in
                posterior.targets().zip(&mut *state.readings).enumerate()
            {
                if target == 0 || matches!(method, VarianceMethod::FactorEach) {
                    noise = noise_of(target)?;
                }
                let own = if matches!(method, VarianceMethod::Basis) { S::ZERO } else { noise };
                *centred = (posterior.sum(query, weights) + own * weights.item(index, S::ZERO))
                    .to_precision();
                most = most.at_least(noise);
            }
            // A learner has one factor, so the noisiest target speaks for all.
            Ok(most.to_precision::<T>().at_most(T::MAX * T::from_f64(1e-6)))
        })
    }

    /// Writes the priors and the program.
    fn convert<T: Real>(&self, state: &mut State<'_, T, K>) {
        if let (true, Ok(code), Ok(priors)) = (
            S::PRECISION == T::PRECISION,
            try_cast_slice(self.0.program.code),
            try_cast_slice(self.0.records),
        ) {
            copy(code, state.code);
            return copy(priors, state.priors);
        }
        self.0.program.convert(state.code);
        self.0.priors().convert(state.priors);
    }
}

impl<T: Real, M: AsMut<[T]>, A: super::Method, const K: u32> Learner<T, M, A, K> {
    /// A learner of `len` points, whose `memory` has the parts of its `plan` from `start` on.
    #[inline(always)]
    pub(crate) fn new(
        (method, plan): (A, Plan),
        (shape, summary, simd): (Shape, Summary<T>, Simd),
        (memory, start): (M, usize),
        len: usize,
    ) -> Self {
        let model = Model { memory, layout: plan.layout(start, shape, len), summary, simd };
        Self { model, plan, method, watch: Watch::default(), len, revision: 0 }
    }

    /// Takes the kernel and priors from a model, has `fill` add the points, and checks the result.
    pub(super) fn start<S: Real>(
        method: A,
        model: &Model<S, impl AsRef<[S]>, K>,
        mut memory: M,
        fill: impl FnOnce(&mut State<'_, T, K>, &Source<'_, S, K>) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        if method.points() == 0 {
            return Err(Error::NoPoints);
        }
        if model.layout.shape.is_term {
            return Err(Error::Term);
        }
        let Summary { noise, standardized, is_log, .. } = model.summary;
        let noise = noise.to_precision();
        let summary = Summary { noise, standardized, is_log, ..Summary::default() };
        let (shape, plan) =
            (&model.layout.shape, Plan::like(&model.layout, method.points(), method.extra_len()));
        let start = plan.clear(memory.as_mut())?;
        let mut state = plan.cut(memory.as_mut().part_mut(start..), (model.simd, shape), 0);
        let source = Source(model.posterior());
        source.convert(&mut state);
        fill(&mut state, &source)?;
        state.check_start::<A>(noise)?;
        let len = state.len;
        Ok(Self::new((method, plan), (*shape, summary, model.simd), (memory, start), len))
    }
}

impl<T: Real, const K: u32> State<'_, T, K> {
    /// Adds points by pivoted Cholesky, until it is full or only rounding is left. `left` has a
    /// number for each candidate, which ends as −MAX for those that were chosen.
    ///
    /// A device has no room for a row of the factor for each candidate, which
    /// [`PivotedCholesky`](crate::linalg::PivotedCholesky) keeps, so this works each entry out afresh.
    pub fn choose(&mut self, load: &Load<'_, T, K>, left: &mut [T]) -> Result<(), Error> {
        let mut signal = T::ZERO;
        for (index, left) in left.iter_mut().enumerate() {
            load(index, self);
            *left = crate::gp::finite(self.evaluate()).map_err(|error| error.at(|_| index))?;
            signal = signal.at_least(*left);
        }
        while self.len < self.capacity {
            let (index, most) = largest(left.iter().copied());
            if most == -T::MAX {
                break;
            }
            let mut record = [T::ZERO; _];
            (record[NOISE], record[SIGNAL]) = (load(index, self), self.evaluate());
            let pivot = record[SIGNAL] - self.explain() + record[NOISE];
            if pivot <= T::from_f64(LEAST_PIVOT) * T::EPSILON * signal + T::MIN_POSITIVE {
                break;
            }
            self.append(&record);
            left[index] = -T::MAX;

            // The last entry of L⁻¹k is k's dot product with this.
            let last = head(self.distances, self.len);
            last.fill(T::ZERO);
            last[self.len - 1] = T::ONE;
            Factor { packed: self.packed, order: self.len }.solve_upper(self.simd, last);
            for (index, left) in left.iter_mut().enumerate().filter(|(_, left)| **left != -T::MAX) {
                load(index, self);
                self.evaluate();
                let entry = dot(self.simd, &self.distances[..self.len], self.row);
                *left -= entry * entry;
            }
        }
        Ok(())
    }

    /// Checks the promise at the start, as for a sample at the last query that agrees with it.
    fn check_start<A: Algorithm>(&mut self, usual_noise: T) -> Result<(), Error> {
        let mut sample = self.observe(usual_noise, Blur::default());
        self.readings.fill([T::ZERO; 2]);
        // The sample is not added, so its own pivot does not count.
        (sample.variance, sample.noise) = (T::ZERO, sample.noise + sample.largest_signal);
        let strain = A::strain(self, &sample);
        sample.blur = self.program().blur(core::iter::empty::<f32>(), self.points());
        self.check_accuracy(&sample, strain, usual_noise).map_err(|refusal| refusal.error(T::ZERO))
    }
}
