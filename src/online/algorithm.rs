//! What each way of learning provides.

use core::fmt;

use super::Effect;
use super::accuracy::{Refusal, Strain};
use super::sample::Sample;
use super::state::State;
use crate::num::{Real, Simd};

/// What a [`Method`](super::Method) does. Samples reach it already [observed](State::observe).
pub trait Algorithm: Copy + fmt::Debug {
    /// Whether it is the exact posterior of its points.
    const IS_EXACT: bool;

    /// Its settings, as they are saved.
    fn to_words(self) -> [u64; 3];
    /// Reads saved settings, if they are valid.
    fn from_words(words: [u64; 3]) -> Option<Self>;
    /// The most points that it keeps.
    fn points(self) -> usize;
    /// The numbers that it keeps beside those of every learner.
    fn extra_len(self) -> usize;
    /// The function's variance beyond what L leaves, given L⁻¹k, which it may overwrite.
    fn extra_variance<T: Real>(simd: Simd, extra: &[T], solved: &mut [T]) -> T;
    /// Adds that to the sample's variance.
    fn complete<T: Real, const K: u32>(state: &mut State<'_, T, K>, sample: &mut Sample<T>);
    /// What absorbing the sample would do to the conditioning.
    fn strain<T: Real, const K: u32>(state: &State<'_, T, K>, sample: &Sample<T>) -> Strain<T>;
    /// Learns from the sample as its `step`th change; or finds no room, and changes nothing.
    fn absorb<T: Real, const K: u32>(
        self,
        state: &mut State<'_, T, K>,
        sample: &Sample<T>,
        step: u64,
    ) -> Option<Effect>;
    /// Forgets what it may.
    fn restart<T: Real, const K: u32>(self, state: &mut State<'_, T, K>);
    /// Whether a restart would forget anything, and so may cure this `refusal`.
    fn may_restart<T: Real, const K: u32>(state: &State<'_, T, K>, refusal: Refusal) -> bool;
}
