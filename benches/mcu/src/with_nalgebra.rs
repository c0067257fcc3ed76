//! The Rust peer: nalgebra's fixed-size matrices and libm.

use core::f32::consts::PI;

use libm::{acosf, expf, sqrtf};
use nalgebra::{SMatrix, SVector};

use crate::counter::count;
use crate::outcome::Outcome;
use crate::problem::{B, D, DEPTH, Data, Family, Input, LENGTHS, N, NOISE, SIGNAL, W};

type Vector = SVector<f32, D>;

pub fn run(family: Family, data: &Data) -> Outcome {
    match family {
        Family::Rbf => run_with(data, scaled, rbf),
        Family::Matern => run_with(data, scaled, matern52),
        Family::Nngp => {
            let prepare = |x: &Input| (Layers::new(x), scaled(x));
            run_with(data, prepare, |a, b| relu_nngp(&a.0, &b.0) + rbf(&a.1, &b.1))
        }
    }
}

/// `prepare` computes whatever depends on one point alone.
fn run_with<P>(data: &Data, prepare: impl Fn(&Input) -> P, k: impl Fn(&P, &P) -> f32) -> Outcome {
    let ((points, factor, weights), fit) = count(|| {
        let points = data.x.each_ref().map(&prepare);
        // The factorisation reads only the lower triangle.
        let mut gram = SMatrix::<f32, N, N>::from_diagonal_element(NOISE);
        for (j, b) in points.iter().enumerate() {
            for (i, a) in points.iter().enumerate().skip(j) {
                gram[(i, j)] += k(a, b);
            }
        }
        let factor = gram.cholesky().expect("nalgebra could not factor the kernel matrix");
        let weights = factor.solve(&SVector::from(data.y));
        (points, factor, weights)
    });
    let mean = |x: &Input| {
        let query = prepare(x);
        points.iter().zip(weights.as_slice()).map(|(point, weight)| weight * k(&query, point)).sum()
    };
    let predict = |x: &Input| {
        let query = prepare(x);
        let mut cross = SVector::<f32, N>::from_fn(|i, _| k(&query, &points[i]));
        let mean = cross.dot(&weights);
        factor.l_dirty().solve_lower_triangular_unchecked_mut(&mut cross);
        [mean, k(&query, &query) - cross.norm_squared()]
    };
    Outcome::measure(data, fit, mean, predict)
}

fn scaled(x: &Input) -> Vector {
    Vector::from(*x).component_div(&Vector::from(LENGTHS))
}

fn rbf(a: &Vector, b: &Vector) -> f32 {
    SIGNAL * expf(-0.5 * (a - b).norm_squared())
}

fn matern52(a: &Vector, b: &Vector) -> f32 {
    let s = sqrtf(5.0 * (a - b).norm_squared());
    SIGNAL * (1.0 + s + s * s / 3.0) * expf(-s)
}

/// A point, and the standard deviation of each layer's pre-activation there.
struct Layers(Vector, [f32; DEPTH]);

impl Layers {
    fn new(x: &Input) -> Self {
        let x = Vector::from(*x);
        let mut variance = B + x.norm_squared() / D as f32;
        let sds = core::array::from_fn(|_| {
            let sd = sqrtf(variance);
            variance = B + W / 2.0 * variance;
            sd
        });
        Self(x, sds)
    }
}

fn relu_nngp(a: &Layers, b: &Layers) -> f32 {
    a.1.iter().zip(b.1).fold(B + a.0.dot(&b.0) / D as f32, |k, (sd_a, sd_b)| {
        let scale = sd_a * sd_b;
        let c = (k / scale).clamp(-1.0, 1.0);
        B + W / (2.0 * PI) * scale * (sqrtf(1.0 - c * c) + (PI - acosf(c)) * c)
    })
}
