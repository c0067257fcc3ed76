//! The fixed basis: a recursive posterior over the function's values at M points.
//!
//! With L the factor of their kernel matrix, a sample's features are φ = L⁻¹k, and their weights
//! are standard normal beforehand. The learner keeps R, the factor of those weights' precision
//! I + Σ φφᵀ/noise. What the basis misses at a sample adds to its noise (Snelson and Ghahramani, 2006).

use core::num::NonZero;

use super::accuracy::{Refusal, Strain};
use super::algorithm::Algorithm;
use super::sample::Sample;
use super::start::{Load, Source};
use super::state::{Plan, STRIKES, State, each_prior, each_target, widening};
use super::{Effect, Learner, Method};
use crate::gp::{Error, Model, PointList, borrow_scratch};
use crate::kernel::{Blur, Inputs, Program};
use crate::linalg::{Factor, add_outer_product, follow_addition, packed_len};
use crate::num::{Real, Simd, head, powi};

/// The readings' worth of certainty that a place may gather. From then on the mean there follows
/// the readings with that lag, where it would otherwise freeze.
const MAX_WEIGHT: f64 = 1024.0;
/// How far forgetting may wear down the prior's precision before it is topped up.
const RIPPLE: f32 = 0.25;
/// The most that one squared surprise counts for, beside the usual one.
const LARGEST_SQUARE: f64 = 16.0;
/// The fewest samples that surprises are averaged over.
const LEAST_WEIGHT: f64 = 32.0;

/// Learns from any amount of data, as seen through a fixed set of points.
///
/// ```
/// use picogp::online::Basis;
/// use picogp::{Gp, Kernel};
///
/// let kernel = Kernel::parse("rbf(l=20) + white(v=1e-2)")?;
/// let factory = Gp::new(&kernel).fit::<f32>([0, 25, 50], [0.3, 0.1, -0.2])?;
///
/// let memory = [0.0f32; Basis::capacity(8, 1, 1)];
/// let grid = [0, 10, 20, 30, 40, 50, 60, 70];
/// let mut learner = Basis::new(8).forget(0.99).start_at(&factory, grid, memory)?;
/// for _ in 0..100 {
///     learner.learn(25, 0.3)?;
/// }
/// assert!((learner.mean(25)? - 0.3).abs() < 0.01);
/// # Ok::<(), picogp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Basis {
    points: usize,
    keep: f32,
}

impl Basis {
    /// Of at most so many points, with no forgetting.
    pub const fn new(points: usize) -> Self {
        Self { points, keep: 1.0 }
    }

    /// Multiplies the weight of all earlier data by `factor` at each sample, so that it remembers
    /// about 1/(1 − factor) of them. Where data has faded, the prior returns.
    ///
    /// A basis that forgets also raises [`Prediction::noise`](crate::Prediction::noise) while its
    /// readings scatter more widely than it predicts, so that error bars stay honest under drift.
    pub const fn forget(self, factor: f32) -> Self {
        Self { keep: factor, ..self }
    }

    /// How many numbers [`start`](Self::start) needs at most, with `features` as in
    /// [`capacity`](crate::capacity).
    pub const fn capacity(points: usize, features: usize, targets: usize) -> usize {
        Plan::at_most(points, features, targets, packed_len(points)).memory_len()
    }

    /// Exactly how many it needs for this model.
    pub fn memory_len<S, N, const K: u32>(self, model: &Model<S, N, K>) -> usize {
        Plan::like(&model.layout, self.points, self.extra_len()).memory_len()
    }

    /// Starts from all the data of a model of either precision, in `memory`: an array, a slice or
    /// a `Vec`.
    ///
    /// The basis is chosen from the model's points by pivoted Cholesky, which needs a number of
    /// stack for each. It stops early if those chosen leave nothing but rounding.
    pub fn start<T: Real, M: AsMut<[T]>, S: Real, const K: u32>(
        self,
        model: &Model<S, impl AsRef<[S]>, K>,
        memory: M,
    ) -> Result<Learner<T, M, Self, K>, Error> {
        let source = Source(model.posterior());
        self.start_with(&model.borrowed(), memory, source.len(), &|index, state| {
            source.load(index, state);
            T::ZERO
        })
    }

    /// [`start`](Self::start), with the basis chosen from `points` of your own.
    pub fn start_at<T: Real, M: AsMut<[T]>, S: Real, const K: u32>(
        self,
        model: &Model<S, impl AsRef<[S]>, K>,
        points: impl Inputs,
        memory: M,
    ) -> Result<Learner<T, M, Self, K>, Error> {
        let points = points.into_iter();
        points.inputs()?;
        points.check_for(model.posterior().program)?;
        self.start_with(&model.borrowed(), memory, points.len(), &|index, state| {
            if let Some(point) = points.clone().nth(index) {
                Program::<T, K> { code: state.code, shape: state.shape }.embed(&point, state.query);
            }
            T::ZERO
        })
    }

