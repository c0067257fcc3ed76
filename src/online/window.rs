//! The exact window: the posterior of the points that it holds, oldest first.

use super::accuracy::{Refusal, Strain};
use super::algorithm::Algorithm;
use super::sample::Sample;
use super::start::Source;
use super::state::{NOISE, PINNED, Plan, Record, State, each_target};
use super::{Effect, Eviction, Learner, Method};
use crate::gp::{Error, Model, borrow_scratch};
use crate::kernel::Blur;
use crate::linalg::{Factor, delete_row, dot, follow_deletion};
use crate::num::{Real, Simd, head, shift_in};

/// At its cap, a merged point yields only this share as much to its neighbours' pull.
const YIELD: f64 = 1.0 / 16.0;

/// Learns exactly from the last so many points.
///
/// A repeated input merges into the point that is there, which then counts as the newest.
///
/// ```
/// use picogp::online::Window;
/// use picogp::{Gp, Kernel};
///
/// let kernel = Kernel::parse("rbf(l=20) + white(v=1e-3)")?;
/// let factory = Gp::new(&kernel).fit::<f32>([0, 25, 50], [0.3, 0.1, -0.2])?;
///
/// let mut learner = Window::new(16).start(&factory, [0.0f32; Window::capacity(16, 1, 1)])?;
/// learner.pin(0)?;
/// learner.learn(70, -0.1)?;
/// assert!((learner.mean(70)? + 0.1).abs() < 0.01);
/// # Ok::<(), picogp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Window {
    points: usize,
    eviction: Eviction,
    max_weight: u16,
}

/// A point in a [`Window`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Held<T> {
    /// Its noise variance, which merging lowers.
    pub noise: T,
    /// Whether it is safe from eviction and merging.
    pub is_pinned: bool,
}

impl Window {
    /// With room for so many points.
    pub const fn new(points: usize) -> Self {
        Self { points, eviction: Eviction::Balanced, max_weight: 32 }
    }

    /// Sets which point makes room when it is full.
    pub const fn evict(self, eviction: Eviction) -> Self {
        Self { eviction, ..self }
    }

    /// Sets how many readings a merged point may count as, by default 32. From then on it follows
    /// the readings with about that lag, so that drift still shows.
    pub const fn max_weight(self, readings: u16) -> Self {
        Self { max_weight: readings, ..self }
    }

    /// How many numbers [`start`](Self::start) needs at most, with `features` as in
    /// [`capacity`](crate::capacity).
    pub const fn capacity(points: usize, features: usize, targets: usize) -> usize {
        Plan::at_most(points, features, targets, 0).memory_len()
    }

    /// Exactly how many it needs for this model.
    pub fn memory_len<S, N, const K: u32>(self, model: &Model<S, N, K>) -> usize {
        Plan::like(&model.layout, self.points, 0).memory_len()
    }

    /// Starts from a model of either precision, in `memory`: an array, a slice or a `Vec`.
    ///
    /// It holds the model's points in their order. Of too many, it takes the most informative,
    /// and needs a number of stack for each.
    pub fn start<T: Real, M: AsMut<[T]>, S: Real, const K: u32>(
        self,
        model: &Model<S, impl AsRef<[S]>, K>,
        memory: M,
    ) -> Result<Learner<T, M, Self, K>, Error> {
        let is_crowded = model.points() > self.points;
        Learner::start(self, model, memory, |state, source| {
            if !is_crowded {
                return self.fill(state, source, &[]);
            }
            borrow_scratch(source.len(), |left| {
                state.choose(&|index, state| source.load(index, state), left)?;
                state.tiles.rows.as_flattened_mut().fill(T::ZERO);
                state.len = 0;
                self.fill(state, source, left)
            })
        })
    }

