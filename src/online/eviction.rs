//! Where a window puts a sample: into a point that it repeats, a free slot, or another's place.

use super::Effect;
use super::sample::Sample;
use super::state::{GAP, NOISE, PINNED, PRECISION, Record, SIGNAL, STRIKES, State};
use crate::linalg::Factor;
use crate::num::{Real, head};

/// Which point a full [`Window`](super::Window) gives up. It is never a pinned one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Eviction {
    /// The oldest; but a sample within half the points' usual spacing of one merges into it.
    /// So an idle spell with noisy inputs does not flush the window. This is the default.
    Balanced = 0,
    /// The oldest, whatever the sample.
    Oldest = 1,
    /// The one that the others predict best, or after a lasting change the nearest. This keeps the
    /// inputs covered, but follows drift slowly, and an update costs about twice as much.
    LeastInformative = 2,
}

impl Eviction {
    pub(super) const ALL: [Self; 3] = [Self::Balanced, Self::Oldest, Self::LeastInformative];

    /// `None` if it is full of pinned points.
    pub(super) fn place<T: Real, const K: u32>(
        self,
        state: &State<'_, T, K>,
        sample: &Sample<T>,
    ) -> Option<Effect> {
        let (held, is_full) = (state.held(), state.len == state.capacity);
        let is_near = |distance: T| {
            // Distances are squares. Unlike a median, their mean keeps up while idle points crowd in.
            let gaps = held.iter().map(|record| record[GAP].at_most(sample.largest_signal));
            let total = gaps.fold(T::ZERO, |total, gap| total + gap);
            held.len() > 1 && T::from_count(4 * held.len()) * distance < total
        };
        let mut free = held.iter().enumerate().filter(|(_, record)| record[PINNED] == T::ZERO);
        Some(match self {
            _ if !sample.differs_by(sample.distance) => Effect::Merged(sample.nearest),
            _ if !is_full => Effect::Added,
            Self::Balanced if is_near(sample.distance) => Effect::Merged(sample.nearest),
            Self::Balanced | Self::Oldest => Effect::Replaced(free.next()?.0),
            Self::LeastInformative if sample.is_lasting => {
                free.next().map(|_| Effect::Replaced(sample.nearest))?
            }
            Self::LeastInformative => {
                // This share of a point's leave-one-out variance is its noise.
                let shares = free.map(|(index, record)| (index, record[NOISE] * record[PRECISION]));
                let noisiest =
                    shares.reduce(|most, next| if next.1 > most.1 { next } else { most });
                Effect::Replaced(noisiest?.0)
            }
        })
    }

    /// The record of a sample that is to be a point. Its distances narrow the others' gaps.
    pub(super) fn enrol<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        sample: &Sample<T>,
    ) -> Record<T> {
        let mut gap = T::MAX;
        if self == Self::Balanced {
            let points = head(state.records, state.len).iter_mut().zip(&*state.distances);
            for (record, &distance) in points.filter(|(_, distance)| sample.differs_by(**distance))
            {
                (record[GAP], gap) = (record[GAP].at_most(distance), gap.at_most(distance));
            }
        }
        let mut new = [T::ZERO; _];
        (new[SIGNAL], new[NOISE], new[GAP]) = (sample.signal, sample.noise, gap);
        new[STRIKES] = sample.strikes;
        new
    }

    /// Keeps the diagonal of (K + noise)⁻¹, for a point just added (`sign` 1) or about to go (−1).
    pub(super) fn track<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        index: usize,
        sign: T,
    ) {
        if let Some(own) = self.inverse_column(state, index) {
            let share = sign / own;
            for (record, &entry) in head(state.records, state.len).iter_mut().zip(&*state.distances)
            {
                record[PRECISION] += entry * share * entry;
            }
            if let Some(record) = state.records.get_mut(index) {
                record[PRECISION] = own;
            }
        }
    }

    /// Works out one entry of that afresh, each in turn, so that rounding cannot build up.
    pub(super) fn refresh<T: Real, const K: u32>(self, state: &mut State<'_, T, K>, step: u64) {
        self.track(state, (step as usize).checked_rem(state.len).unwrap_or(0), T::ZERO);
    }

    /// If the policy needs it, writes a column of (K + noise)⁻¹ over the distances, and returns
    /// its diagonal entry.
    fn inverse_column<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        index: usize,
    ) -> Option<T> {
        let column = (self == Self::LeastInformative).then(|| head(state.distances, state.len))?;
        column.fill(T::ZERO);
        *column.get_mut(index)? = T::ONE;
        Some(Factor { packed: state.packed, order: state.len }.solve(state.simd, column))
    }
}
