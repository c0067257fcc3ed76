//! A user's own activation.
//!
//! Gauss–Hermite quadrature of the two-dimensional expectation would be neither symmetric nor
//! positive semi-definite. So each *point* gets the Hermite coefficients aₙ of φ(sd·x) by
//! quadrature, and a pair's value is Σ aₙ·aₙ′·cⁿ (Mehler's formula), a kernel at any length.
//!
//! The function is sampled once into the program, so that a model file holds all of it.

use super::signal::{Gaussians, Signal, Site};
use crate::kernel::pairs::Pairs;
use crate::num::{Number, Real, Scalar, Smooth};

/// An activation, as its user gives it.
#[derive(Clone, Copy)]
pub struct Function {
    pub plain: fn(f64) -> f64,
    /// A pointer, so that only a program that makes a `Function` links its arithmetic in f64.
    sample: fn(Self, usize) -> [f64; 2],
}

impl Function {
    pub fn new(plain: fn(f64) -> f64) -> Self {
        let sample = |Self { plain, .. }, index: usize| {
            let x = 1.0 / (index as f64 / PER_OCTAVE as f64).exp2_neg() - 1.0;
            let at_zero = plain(0.0);
            [x, -x].map(|x| plain(x) - at_zero)
        };
        Self { plain, sample }
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::fn_addr_eq(self.plain, other.plain)
    }
}

/// The terms of the series.
pub const TERMS: usize = 32;

/// Each side of zero is sampled evenly in log₂(1 + |x|), up to |x| = 4095.
const PER_OCTAVE: usize = 32;
const SAMPLES: usize = 12 * PER_OCTAVE + 1;

/// φ(0) and how many samples hold; then φ(x) − φ(0) and φ(−x) − φ(0) for each sample.
pub const TABLE_LEN: usize = 2 + 2 * SAMPLES;

/// The positive nodes of the 64-point rule, with their weights, where those are above 1e-24.
#[rustfmt::skip]
const RULE: [[f64; 2]; 25] = [
    [0.19558891056727556, 0.1531083163618968], [0.5868828233052925, 0.1314532313175008],
    [0.9785259089850292, 0.09686336389597533], [1.3707539637008053, 0.06121363851067656],
    [1.76380737694281, 0.033140485961928], [2.1579331167626106, 0.01534772199557767],
    [2.5533868709840823, 0.006068446015891499], [2.9504354015399628, 0.0020438258387848827],
    [3.3493591797524944, 0.0005846860830695959], [3.750455385225611, 0.00014160238834136048],
    [4.154041371340909, 2.8919958244145608e-05], [4.5604587281440505, 4.958379721063309e-06],
    [4.970078111602426, 7.099424621906661e-07], [5.383305061164614, 8.437641047541355e-08],
    [5.800587101829209, 8.26608442147919e-09], [6.222422532626455, 6.621423410950593e-10],
    [6.64937145634172, 4.2964262489852124e-11], [7.082069830804841, 2.2337268555257242e-12],
    [7.521247661787309, 9.186928787330029e-14], [7.967752981941221, 2.94429314699779e-15],
    [8.422584092328586, 7.222153573524387e-17], [8.88693390583818, 1.3269088554685194e-18],
    [9.362252546252307, 1.7784691911122565e-20], [9.85033845788215, 1.6829001120428185e-22],
    [10.353475921269002, 1.078565110354595e-24],
];

/// Emits the table, which holds only as far as the function is finite on both sides.
pub fn tabulate<S: Scalar>(function: Function, emit: &mut dyn FnMut(S)) {
    let sample = |index| (function.sample)(function, index).map(S::literal);
    let holds = |&index: &usize| sample(index).iter().all(|value| value.real().is_finite());
    let held = (0..SAMPLES).take_while(holds).count();
    emit(S::literal((function.plain)(0.0)));
    emit(S::count(held));
    for index in 0..SAMPLES {
        let both = if index < held { sample(index) } else { [S::literal(0.0); 2] };
        both.into_iter().for_each(&mut *emit);
    }
}

/// φ(x) − φ(0) and φ(−x) − φ(0) for x ≥ 0, by cubics; `None` past the samples.
fn interpolate<S: Scalar>(samples: &[[S; 2]], x: S) -> Option<[S; 2]> {
    let place = x.log2_1p() * S::count(PER_OCTAVE);
    let first = place.real().to_count().saturating_sub(1);
    let nearby: &[[S; 2]; 4] = samples.get(first..)?.first_chunk()?;
    let [a, b, c, d] = [0, 1, 2, 3].map(|node| place - S::count(first + node));
    let (half, sixth) = (S::literal(0.5), S::literal(1.0 / 6.0));
    let (cd, ab) = (c * d, a * b);
    let lagrange = [
        S::literal(0.0) - b * cd * sixth,
        a * cd * half,
        S::literal(0.0) - ab * d * half,
        ab * c * sixth,
    ];
    let (mut right, mut left) = (S::literal(0.0), S::literal(0.0));
    for (weight, &[at_right, at_left]) in lagrange.into_iter().zip(nearby) {
        (right, left) = (right.plus_product(weight, at_right), left.plus_product(weight, at_left));
    }
    Some([right, left])
}

/// Writes the coefficients at unit length, and returns their length: infinite past the table.
#[inline(never)]
pub fn prepare<S: Scalar>(table: &[S], sd: S, coefficients: &mut [S]) -> S {
    let Some(([at_zero, held], samples)) = table.as_chunks().0.split_first() else { return sd };
    let samples = samples.get(..held.real().to_count()).unwrap_or_default();
    coefficients.fill(S::literal(0.0));
    for &[node, weight] in &RULE {
        let Some([right, left]) = interpolate(samples, sd * S::literal(node)) else {
            return S::literal(f64::INFINITY);
        };
        // The orthonormal polynomials, times the weight, by their three-term recurrence.
        let (node, mut hermite) = (S::Real::from_f64(node), S::Real::from_f64(weight));
        let mut before = S::Real::ZERO;
        for (n, coefficient) in coefficients.iter_mut().enumerate() {
            let both = if n % 2 == 0 { right + left } else { right - left };
            *coefficient = coefficient.plus_product(both, S::from_real(hermite));
            let next_root = S::Real::from_count(n + 1).root();
            (hermite, before) = ((node * hermite - before) / next_root, hermite * next_root);
        }
    }
    if let Some(constant) = coefficients.first_mut() {
        *constant = *constant + *at_zero;
    }
    super::chain::normalize(coefficients)
}

#[inline(always)]
pub fn activate<T: Real, P: Pairs<T>>(
    input: Gaussians<P::Block>,
    site: Site<P>,
) -> Signal<P::Block> {
    let c = input.correlation();
    let (zero, half) = (c.constant(0.0), c.constant(0.5));
    let mut sum = Signal::direct(zero);
    // cⁿ, 1 − cⁿ and n·cⁿ⁻¹.
    let (mut power, mut complement, mut slope) = (c.constant(1.0), zero, zero);
    for n in 0..TERMS {
        let (x, z) = site.get(n);
        sum.correlation = sum.correlation.plus_product(x * z, power);
        sum.lack = sum.lack.plus_product(x * z, complement).plus_product(x - z, half * (x - z));
        sum.tangent = sum.tangent.plus_product(x * z, slope);
        (complement, slope) =
            (complement.plus_product(input.near, power), power.plus_product(slope, c));
        power = power * c;
    }
    sum
}
