//! A wide survey of the library, at sizes that are not round. `cargo bench` runs it.
//!
//! Each row's throughput counts the arithmetic that its method needs, with a fused multiply-add as
//! one element. So rows compare with each other, and with the processor's peak.

#![allow(missing_docs, reason = "criterion's macros make public functions")]

use std::time::Duration;

use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};
use picogp::export::Export;
use picogp::file::{Contents, ModelFile, TrainingData};
use picogp::online::{Basis, Gate, Window};
use picogp::train::Training;
use picogp::{Belief, Gp, Kernel, Real};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

const QUERIES: usize = 333;

/// A kernel, and the operations on a pair in f64: for each input, and beside those.
/// A square root or a division counts as 18, for the time that it holds a vector unit.
type Family = (&'static str, &'static str, [usize; 2]);

const RBF: Family = ("rbf", "rbf(l=2)", [2, 17]);
const FAMILIES: [Family; 17] = [
    ("matern12", "matern12(l=2)", [2, 36]),
    ("matern52", "2 * matern52(l=2)", [2, 39]),
    ("rq", "rq(l=2)", [2, 58]),
    ("periodic", "periodic(p=3)", [4, 17]),
    ("cosine", "cosine(p=3)", [0, 3]),
    ("poly", "1e-4 * poly(degree=3)", [1, 4]),
    ("wendland", "wendland(l=3)", [2, 28]),
    ("sum", "rbf(l=2) + matern32(l=3) + linear()", [5, 57]),
    ("product", "rq(l=9) + rbf(l=5) * periodic(p=2)", [8, 95]),
    ("short-rbf", "rbf(l=0.05)", [2, 17]),
    ("short-matern", "matern32(l=0.01)", [2, 38]),
    ("relu_nngp", "relu_nngp(depth=5, w=2, b=0.05)", [1, 210]),
    ("relu_ntk", "relu_ntk(depth=3, w=2, b=0.05)", [5, 380]),
    ("erf_nngp", "erf_nngp(depth=3, w=2, b=0.05)", [5, 450]),
    ("tanh_nngp", "tanh_nngp(depth=1, w=2, b=0.05)", [5, 6000]),
    ("conv_nngp", "conv_nngp(shape=[1, 3, 1], depth=2, b=0.05)", [0, 900]),
    ("rnn_nngp", "rnn_nngp(b=0.05)", [45, 3]),
];

/// Points spread evenly over a cube whose diagonal is about 7, by multiples of irrational numbers.
fn points(count: usize, inputs: usize) -> Vec<f64> {
    let side = 7.0 / (inputs as f64).sqrt();
    let input = |at: usize| (1 + at / inputs) as f64 * (2.0 + (at % inputs) as f64).ln();
    (0..count * inputs).map(|at| side * input(at).fract()).collect()
}

fn target(point: &[f64]) -> f64 {
    point[0].sin() + point[point.len() - 1] / 4.0
}

struct Rows<'a>(BenchmarkGroup<'a, WallTime>);

impl Rows<'_> {
    fn time<R, E: std::fmt::Debug>(
        &mut self,
        name: &str,
        operations: usize,
        mut job: impl FnMut() -> Result<R, E>,
    ) {
        self.0.throughput(Throughput::Elements(operations as u64));
        self.0.bench_function(name, |bencher| bencher.iter(|| job().unwrap()));
    }
}