    /// Takes the model's points that [`State::choose`] has not `left`; all, if that is empty.
    fn fill<T: Real, S: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        source: &Source<'_, S, K>,
        left: &[T],
    ) -> Result<(), Error> {
        for index in
            (0..source.len()).filter(|&index| left.get(index).is_none_or(|&left| left == -T::MAX))
        {
            let noise = source.read(index, state)?;
            let sample = state.observe(noise, Blur::default());
            let record = self.eviction.enrol(state, &sample);
            self.push(state, &record);
        }
        state.solve_weights(false);
        Ok(())
    }

    /// Appends the query and its readings.
    fn push<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        record: &Record<T>,
    ) -> Option<()> {
        let (last, reciprocal) = (state.len, state.append(record)?);
        let solved = each_target::<T, K>(state.solved, state.capacity);
        for (solved, &[centred, _]) in solved.zip(&*state.readings) {
            let (old, new) = solved.split_at_mut_checked(last)?;
            *new.first_mut()? = (centred - dot(state.simd, old, state.row)) * reciprocal;
        }
        self.eviction.track(state, last, T::ONE);
        Some(())
    }

    /// Takes a point out of everything but the weights, and out of the query's L⁻¹k.
    fn take_out<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        index: usize,
    ) -> Option<()> {
        self.eviction.track(state, index, -T::ONE);
        let len = state.len;
        delete_row(state.simd, (state.packed, len), index, state.rotations)?;
        for solved in each_target::<T, K>(state.solved, state.capacity) {
            follow_deletion(state.rotations, solved.get_mut(index..len)?);
        }
        follow_deletion(state.rotations, state.row.get_mut(index..len)?);
        shift_in(state.records.get_mut(index..len)?, [T::ZERO; _]);
        state.tiles.remove(index, len);
        state.len -= 1;
        Some(())
    }

    /// Makes the query and readings those of the point `index` after it has taken in the sample.
    fn merge<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        sample: &Sample<T>,
        index: usize,
    ) -> Option<Record<T>> {
        let mut record = *state.records.get(index)?;
        let held = record[NOISE];
        // The precision sets a second cap, at twice the least noise that it can hold.
        let safe = T::from_f64(32.0) * sample.rounding() * T::from_count(state.capacity).root();
        let least = (sample.noise / T::from_count(self.max_weight.max(1).into())).at_least(safe);
        let gain = held / (held + sample.noise);
        let is_capped = gain * sample.noise < least;
        record[NOISE] = if is_capped { least.at_most(held) } else { gain * sample.noise };

        let (&reciprocal, row) =
            Factor { packed: state.packed, order: state.len }.row_parts(index)?;
        let solved = each_target::<T, K>(state.solved, state.capacity);
        let weights = each_target::<T, K>(state.weights, state.len);
        for ((solved, weights), [value, residual]) in solved.zip(weights).zip(&mut *state.readings)
        {
            // The point's value is its prediction plus this. Going by residuals carries a sample
            // that is only nearby along the mean's slope.
            let pull =
                held * *weights.get(index)? * if is_capped { T::from_f64(YIELD) } else { T::ONE };
            let old = dot(state.simd, row, solved) + *solved.get(index)? / reciprocal;
            *value = old + (*residual - pull) * if sample.is_lasting { T::ONE } else { gain };
        }

        state.recall(index);
        state.evaluate();
        state.explain();
        Some(record)
    }
}

impl Method for Window {}

impl Algorithm for Window {
    const IS_EXACT: bool = true;

    fn to_words(self) -> [u64; 3] {
        [self.points as u64, self.eviction as u64, self.max_weight.into()]
    }

    fn from_words([points, eviction, max_weight]: [u64; 3]) -> Option<Self> {
        let eviction = Eviction::ALL.into_iter().find(|&known| known as u64 == eviction)?;
        let (points, max_weight) = (points.try_into().ok()?, max_weight.try_into().ok()?);
        Some(Self { points, eviction, max_weight })
    }

    fn points(self) -> usize {
        self.points
    }

