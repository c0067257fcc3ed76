//! Exporting in `f32` or `f64`.

use alloc::vec;
use alloc::vec::Vec;
use core::range::Range;

use super::check::{Answer, Standard, TEST_VECTORS};
use super::exported::File;
use super::{Export, Exported, Form, Refusal};
use crate::file::ModelFile;
use crate::gp::Layout;
use crate::kernel::Coordinate;
use crate::{Error, Model, Prediction, Real, Simd};

impl<S: AsRef<str>> Export<'_, S> {
    /// Ships the `fitted` model if there is one, and otherwise `model` rounded.
    pub(super) fn in_floats<T: Real + Coordinate>(
        &self,
        model: &Model<f64, &[f64]>,
        fitted: Option<Model<T, &[T]>>,
        form: Form,
        standard: &Standard<'_>,
    ) -> Result<Exported, Refusal> {
        let (has_variance, rounded) = (self.keeps_variance(), core::cell::OnceCell::new());
        let whole = fitted.unwrap_or_else(|| {
            let kept = if has_variance { model.borrowed() } else { model.mean_only() };
            rounded.get_or_init(|| round::<T>(&kept)).borrowed()
        });
        let mut shipped = if has_variance { whole.borrowed() } else { whole.mean_only() };
        (shipped.summary.log_likelihood, shipped.summary.is_log) = (None, self.is_log);

        let vectors = test_vectors::<T>(model, standard)?;
        let bytes = self.contents.with_model(shipped).test_vectors(&vectors).to_vec();
        let out_of_range = self.device.arithmetic.out_of_range();
        let file = File::new(&bytes.or(Err(out_of_range))?);
        let opened = ModelFile::<T>::open(file.bytes()).or(Err(out_of_range))?;

        let whole = opened.model().with_simd(Simd::PORTABLE);
        let device = whole.latent();
        let mut scratch = vec![T::ZERO; device.scratch_len()];
        let mut predictions = vec![Prediction::default(); device.targets()];
        let mut answer = |point: &[f64], wants_sd: bool, answers: &mut [Answer]| {
            if wants_sd && has_variance {
                device.predict_in(&mut scratch, point, &mut predictions).ok()?;
                for (answer, found) in answers.iter_mut().zip(&predictions) {
                    *answer = (found.mean.to_f64(), Some(found.sd().to_f64()));
                }
            } else {
                for (target, answer) in answers.iter_mut().enumerate() {
                    *answer = (device.target(target).ok()?.mean(point).ok()?.to_f64(), None);
                }
            }
            Some(())
        };
        let accuracy = standard.measure(&self.expected(model, form, standard)?, &mut answer);
        let exported = Exported {
            arithmetic: self.device.arithmetic,
            form,
            cure: None,
            points: device.points(),
            has_variance,
            scratch: device.scratch_len(),
            accuracy: accuracy.ok_or(out_of_range)?,
            scales: Vec::new(),
            columns: (*opened).into(),
            file,
        };
        if exported.is_accurate() {
            ModelFile::<T>::open(exported.bytes())?.self_test().or(Err(out_of_range))?;
        }
        Ok(exported)
    }
}

/// The first probes, rounded to `T`, with what `model` predicts there.
pub fn test_vectors<T: Real>(
    model: &Model<f64, &[f64]>,
    standard: &Standard<'_>,
) -> Result<Vec<T>, Error> {
    let points = standard.probes().take(TEST_VECTORS).flatten();
    let points: Vec<f64> = points.map(|input| input.to_precision::<T>().to_f64()).collect();
    let points = points.chunks_exact(model.inputs());
    let predictions = model.predictions(points.clone())?;
    let mut expected = predictions.iter().zip(&standard.tolerances);
    let mut vectors = Vec::new();
    for point in points {
        let answers = expected.by_ref().take(model.targets());
        let answers = answers.flat_map(|(exact, &tolerance)| [exact.mean, exact.sd(), tolerance]);
        vectors.extend(point.iter().copied().chain(answers).map(T::from_f64));
    }
    Ok(vectors)
}

/// The same model, with each number rounded to `T`.
fn round<T: Real>(model: &Model<f64, &[f64]>) -> Model<T, Vec<T>> {
    let (posterior, from) = (model.posterior(), &model.layout);
    let mut memory = Vec::new();
    let mut append = |numbers: &[f64]| -> Range<usize> {
        memory.extend(numbers.iter().copied().map(T::from_f64));
        (memory.len() - numbers.len()..memory.len()).into()
    };
    let [priors, features, weights, solver, program] =
        from.parts().map(|part| append(&model.memory[part]));

    // Those two hold words and origins as well as plain numbers.
    posterior.program.convert(&mut memory[program]);
    posterior.priors().convert(&mut memory[priors]);

    let layout = Layout { priors, features, weights, solver, program, ..*from };
    Model { memory, layout, summary: model.summary.to_precision(), simd: model.simd }
}