/// The main calls, on n points of d inputs.
fn calls<T: Real>(criterion: &mut Criterion, (name, text, cost): Family, n: usize, d: usize) {
    let mut rows = Rows(criterion.benchmark_group(format!("{name}/{}/n{n}/d{d}", T::PRECISION)));
    let kernel = Kernel::parse(text).unwrap();
    let (gp, x, z) = (Gp::new(&kernel).noise(0.1), points(n, d), points(n + QUERIES, d));
    let (x, z) = (x.chunks(d), z[n * d..].chunks(d));
    let y: Vec<f64> = x.clone().map(target).collect();
    let (model, query) = (gp.fit::<T>(x.clone(), &y).unwrap(), z.clone().next().unwrap());

    let row = n * (cost[0] * d + cost[1]);
    let (solve, fit) = (n * n / 2, n * row / 2 + n * n * n / 6);
    rows.time("fit", fit, || gp.fit::<T>(x.clone(), &y));
    rows.time("mean", row, || model.mean(query));
    rows.time("predict", row + solve, || model.predict(query));
    rows.time("means", QUERIES * row, || model.means(z.clone()));
    rows.time("predictions", QUERIES * (row + solve), || model.predictions(z.clone()));
    let mut slopes = vec![T::ZERO; d];
    rows.time("mean_gradient", 3 * row, || model.mean_gradient(query, &mut slopes));
    let mut slopes = vec![T::ZERO; kernel.parameters().count()];
    let gradient = 3 * fit + slopes.len().saturating_sub(1) * n * row;
    rows.time("gradient", gradient, || Training::new(gp).gradient(x.clone(), &y, &mut slopes));
    if name != RBF.0 || d != 3 {
        return;
    }

    rows.time("leave_one_out", fit + n * n * n / 6, || gp.leave_one_out::<T>(x.clone(), &y));
    let (mut random, mut draw) = (Xoshiro256PlusPlus::seed_from_u64(1), [T::ZERO; QUERIES]);
    let sample = QUERIES * (row + solve) + QUERIES * QUERIES * (n + row / n + QUERIES / 3) / 2;
    rows.time("sample", sample, || {
        model.sample(Belief::Posterior, z.clone(), &mut random, &mut draw)
    });

    let stream = points(n + 9999, d);
    let mut stream = stream[n * d..].chunks(d).cycle();
    let (window, basis) = (Window::new(n), Basis::new(n.min(100)).forget(0.9999));
    let mut window = window.start(&model, vec![T::ZERO; window.memory_len(&model)]).unwrap();
    let mut basis = basis.start(&model, vec![T::ZERO; basis.memory_len(&model)]).unwrap();
    window.set_gate(Gate::OFF);
    basis.set_gate(Gate::OFF);
    let mut next = || stream.next().map(|point| (point, target(point))).unwrap();
    rows.time("window", row + 5 * solve, || {
        let (point, target) = next();
        window.learn(point, target)
    });
    let m = basis.points();
    rows.time("basis", m * row / n + 5 * m * m, || {
        let (point, target) = next();
        basis.learn(point, target)
    });
}

fn survey<T: Real>(criterion: &mut Criterion) {
    FAMILIES.into_iter().for_each(|family| calls::<T>(criterion, family, 211, 3));
    [7, 27, 211, 1111, 5000].into_iter().for_each(|n| calls::<T>(criterion, RBF, n, 3));
    [1, 21, 784].into_iter().for_each(|d| calls::<T>(criterion, RBF, 211, d));
}

/// Here an element is a byte of text or of a file.
fn text_and_files(criterion: &mut Criterion) {
    let mut rows = Rows(criterion.benchmark_group("files"));
    let text = "relu_nngp(depth=5, w=2, b=0.05) + rbf(l=1) + white(v=0.1)";
    rows.time("parse", text.len(), || Kernel::parse(text));

    let (kernel, inputs) = (Kernel::parse(text).unwrap(), &points(211, 3));
    let targets = &inputs.chunks(3).map(target).collect::<Vec<_>>();
    let model = Gp::new(&kernel).fit::<f64>(inputs.chunks(3), targets).unwrap();
    let contents = || Contents::new(&model).training_data(TrainingData { inputs, targets });
    let mut words = vec![0u64; contents().file_len() / 8];
    let bytes = bytemuck::cast_slice_mut(&mut words);
    rows.time("save", bytes.len(), || contents().write(bytes));
    rows.time("open", bytes.len(), || ModelFile::<f64>::open(bytes).map(drop));
    rows.time("export", bytes.len(), || Export::new(contents()).run());
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .nresamples(1001)
        .warm_up_time(Duration::from_millis(20))
        .measurement_time(Duration::from_millis(100));
    targets = text_and_files, survey<f64>, survey<f32>
}
criterion_main!(benches);