    fn extra_len(self) -> usize {
        0
    }

    fn extra_variance<T: Real>(_: Simd, _: &[T], _: &mut [T]) -> T {
        T::ZERO
    }

    fn complete<T: Real, const K: u32>(_: &mut State<'_, T, K>, _: &mut Sample<T>) {}

    fn strain<T: Real, const K: u32>(state: &State<'_, T, K>, sample: &Sample<T>) -> Strain<T> {
        // The smallest pivot stands in for the smallest eigenvalue.
        let own = T::ONE / sample.variance_obs().root();
        let steepest = state.factor().reciprocal_diagonal().fold(own, T::at_least);
        let leverage = sample.variance * steepest * steepest;
        Strain { growth: own * own * (T::ONE + leverage).root(), firmness: T::ONE / steepest }
    }

    fn absorb<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        sample: &Sample<T>,
        step: u64,
    ) -> Option<Effect> {
        let effect = self.eviction.place(state, sample)?;
        let record = match effect {
            Effect::Merged(index) => self.merge(state, sample, index)?,
            _ => self.eviction.enrol(state, sample),
        };
        if let Effect::Merged(index) | Effect::Replaced(index) = effect {
            self.take_out(state, index);
        }
        self.push(state, &record);
        self.eviction.refresh(state, step);
        state.solve_weights(false);
        Some(effect)
    }

    fn restart<T: Real, const K: u32>(self, state: &mut State<'_, T, K>) {
        while let Some(index) = state.held().iter().rposition(|record| record[PINNED] == T::ZERO) {
            if self.take_out(state, index).is_none() {
                break;
            }
        }
        state.solve_weights(false);
    }

    fn may_restart<T: Real, const K: u32>(state: &State<'_, T, K>, refusal: Refusal) -> bool {
        let pinned = state.held().iter().filter(|record| record[PINNED] != T::ZERO).count();
        // A leap of the origin would blur any point that stayed.
        if refusal == Refusal::Inputs { pinned == 0 } else { pinned < state.len }
    }
}

impl<T: Real, M: AsRef<[T]>, const K: u32> Learner<T, M, Window, K> {
    /// The posterior of the points that it holds, for gradients, samples or a model file.
    pub fn model(&self) -> &Model<T, M, K> {
        &self.model
    }

    /// Its points, oldest first. An index into this list names a point until the next change.
    pub fn held(&self) -> impl ExactSizeIterator<Item = Held<T>> {
        let held = |record: &Record<T>| Held {
            noise: record[NOISE],
            is_pinned: record[PINNED] != T::ZERO,
        };
        self.learned().records.iter().take(self.len).map(held)
    }
}

impl<T: Real, M: AsMut<[T]>, const K: u32> Learner<T, M, Window, K> {
    /// Forgets a point, pinned or not, in O(n²). With none left, it predicts the prior.
    pub fn remove(&mut self, index: usize) -> Result<(), Error> {
        let method = self.method;
        self.change(|state, _| {
            record_at(state, index)?;
            method.take_out(state, index);
            state.solve_weights(false);
            Ok(())
        })
    }

    /// Keeps a point as it is: no sample evicts it or merges into it.
    pub fn pin(&mut self, index: usize) -> Result<(), Error> {
        self.change(|state, _| record_at(state, index).map(|record| record[PINNED] = T::ONE))
    }

    /// Lets a pinned point be evicted or merged again.
    pub fn unpin(&mut self, index: usize) -> Result<(), Error> {
        self.change(|state, _| record_at(state, index).map(|record| record[PINNED] = T::ZERO))
    }
}

fn record_at<'s, T, const K: u32>(
    state: &'s mut State<'_, T, K>,
    index: usize,
) -> Result<&'s mut Record<T>, Error> {
    head(state.records, state.len)
        .get_mut(index)
        .ok_or(Error::Index { of: "point", count: state.len })
}
