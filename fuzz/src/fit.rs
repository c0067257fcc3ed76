//! An expression and points → fit → predict.

use picogp::file::{Contents, ModelFile};
use picogp::{Cg, Gp, Kernel, Mean, Model, Real, Simd, Solver};

use super::draw::Draw;
use super::files::Buffer;
use super::model_file::use_model;

type Rows = Vec<Vec<f64>>;

/// A fit is refused, or gives a model with sound answers that survives being saved.
pub fn run(bytes: &[u8]) {
    let (text, mut draw) = Draw::after_text(bytes);
    let Ok(kernel) = text.parse::<Kernel<512>>() else { return };
    let kernel = kernel.with_activation(|x| x.sin() + 0.5 * x);
    let inputs = kernel.min_inputs() + draw.below(4);
    // A deep kernel of a large image is rightly slow.
    if inputs > 12 {
        return;
    }
    let (count, targets) = (1 + draw.below(20), 1 + draw.below(2));
    let gp = settings(Gp::new(&kernel), &mut draw);
    let noises: Vec<f64> = (0..count).map(|_| draw.wild().abs()).collect();
    let gp = if draw.any() { gp.noise(&noises) } else { gp };
    let (x, y) = (draw.rows(count, inputs), draw.rows(count, targets));
    let queries = [draw.rows(2, inputs), x[..1].to_vec()].concat();
    if draw.any() {
        fit::<f32>(gp, &x, &y, &queries);
    } else {
        fit::<f64>(gp, &x, &y, &queries);
    }
}

fn settings<'a>(gp: Gp<'a>, draw: &mut Draw<'_>) -> Gp<'a> {
    let means = [Mean::Average, Mean::Zero, Mean::Linear, Mean::Constant(draw.wild())];
    let cg = Solver::Cg(Cg { max_iterations: 60, ..Cg::default() });
    let gp = gp.mean(draw.pick(&means)).solver(draw.pick(&[Solver::Cholesky, cg]));
    let gp = gp.simd(draw.pick(&Simd::available().collect::<Vec<_>>()));
    let options = [Gp::standardize, Gp::merge_repeats, Gp::scale_each_target, Gp::without_jitter];
    options.iter().fold(gp, |gp, option| if draw.any() { option(gp) } else { gp })
}

fn fit<T: Real>(gp: Gp<'_>, x: &Rows, y: &Rows, queries: &Rows) {
    let mut gram = vec![T::ZERO; x.len().pow(2)];
    if gp.gram(x, &mut gram).is_ok() {
        assert!(gram.iter().all(|entry| entry.is_finite()), "{gram:?}");
    }
    for left_out in gp.leave_one_out::<T>(x, y).unwrap_or_default() {
        assert!(left_out.mean.is_finite() && left_out.variance >= T::ZERO, "{left_out:?}");
    }

    let Ok(model) = gp.fit::<T>(x, y) else { return };
    let model: Model<T, _> = model.with_simd(Simd::best());
    let saved = Buffer::new(&Contents::new(&model).to_vec().expect("a model can be saved"));
    let opened = ModelFile::<T>::open(saved.bytes()).expect("a saved model opens").model();
    assert_eq!(opened.predictions(queries).ok(), model.predictions(queries).ok());
    use_model(&opened, queries);
}