    fn start_with<T: Real, M: AsMut<[T]>, S: Real, const K: u32>(
        self,
        model: &Model<S, &[S], K>,
        memory: M,
        candidates: usize,
        load: &Load<'_, T, K>,
    ) -> Result<Learner<T, M, Self, K>, Error> {
        if !self.is_valid() {
            return Err(Error::Forgetting);
        }
        Learner::start(self, model, memory, |state, source| {
            borrow_scratch(candidates, |left| state.choose(load, left))?;
            self.reset_precision(state);
            for index in 0..source.len() {
                let noise = source.read(index, state)?;
                let sample = state.observe(noise, Blur::default());
                add_information(state, &sample);
            }
            state.solve_weights(true);
            Ok(())
        })
    }

    pub(crate) fn is_valid(self) -> bool {
        self.keep > 0.0 && self.keep <= 1.0
    }

    /// The steps from one top-up of a weight's prior precision to the next, and the level that it
    /// is topped up to, from which it fades to 1.
    fn cycle<T: Real>(self, order: usize) -> (NonZero<usize>, T) {
        let period = ((RIPPLE / (1.0 - self.keep)) as usize).min(order);
        let period = NonZero::new(period).unwrap_or(NonZero::<usize>::MIN);
        (period, T::ONE / powi(T::from_f32(self.keep), period.get() - 1))
    }

    /// Makes R that of the prior, and returns its diagonal.
    fn reset_precision<T: Real, const K: u32>(self, state: &mut State<'_, T, K>) -> T {
        let diagonal = self.cycle::<T>(state.len).1.root();
        state.extra.fill(T::ZERO);
        diagonal_of(state.extra).for_each(|reciprocal| *reciprocal = T::ONE / diagonal);
        diagonal
    }

    /// Keeps the mean, but holds it only as firmly as the prior, so that it is soon corrected.
    fn loosen<T: Real, const K: u32>(self, state: &mut State<'_, T, K>) {
        let precision = Factor { packed: state.extra, order: state.len };
        each_target::<T, K>(state.solved, state.capacity)
            .map(|solved| head(solved, state.len))
            .for_each(|solved| precision.solve_upper(state.simd, solved));
        let diagonal = self.reset_precision(state);
        state.solved.iter_mut().for_each(|solved| *solved *= diagonal);
        state.records.iter_mut().for_each(|record| record[STRIKES] = T::ZERO);
    }

    /// Averages the squared surprises, with the same fading weights as the data.
    fn track_scatter<T: Real, const K: u32>(self, state: &mut State<'_, T, K>, sample: &Sample<T>) {
        let targets = each_prior::<T, K>(state.priors, state.readings.len()).zip(&*state.readings);
        for ((prior, &[_, residual]), scatter) in targets.zip(&mut *state.scatters) {
            let square = residual * residual / (prior.scale * sample.variance_obs());
            // A lasting change is not scatter, so one sample counts for only so much.
            let square = square.at_most(T::from_f64(LARGEST_SQUARE) * widening(scatter));
            let [weight, excess] = scatter;
            *weight = T::from_f32(self.keep) * *weight + T::ONE;
            *excess += (square - T::ONE - *excess) / weight.at_least(T::from_f64(LEAST_WEIGHT));
        }
    }

    /// Scales down all information. Giving the prior its share back at once would cost O(M³), so
    /// the weights take turns.
    fn fade<T: Real, const K: u32>(self, state: &mut State<'_, T, K>, step: u64) {
        let (order, keep) = (state.len, T::from_f32(self.keep));
        let (shrink, grow) = (keep.root(), T::ONE / keep);
        let packed = head(state.extra, packed_len(order));
        packed.iter_mut().chain(&mut *state.solved).for_each(|entry| *entry *= shrink);
        diagonal_of(packed).for_each(|reciprocal| *reciprocal *= grow);

        let (period, level) = self.cycle::<T>(order);
        for first in (step as usize % period..order).step_by(period.get()) {
            let x = [(level - keep).root()].into_iter().chain(core::iter::repeat(T::ZERO));
            add_outer_product(state.simd, (packed, order), (first, x), state.rotations);
            for solved in
                each_target::<T, K>(state.solved, state.capacity).map(|solved| head(solved, order))
            {
                follow_addition(
                    state.rotations,
                    solved.get_mut(first..).unwrap_or_default(),
                    T::ZERO,
                );
            }
        }
    }
}

