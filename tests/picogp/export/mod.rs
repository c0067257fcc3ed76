//! Export: mean-only models, self-tests, budgets, fixed point and generated source.

mod budgets;
mod cures;
mod fixed;
mod source;
mod stored;

use std::assert_matches;

use picogp::export::{Export, Exported, Refusal};
use picogp::file::{Contents, ModelFile, TrainingData};
use picogp::{Gp, Mean, Model};

use crate::support::{Random, Rows, kernel};

/// Bytes on an 8-byte boundary.
fn aligned(bytes: &[u8]) -> Vec<u64> {
    bytemuck::pod_collect_to_vec(bytes)
}

/// An exact model and its data.
struct Fitted {
    exact: Model<f64, Vec<f64>>,
    inputs: Vec<f64>,
    targets: Vec<f64>,
}

impl Fitted {
    fn new(text: &str, mean: Mean, points: &Rows, targets: &Vec<f64>) -> Self {
        let exact = Gp::new(&kernel(text)).mean(mean).fit(points, targets).unwrap();
        Self { exact, inputs: points.concat(), targets: targets.clone() }
    }

    /// Of a smooth function in the cube from −2 to 2.
    fn smooth(text: &str, points: usize, inputs: usize) -> Self {
        let mut random = Random(7);
        let points = random.points(points, inputs);
        Self::new(text, Mean::Average, &points, &random.targets(&points, 0.05))
    }

    fn contents(&self) -> Contents<'_, f64> {
        let data = TrainingData { inputs: &self.inputs, targets: &self.targets };
        Contents::new(&self.exact).training_data(data)
    }

    fn export(&self, set: impl FnOnce(Export<'_>) -> Export<'_>) -> Result<Exported, Refusal> {
        set(Export::new(self.contents())).run()
    }
}

#[test]
fn an_export_keeps_the_promise_at_fresh_points_and_is_the_same_each_time() {
    let mut random = Random(3);
    let timed = |x: Vec<f64>| vec![1.7e9 + 10.0 * x[0], x[1]];
    let near = random.points(60, 2);
    let targets = random.targets(&near, 0.05);
    let points = near.into_iter().map(timed).collect();
    let text = "matern52(l=[10, 1]) + 0.1 * linear(dims=[1]) + white(v=0.003)";
    let fitted = Fitted::new(text, Mean::Linear, &points, &targets);

    let exported = fitted.export(|export| export).unwrap();
    assert_eq!(exported.bytes(), fitted.export(|export| export).unwrap().bytes());
    let file = ModelFile::<f32>::open(exported.bytes()).unwrap();
    assert_eq!((file.self_test(), file.training_data()), (Ok(()), None));
    assert_eq!(exported.scratch, file.model().scratch_len());
    let mut worst = 0.0f64;
    for x in random.points(200, 2).into_iter().map(timed) {
        let (found, exact) = (file.model().predict(&x).unwrap(), fitted.exact.predict(&x).unwrap());
        worst = worst.max((f64::from(found.mean) - exact.mean).abs());
        worst = worst.max((f64::from(found.sd()) - exact.sd()).abs());
    }
    let reported = exported.accuracy[0].max_error;
    assert!(worst < 1e-3 && (0.5 * worst..20.0 * worst).contains(&reported), "{worst} {reported}");
}

#[test]
fn a_model_that_f32_would_break_is_refused() {
    use picogp::export::Arithmetic;

    let points: Rows = (0..40).map(|i| vec![f64::from(i) / 39.0]).collect();
    let mut random = Random(1);
    let targets = points.iter().map(|x| x[0] + 1e-4 * random.normal()).collect();
    let fitted = Fitted::new("100 * rbf(l=10) + white(v=1e-8)", Mean::Average, &points, &targets);
    for arithmetic in [Arithmetic::F32, Arithmetic::Fixed] {
        let refusal = fitted.export(|export| export.arithmetic(arithmetic)).unwrap_err();
        assert_matches!(refusal, Refusal::Inaccurate { share: 10.0.., .. }, "{refusal}");
    }
    let wide = fitted.export(|export| export.arithmetic(Arithmetic::F64)).unwrap();
    assert_eq!(ModelFile::<f64>::open(wide.bytes()).unwrap().self_test(), Ok(()));

    let huge = Fitted::new("1e80 * rbf() + white(v=1e78)", Mean::Average, &points, &targets);
    let refusal = huge.export(|export| export).unwrap_err();
    assert!(refusal.to_string().contains("out of range"), "{refusal}");
    assert_eq!(Export::new(Contents::new(&huge.exact)).run().unwrap_err(), Refusal::NoTrainingData);
}

#[test]
fn a_saved_model_gives_back_its_settings_and_another_model_is_noticed() {
    let mut random = Random(5);
    let points = random.points(20, 2);
    let (targets, kernel) = (random.targets(&points, 0.1), kernel("rbf() + white(v=0.01)"));
    let (inputs, plain) = (points.concat(), Gp::new(&kernel));
    let data = TrainingData { inputs: &inputs, targets: &targets };
    let means = [Mean::Zero, Mean::Linear, Mean::Constant(2.0)].map(|mean| plain.mean(mean));
    for gp in means.into_iter().chain([plain.standardize().noise(0.5)]) {
        let rounded = gp.fit::<f32>(&points, &targets).unwrap();
        let words = aligned(&Contents::new(&rounded).training_data(data).to_vec().unwrap());
        let file = ModelFile::<f32>::open(bytemuck::cast_slice(&words)).unwrap();
        let export = |gp: Gp<'_>| {
            let exact = gp.fit::<f64>(&points, &targets).unwrap();
            Export::new(Contents::new(&exact).training_data(data)).fitted_in_f32(&rounded).run()
        };
        assert!(export(file.gp(&kernel)).unwrap().accuracy[0].max_error < 1e-4);
        assert_eq!(export(plain.mean(Mean::Constant(-9.0))).unwrap_err(), Refusal::Mismatch);
    }
}

#[test]
fn stored_settings_give_back_what_the_model_alone_cannot_show() {
    // The targets average zero, and a point is repeated.
    let (inputs, targets, kernel) =
        ([0.0, 1.0, 1.0], [-2.0, 0.5, 1.5], kernel("rbf() + white(v=1)"));
    let (plain, other_targets) = (Gp::new(&kernel), [4.0, 7.0, 6.0]);
    let means = [Mean::Zero, Mean::Linear, Mean::Constant(2.0)].map(|mean| plain.mean(mean));
    for gp in means.into_iter().chain([plain, plain.merge_repeats().standardize().noise(1e-7)]) {
        let model = gp.fit::<f32>(inputs, targets).unwrap();
        let words = aligned(&Contents::new(&model).fitted_by(gp).to_vec().unwrap());
        let file = ModelFile::<f32>::open(bytemuck::cast_slice(&words)).unwrap();
        let refit = |gp: Gp<'_>| {
            let model = gp.fit::<f64>(inputs, other_targets).unwrap();
            (model.points(), model.predict(3).unwrap())
        };
        assert_eq!(refit(file.gp(&kernel)), refit(gp));
        assert_eq!(file.kernel_text(), Some(&*kernel.to_string()));
    }
}
