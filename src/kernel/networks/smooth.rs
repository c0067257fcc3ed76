//! Closed forms for smooth activations, on two Gaussians u and v with covariance K.
//!
//! All but `sin` are built from steps Φ(x/s), the normal distribution function. A step is the
//! chance that x beats a noise of variance s², so two of them give the arcsine of the correlation
//! of u and v with such noises added (Williams, 1997). The logistic function is a mixture of steps.

use core::f64::consts::{FRAC_1_PI, LOG2_E};

use super::signal::Gaussians;
use crate::num::{Number, Precision, Real, Smooth, keep_rolled};

/// E[φ(u)φ(v)] and E[φ′(u)φ′(v)].
#[derive(Clone, Copy)]
pub struct Moments<V> {
    pub values: V,
    pub slopes: V,
}

#[derive(Clone, Copy)]
pub enum Curve {
    Sine,
    Steps(Mixture, Step),
}

/// A distribution function, with the square of its width.
#[derive(Clone, Copy)]
pub enum Mixture {
    Normal(f32),
    Logistic(f32),
}

/// What is made of a distribution function F.
#[derive(Clone, Copy)]
pub enum Step {
    /// F.
    Plain,
    /// 2F − 1.
    Centred,
    /// ∫F.
    Integrated,
    /// x·F.
    Gating,
}

/// The weight and the variance of each step in the logistic function, from `tools/activations.py`.
/// They are within 9e-7 and 1e-8 of it.
const LOGISTIC_F32: [[f32; 2]; 5] = [
    [0.05069431, 0.8146327],
    [0.3138877, 1.602726],
    [0.4254964, 3.136812],
    [0.1903853, 6.161914],
    [0.01953628, 12.16216],
];
const LOGISTIC_F64: [[f64; 2]; 7] = [
    [0.007733066274822247, 0.5997253678615319],
    [0.09603042363922598, 1.0376664694371245],
    [0.2821584376887893, 1.765708099073563],
    [0.34540773724280166, 3.0214504269596882],
    [0.20963036129267854, 5.2009920274087635],
    [0.05545284796344053, 8.963270746186808],
    [0.0035871258982417913, 15.726758241121633],
];

impl Mixture {
    /// The weight and the variance of one of its steps.
    #[inline(always)]
    fn step<T: Real>(self, index: usize) -> Option<[T; 2]> {
        let (step, width) = match (self, T::PRECISION) {
            (Self::Normal(width), _) => ((index == 0).then_some([T::ONE; 2])?, width),
            (Self::Logistic(width), Precision::F32) => {
                (LOGISTIC_F32.get(index)?.map(T::from_f32), width)
            }
            (Self::Logistic(width), Precision::F64) => {
                (LOGISTIC_F64.get(index)?.map(T::from_f64), width)
            }
        };
        Some([step[0], step[1] * T::from_f32(width)])
    }
}

impl Curve {
    #[cfg_attr(not(small), inline(always))]
    pub fn moments<V: Smooth>(self, sds: (V, V), input: Gaussians<V>) -> Moments<V> {
        let Self::Steps(mixture, step) = self else { return sine(sds, input) };
        let zero = Moments { values: sds.0.constant(0.0), slopes: sds.0.constant(0.0) };
        let (mut total, mut i) = (zero, 0);
        while let Some([first_weight, first]) = mixture.step(i) {
            for j in 0..=i {
                let [weight, second] = mixture.step(j).unwrap_or_default();
                // Both orders are summed first, so that swapping the points changes no bit.
                let mut both = zero;
                for &widths in &[(first, second), (second, first)][usize::from(i == j)..] {
                    let one = step.moments(widths, sds, input);
                    both = Moments {
                        values: both.values + one.values,
                        slopes: both.slopes + one.slopes,
                    };
                    keep_rolled();
                }
                let weight = sds.0.splat(first_weight * weight);
                total.values = total.values.plus_product(weight, both.values);
                total.slopes = total.slopes.plus_product(weight, both.slopes);
            }
            i += 1;
        }
        total
    }
}

impl Step {
    /// For a step on u and one on v, whose noises have these variances.
    #[cfg_attr(not(small), inline(always))]
    fn moments<V: Smooth>(
        self,
        (s, t): (V::Real, V::Real),
        (sd_u, sd_v): (V, V),
        input: Gaussians<V>,
    ) -> Moments<V> {
        let (k, variances) = (sd_u * sd_v * input.correlation(), (sd_u * sd_v) * (sd_u * sd_v));
        let noises = k.splat(s * t);
        // The determinant of the noisy pair's covariance, from terms that cannot cancel.
        let crossed = k.splat(t) * (sd_u * sd_u) + k.splat(s) * (sd_v * sd_v);
        let determinant = (noises + crossed).plus_product(variances, input.sine_squared().abs());
        let (root, diagonal) = (determinant.root(), determinant.plus_product(k, k));
        let turns = (k / (diagonal.root() + root)).atan() * k.constant(FRAC_1_PI);
        let (both_high, per_turn) = (turns + k.constant(0.25), k.constant(0.5 * FRAC_1_PI));
        let density = per_turn / root;
        let (values, slopes) = match self {
            Self::Plain => (both_high, density),
            Self::Centred => (turns * k.constant(4.0), density * k.constant(4.0)),
            Self::Integrated => ((k * both_high).plus_product(root, per_turn), both_high),
            Self::Gating => {
                let (share, per_diagonal) = (noises / determinant, k.constant(1.0) / diagonal);
                let spread = variances.plus_product(share, k * k) * per_diagonal;
                let bend = share.plus_product(noises + noises + crossed, per_diagonal);
                (
                    (k * both_high).plus_product(spread, root * per_turn),
                    both_high.plus_product(k * density, bend),
                )
            }
        };
        Moments { values, slopes }
    }
}

/// exp(−½·(var u + var v)) times sinh K and cosh K, arranged to neither overflow nor cancel.
#[inline(always)]
fn sine<V: Smooth>(sds: (V, V), input: Gaussians<V>) -> Moments<V> {
    let (size, gap) = (sds.0 * sds.1, input.near.at_most(input.far));
    let (one, to_base_2) = (size.constant(1.0), size.constant(LOG2_E));
    let nearer = Gaussians { near: gap, ..input }.half_squared_difference(sds);
    let larger = (nearer.abs() * to_base_2).exp2_neg();
    let twice_k = ((size + size) * (one - gap)).abs() + size.splat(V::Real::MIN_POSITIVE.root());
    let drop = (twice_k * to_base_2).exp2_neg_complement();
    Moments {
        values: larger * size * input.correlation() * (drop / twice_k),
        slopes: larger * one.minus_product(drop, size.constant(0.5)),
    }
}