fn diagonal_of<T>(packed: &mut [T]) -> impl Iterator<Item = &mut T> {
    let mut entries = packed.iter_mut();
    (0..).map_while(move |row| entries.nth(row))
}

impl<T: Real> Sample<T> {
    /// Its noise, and the variance that the basis misses.
    fn spread(&self) -> T {
        self.noise + (self.signal - self.explained).at_least(T::ZERO)
    }

    /// Its variance within the basis.
    fn uncertainty(&self) -> T {
        (self.variance_obs() - self.spread()).at_least(T::ZERO)
    }
}

fn add_information<T: Real, const K: u32>(state: &mut State<'_, T, K>, sample: &Sample<T>) {
    let weight = T::ONE / sample.spread().root();
    let x = state.row.iter().map(|&feature| feature * weight);
    add_outer_product(state.simd, (state.extra, state.len), (0, x), state.rotations);
    let solved =
        each_target::<T, K>(state.solved, state.capacity).map(|solved| head(solved, state.len));
    for (solved, &[centred, _]) in solved.zip(&*state.readings) {
        follow_addition(state.rotations, solved, centred * weight);
    }
}

/// Moves the mean as [`add_information`] would, and leaves the precision alone.
fn nudge<T: Real, const K: u32>(state: &mut State<'_, T, K>, sample: &Sample<T>) {
    let solved =
        each_target::<T, K>(state.solved, state.capacity).map(|solved| head(solved, state.len));
    for (solved, &[_, residual]) in solved.zip(&*state.readings) {
        let step = residual / sample.variance_obs();
        solved
            .iter_mut()
            .zip(&*state.distances)
            .for_each(|(solved, &entry)| *solved += step * entry);
    }
}

impl Method for Basis {}

impl Algorithm for Basis {
    const IS_EXACT: bool = false;

    fn to_words(self) -> [u64; 3] {
        [self.points as u64, self.keep.to_bits().into(), 0]
    }

    fn from_words([points, keep, reserved]: [u64; 3]) -> Option<Self> {
        let keep = f32::from_bits(keep.try_into().ok()?);
        Some(Self { points: points.try_into().ok()?, keep })
            .filter(|basis| basis.is_valid() && reserved == 0)
    }

    fn points(self) -> usize {
        self.points
    }

    fn extra_len(self) -> usize {
        packed_len(self.points)
    }

    fn extra_variance<T: Real>(simd: Simd, extra: &[T], solved: &mut [T]) -> T {
        Factor { packed: extra, order: solved.len() }.whiten(simd, solved)
    }

    /// Leaves R⁻¹φ in place of the distances.
    fn complete<T: Real, const K: u32>(state: &mut State<'_, T, K>, sample: &mut Sample<T>) {
        let solved = head(state.distances, state.len);
        solved.iter_mut().zip(&*state.row).for_each(|(to, &feature)| *to = feature);
        sample.variance += Self::extra_variance(state.simd, state.extra, solved);
    }

    fn strain<T: Real, const K: u32>(state: &State<'_, T, K>, sample: &Sample<T>) -> Strain<T> {
        let uncertainty = if sample.is_lasting { sample.explained } else { sample.uncertainty() };
        // The weights move by at most this, and L's smallest pivot magnifies it.
        let moved = uncertainty.root() / (uncertainty + sample.spread());
        let steepest = state.factor().reciprocal_diagonal().fold(T::ZERO, T::at_least);
        Strain { growth: moved * steepest, firmness: T::MAX.root() }
    }

    fn absorb<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        sample: &Sample<T>,
        step: u64,
    ) -> Option<Effect> {
        if sample.is_lasting {
            self.loosen(state);
        }
        let certainty = sample.spread().at_most(sample.explained);
        let is_sated =
            !sample.is_lasting && sample.uncertainty() * T::from_f64(MAX_WEIGHT) < certainty;
        if is_sated {
            nudge(state, sample);
        }
        if self.keep < 1.0 {
            self.fade(state, step);
            self.track_scatter(state, sample);
        }
        if !is_sated {
            add_information(state, sample);
        }
        state.solve_weights(true);
        Some(Effect::Absorbed)
    }

    fn restart<T: Real, const K: u32>(self, state: &mut State<'_, T, K>) {
        state.solved.fill(T::ZERO);
        self.loosen(state);
        state.solve_weights(true);
    }

    fn may_restart<T: Real, const K: u32>(state: &State<'_, T, K>, refusal: Refusal) -> bool {
        refusal != Refusal::Inputs && state.solved.iter().any(|&entry| entry != T::ZERO)
    }
}
