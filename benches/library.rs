//! The library's main calls, at sizes that are not round. `cargo bench` runs them.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use criterion::{Criterion, criterion_group, criterion_main};
use picogp::online::{Basis, Gate, Learner, Method, Window};
use picogp::train::Training;
use picogp::{Gp, Kernel, Real};

const INPUTS: usize = 3;
const KERNELS: [(&str, &str); 4] = [
    ("rbf", "rbf(l=[1, 2, 3])"),
    ("matern", "2 * matern52(l=[1, 2, 3])"),
    ("seasonal", "rq(l=9) + rbf(l=5) * periodic(p=2, dims=[0])"),
    ("network", "relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1)"),
];

/// Points spread evenly over a cube, by multiples of irrational numbers.
fn points(count: u32) -> Vec<[f64; INPUTS]> {
    let point = |i| [2.0, 3.0, 5.0].map(|prime: f64| 4.0 * (f64::from(i) * prime.sqrt()).fract());
    (0..count).map(point).collect()
}

fn calls<T: Real>(criterion: &mut Criterion) {
    let queries = points(999);
    for ((name, text), count) in
        KERNELS.into_iter().flat_map(|kernel| [(kernel, 27), (kernel, 611)])
    {
        let kernel = Kernel::parse(text).unwrap();
        let (gp, x) = (Gp::new(&kernel).noise(0.1), points(count));
        let y: Vec<f64> = x.iter().map(|x| x[0].sin() + x[1] * x[2] / 8.0).collect();
        let model = gp.fit::<T>(&x, &y).unwrap();
        let (query, mut slopes) = (queries[998], [T::ZERO; INPUTS]);
        let mut gradient = vec![T::ZERO; kernel.parameters().count()];

        let mut group = criterion.benchmark_group(format!("{name}/{}/{count}", T::PRECISION));
        group.bench_function("fit", |b| b.iter(|| gp.fit::<T>(&x, &y).unwrap()));
        group.bench_function("mean", |b| b.iter(|| model.mean(query).unwrap()));
        group.bench_function("predict", |b| b.iter(|| model.predict(query).unwrap()));
        group.bench_function("means", |b| b.iter(|| model.means(&queries).unwrap()));
        group.bench_function("predictions", |b| b.iter(|| model.predictions(&queries).unwrap()));
        group.bench_function("mean_gradient", |b| {
            b.iter(|| model.mean_gradient(query, &mut slopes).unwrap())
        });
        group.bench_function("likelihood_gradient", |b| {
            b.iter(|| Training::new(gp).gradient(&x, &y, &mut gradient).unwrap())
        });
        group
            .bench_function("leave_one_out", |b| b.iter(|| gp.leave_one_out::<T>(&x, &y).unwrap()));
    }
}

fn learners(criterion: &mut Criterion) {
    fn learn(
        criterion: &mut Criterion,
        name: String,
        mut learner: Learner<f32, Vec<f32>, impl Method>,
    ) {
        let mut samples = points(9999).into_iter().cycle();
        learner.set_gate(Gate::OFF);
        criterion.bench_function(&name, |b| {
            b.iter(|| samples.next().map(|x| learner.learn(x, x[0].sin()).unwrap()))
        });
    }
    let kernel = Kernel::parse(KERNELS[1].1).unwrap();
    for count in [27, 611] {
        let x = points(count);
        let model =
            Gp::new(&kernel).noise(0.1).fit::<f64>(&x, x.iter().map(|x| x[0].sin())).unwrap();
        let (window, basis) = (Window::new(x.len()), Basis::new(x.len()).forget(0.9999));
        let memory = || vec![0.0; basis.memory_len(&model)];
        learn(criterion, format!("window/{count}"), window.start(&model, memory()).unwrap());
        learn(criterion, format!("basis/{count}"), basis.start(&model, memory()).unwrap());
    }
}

fn parse(criterion: &mut Criterion) {
    criterion.bench_function("parse", |b| b.iter(|| Kernel::parse(KERNELS[3].1).unwrap()));
}

criterion_group!(benches, parse, learners, calls<f32>, calls<f64>);
criterion_main!(benches);
