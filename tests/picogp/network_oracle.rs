//! The layer recursions as textbooks give them: on the whole covariance matrix of two points' units.

use std::f64::consts::{FRAC_2_PI, PI, TAU};

use nalgebra::DMatrix;
use picogp::syntax::{Call, Kind, Value};

type Matrix = DMatrix<f64>;

/// E[φ(u)φ(v)] and E[φ′(u)φ′(v)], given the two variances and the covariance.
fn moments(call: Call<'_>, uu: f64, vv: f64, uv: f64) -> (f64, f64) {
    let size = (uu * vv).sqrt();
    let c = if size > 0.0 { (uv / size).clamp(-1.0, 1.0) } else { 0.0 };
    let kinked = |below: f64| {
        let angle = c.acos();
        let relu = size * (angle.sin() + (PI - angle) * c) / TAU;
        let bend = (1.0 - below).powi(2);
        (below * uv + bend * relu, below + bend * (PI - angle) / TAU)
    };
    let logistic = |x: f64| 1.0 / (1.0 + (-x).exp());
    let by_quadrature =
        |function: &dyn Fn(f64) -> f64| trapezoid(function, uu.sqrt(), vv.sqrt(), c);
    match call.word("act").unwrap() {
        "relu" => kinked(0.0),
        "leaky_relu" => kinked(call.number("slope").unwrap()),
        "abs" => kinked(-1.0),
        "identity" => kinked(1.0),
        "erf" => {
            let product = (1.0 + 2.0 * uu) * (1.0 + 2.0 * vv);
            let slopes = 4.0 / (PI * (product - 4.0 * uv * uv).sqrt());
            (FRAC_2_PI * (2.0 * uv / product.sqrt()).asin(), slopes)
        }
        "sin" => {
            let decay = (-(uu + vv) / 2.0).exp();
            (decay * uv.sinh(), decay * uv.cosh())
        }
        "gelu" => by_quadrature(&|x| x * libm::erfc(-x / 2f64.sqrt()) / 2.0),
        "tanh" => by_quadrature(&f64::tanh),
        "sigmoid" => by_quadrature(&logistic),
        "softplus" => by_quadrature(&|x| x.exp().ln_1p()),
        "silu" => by_quadrature(&|x| x * logistic(x)),
        _ => by_quadrature(&call.function().unwrap()),
    }
}

/// The trapezoid rule converges exponentially on smooth functions of Gaussians.
fn trapezoid(function: &dyn Fn(f64) -> f64, sd_u: f64, sd_v: f64, c: f64) -> (f64, f64) {
    let nodes = (-26..=26)
        .map(|i| f64::from(i) / 4.0)
        .map(|x| (x, (-x * x / 2.0).exp() / TAU.sqrt() / 4.0));
    let both = |x: f64| {
        let (above, below) = (function(x + 1e-5), function(x - 1e-5));
        ((above + below) / 2.0, (above - below) / 2e-5)
    };
    let (mut values, mut slopes) = (0.0, 0.0);
    for (a, outer) in nodes.clone() {
        let u = both(sd_u * a);
        for (b, inner) in nodes.clone() {
            let v = both(sd_v * (c * a + (1.0 - c * c).sqrt() * b));
            values += outer * inner * u.0 * v.0;
            slopes += outer * inner * u.1 * v.1;
        }
    }
    (values, slopes)
}

/// Both expectations for every two units.
fn activate(call: Call<'_>, k: &Matrix) -> (Matrix, Matrix) {
    let (mut values, mut slopes) = (k.clone(), k.clone());
    for (i, j) in (0..k.nrows()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        (values[(i, j)], slopes[(i, j)]) = moments(call, k[(i, i)], k[(j, j)], k[(i, j)]);
        (values[(j, i)], slopes[(j, i)]) = (values[(i, j)], slopes[(i, j)]);
    }
    (values, slopes)
}

fn mean_product(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>() / a.len() as f64
}

fn wholes(value: Option<Value<'_>>) -> Vec<usize> {
    match value {
        Some(Value::List(list)) => list.map(|number| number.value as usize).collect(),
        _ => vec![],
    }
}

/// A dense network is a convolutional one on a single pixel.
pub fn layered(call: Call<'_>, x: &[f64], z: &[f64]) -> f64 {
    let [w, b, w_in, depth] = ["w", "b", "w_in", "depth"].map(|name| call.number(name).unwrap());
    let [height, width, channels] = wholes(call.get("shape")).try_into().unwrap_or([1, 1, x.len()]);
    let one_number = |side| if side == 1 { 1 } else { call.number("filter").unwrap() as usize };
    let [tall, wide] =
        wholes(call.get("filter")).try_into().unwrap_or_else(|_| [height, width].map(one_number));

    let pixels = height * width;
    let units: Vec<&[f64]> = x.chunks(channels).chain(z.chunks(channels)).collect();
    let moved = |unit: usize, offset: usize| {
        let row = (unit % pixels / width + offset / wide).checked_sub(tall / 2)?;
        let column = (unit % width + offset % wide).checked_sub(wide / 2)?;
        (row < height && column < width).then_some(unit / pixels * pixels + row * width + column)
    };
    let average = |m: &Matrix| {
        m.map_with_location(|p, q, _| {
            let at = |offset| Some(m[(moved(p, offset)?, moved(q, offset)?)]);
            (0..tall * wide).filter_map(at).sum::<f64>() / (tall * wide) as f64
        })
    };
    let read_out = |m: &Matrix| {
        let between = m.view((0, pixels), (pixels, pixels));
        if call.word("readout") == Some("gap") { between.mean() } else { between.diagonal().mean() }
    };

    let mut values =
        Matrix::from_fn(2 * pixels, 2 * pixels, |p, q| w_in * mean_product(units[p], units[q]));
    let mut tangents = values.clone();
    for _ in 0..depth as usize {
        let (expected, slopes) = activate(call, &average(&values).add_scalar(b));
        values = w * expected;
        tangents = &values + w * slopes.component_mul(&average(&tangents).add_scalar(b));
    }
    b + read_out(if matches!(call.kind(), Kind::Ntk | Kind::ConvNtk) { &tangents } else { &values })
}

pub fn recurrent(call: Call<'_>, x: &[f64], z: &[f64]) -> f64 {
    let [w, b, w_in, features] =
        ["w", "b", "w_in", "features"].map(|name| call.number(name).unwrap());
    let is_ragged = call.word("ragged") == Some("true");
    let steps = [x, z].map(|point| -> Vec<&[f64]> {
        let all = point[usize::from(is_ragged)..].chunks(features as usize);
        all.take(if is_ragged { point[0] as usize } else { usize::MAX }).collect()
    });
    let mut state = Matrix::zeros(2, 2);
    for left in (1..=steps[0].len().max(steps[1].len())).rev() {
        let step = |i: usize| Some(steps[i][steps[i].len().checked_sub(left)?]);
        let input = |i, j| Some(b + w * state[(i, j)] + w_in * mean_product(step(i)?, step(j)?));
        let (values, _) = activate(call, &Matrix::from_fn(2, 2, |i, j| input(i, j).unwrap_or(0.0)));
        state = values.map_with_location(|i, j, value| step(i).and(step(j)).map_or(0.0, |_| value));
    }
    b + w * state[(0, 1)]
}
