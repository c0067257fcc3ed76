//! Any bytes as any kind of model file, with the checksum mended so that they get past it.

use picogp::file::{Description, GridFile, IntegerFile, ModelFile, SavedLearner};
use picogp::online::{Basis, Method, Window};
use picogp::{Coordinate, Model, Prediction, Real};

use super::files::Buffer;

/// A file may rightly describe more than is quick to run.
const MOST_NUMBERS: usize = 1 << 14;

/// Whatever opens gives errors or sound answers.
pub fn run(bytes: &[u8]) {
    open_as_each_kind(Buffer::mended(bytes).bytes());
}

/// Uses the file as each kind that it opens as, and says whether there was one.
pub fn open_as_each_kind(bytes: &[u8]) -> bool {
    floats::<f32>(bytes) | floats::<f64>(bytes) | integers(bytes).is_some()
}

fn floats<T: Real + Coordinate>(bytes: &[u8]) -> bool {
    let learners = [learner::<T, Window>(bytes), learner::<T, Basis>(bytes)];
    [model::<T>(bytes), grid::<T>(bytes)].iter().chain(&learners).any(Option::is_some)
}

fn queries(inputs: usize) -> Vec<Vec<f64>> {
    [0.0, 0.3, 1.0, -1e30].iter().map(|&x| vec![x; inputs.min(MOST_NUMBERS)]).collect()
}

fn model<T: Real + Coordinate>(bytes: &[u8]) -> Option<()> {
    let file = ModelFile::<T>::open(bytes).ok()?;
    read_texts(&file);
    let queries = queries(file.inputs());
    use_model(&file.model(), &queries);
    _ = file.self_test();
    if let Some(classifier) = file.classifier() {
        let mut shares = vec![T::ZERO; classifier.classes()];
        if let Ok(class) = classifier.classify(&queries[1], &mut shares) {
            let total: f64 = shares.iter().map(|share| share.to_f64()).sum();
            assert!(class < shares.len() && (total - 1.0).abs() < 1e-4, "{shares:?}");
        }
    }
    let (window, basis) = (Window::new(5), Basis::new(5));
    _ = window.start(&file.model(), vec![0.0f32; MOST_NUMBERS]);
    _ = basis.start(&file.model(), vec![0.0f32; MOST_NUMBERS]);
    Some(())
}

/// Asks a model all that it can be asked.
pub fn use_model<T: Real>(whole: &Model<T, &[T]>, queries: &Vec<Vec<f64>>) {
    whole.predictions(queries).unwrap_or_default().into_iter().for_each(assert_sound);
    assert_finite(&whole.means(queries).unwrap_or_default());

    let one = whole.target(whole.targets() - 1).unwrap();
    for model in [one.target(0), one.term(one.terms() - 1)].into_iter().flatten() {
        let mut covariance = vec![T::ZERO; queries.len().pow(2)];
        if model.covariance(queries, &mut covariance).is_ok() {
            assert_finite(&covariance);
        }
        for query in queries {
            assert_finite(model.mean(query).ok().as_slice());
            model.predict(query).into_iter().for_each(assert_sound);
            let [mut of_mean, mut of_variance] = [(); 2].map(|()| vec![T::ZERO; query.len()]);
            if let Ok(found) = model.predict_gradients(query, &mut of_mean, &mut of_variance) {
                assert_sound(found);
                assert_finite(&[of_mean, of_variance].concat());
            }
        }
    }
}

fn grid<T: Real + Coordinate>(bytes: &[u8]) -> Option<()> {
    let file = GridFile::<T>::open(bytes).ok()?;
    read_texts(&file);
    _ = file.self_test();
    let mut means = vec![T::ZERO; file.targets()];
    for query in queries(file.inputs()) {
        if file.grid().means(&query, &mut means).is_ok() {
            assert_finite(&means);
        }
    }
    Some(())
}

fn integers(bytes: &[u8]) -> Option<()> {
    let file = IntegerFile::open(bytes).ok()?;
    read_texts(&file);
    _ = file.self_test();
    let model = file.model();
    for scale in model.input_scales().chain(model.target_scales()) {
        _ = scale.encode(scale.decode(1000));
    }
    for x in [0, 1 << 20, i32::MIN, i32::MAX] {
        let class = model.classify(&vec![x; model.inputs()]);
        assert!(class.is_ok_and(|class| class < model.targets()));
    }
    Some(())
}

fn learner<T: Real, A: Method>(bytes: &[u8]) -> Option<()> {
    let file = SavedLearner::<T, A>::open(bytes).ok()?;
    let memory = vec![T::ZERO; file.memory_len().min(MOST_NUMBERS)];
    let Ok(mut learner) = file.restore(memory) else { return Some(()) };
    let mut found = vec![Prediction::default(); learner.targets()];
    for query in queries(learner.inputs()).iter().cycle().take(11) {
        if learner.predict_all(query, &mut found).is_ok() {
            found.iter().copied().for_each(assert_sound);
        }
        _ = learner.learn(query, vec![0.5; learner.targets()]);
    }
    learner.save(&mut vec![0; learner.file_len()]).unwrap();
    Some(())
}

fn read_texts(file: &Description<'_>) {
    assert!([0, file.inputs()].contains(&file.input_names().count()));
    assert!([0, file.targets()].contains(&file.target_names().count()));
    assert!([0, file.inputs()].contains(&file.input_units().count()));
}

#[track_caller]
fn assert_finite<T: Real>(numbers: &[T]) {
    assert!(numbers.iter().all(|number| number.is_finite()), "{numbers:?}");
}

fn assert_sound<T: Real>(found: Prediction<T>) {
    assert_finite(&[found.mean, found.variance, found.noise]);
    assert!(found.variance >= T::ZERO && found.noise >= T::ZERO, "{found:?}");
}
