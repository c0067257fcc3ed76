//! Seeded random numbers, the same on every machine.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use crate::num::Real;

pub struct Random(Xoshiro128PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro128PlusPlus::seed_from_u64(seed))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        ((u64::from(self.0.next_u32()) * limit as u64) >> 32) as usize
    }

    /// Between two numbers.
    pub fn between<T: Real>(&mut self, low: T, high: T) -> T {
        const STEPS: usize = 1 << 24;
        low + (high - low) * T::from_count(self.below(STEPS)) / T::from_count(STEPS)
    }
}
