//! Seeded random numbers, the same on every machine.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::Real;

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

#[cfg(feature = "desktop")]
impl Random {
    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// 1 or −1.
    pub fn sign(&mut self) -> f64 {
        if self.unit() < 0.5 { -1.0 } else { 1.0 }
    }

    /// Up to `count` distinct indices below `len`.
    pub fn indices(&mut self, count: usize, len: usize) -> alloc::vec::Vec<usize> {
        let mut all: alloc::vec::Vec<usize> = (0..len).collect();
        (0..count.min(len))
            .for_each(|i| all.swap(i, i + (self.unit() * (len - i) as f64) as usize));
        all.truncate(count);
        all
    }
}
