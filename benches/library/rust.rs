//! The library's own calls.

use criterion::Criterion;
use picogp::export::Export;
use picogp::file::{Contents, ModelFile, TrainingData};
use picogp::online::{Basis, Gate, Window};
use picogp::train::Training;
use picogp::{Belief, Gp, Kernel, Real};
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Rows;
use crate::cases::{Case, points, target};

const QUERIES: usize = 333;

pub fn calls<T: Real>(criterion: &mut Criterion, case: Case) {
    let mut rows = Rows::new(criterion, format!("{}/{}", T::PRECISION, case.name()));
    let (Case { n, d, .. }, kernel) = (case, Kernel::parse(case.family.1).unwrap());
    let (gp, x, z) = (Gp::new(&kernel).noise(0.1), points(n, d), case.later_points(QUERIES));
    let (x, z) = (x.chunks(d), z.chunks(d));
    let y: Vec<f64> = x.clone().map(target).collect();
    let (model, query) = (gp.fit::<T>(x.clone(), &y).unwrap(), z.clone().next().unwrap());

    let [row, solve, fit] = case.costs();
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
    if !case.is_plain() {
        return;
    }

    rows.time("leave_one_out", fit + n * n * n / 6, || gp.leave_one_out::<T>(x.clone(), &y));
    let (mut random, mut draw) = (Xoshiro256PlusPlus::seed_from_u64(1), [T::ZERO; QUERIES]);
    let sample = QUERIES * (row + solve) + QUERIES * QUERIES * (n + row / n + QUERIES / 3) / 2;
    rows.time("sample", sample, || {
        model.sample(Belief::Posterior, z.clone(), &mut random, &mut draw)
    });

    let stream = case.later_points(9999);
    let mut stream = stream.chunks(d).cycle();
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

/// Here an element is a byte of text or of a file.
pub fn text_and_files(criterion: &mut Criterion) {
    let mut rows = Rows::new(criterion, "files".into());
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
