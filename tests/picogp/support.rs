//! Helpers shared by the tests.

use picogp::{Kernel, Real};

pub type Rows = Vec<Vec<f64>>;

/// Any `act=custom` is a smooth curve that is neither odd nor even.
pub fn kernel(text: &str) -> Kernel<512> {
    let parsed =
        text.parse::<Kernel<512>>().unwrap_or_else(|error| panic!("{}", error.in_text(text)));
    parsed.with_activation(|x| (0.5 * x + 0.3).sin() + 0.2 * x)
}

#[track_caller]
pub fn assert_near<T: Real>(found: T, expected: f64, tolerance: f64, what: impl std::fmt::Display) {
    let error = (found.to_f64() - expected).abs();
    assert!(error <= tolerance, "{what}: {found} is {error:.1e} from {expected}");
}

/// Seeded random numbers (SplitMix64).
pub struct Random(pub u64);

impl Random {
    /// Uniform in 0..1.
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix = |bits: u64, shift: u32, odd: u64| (bits ^ (bits >> shift)).wrapping_mul(odd);
        let bits = mix(mix(self.0, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb);
        (bits >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn normal(&mut self) -> f64 {
        (-2.0 * (1.0 - self.unit()).ln()).sqrt() * (std::f64::consts::TAU * self.unit()).cos()
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[(self.unit() * choices.len() as f64) as usize]
    }

    /// Points uniform in the cube from −2 to 2.
    pub fn points(&mut self, count: usize, inputs: usize) -> Rows {
        (0..count).map(|_| (0..inputs).map(|_| 4.0 * self.unit() - 2.0).collect()).collect()
    }

    /// A smooth function of the points, with noise.
    pub fn targets(&mut self, points: &Rows, noise_sd: f64) -> Vec<f64> {
        points.iter().map(|x| x.iter().sum::<f64>().sin() + noise_sd * self.normal()).collect()
    }
}
