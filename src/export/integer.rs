//! Exporting in fixed point.

use alloc::vec::Vec;

use super::check::{Answer, Standard, TEST_VECTORS};
use super::exported::File;
use super::probes::ranges;
use super::products::{Term, expand};
use super::quantize::Quantizer;
use super::{Arithmetic, Export, Exported, Form, Refusal};
use crate::file::IntegerFile;
use crate::fixed::factor::{MAX_FEATURES, RUN};
use crate::fixed::{IntegerModel, MAX_POINTS, Scale};
use crate::{Model, Prediction};

/// The tables' errors, from the smallest tables to the finest.
const TOLERANCES: [f64; 5] = [1e-4, 1e-5, 2e-6, 4e-7, 1e-7];
/// The share of the promised error at which finer tables are not worth their flash.
const GOOD_ENOUGH: f64 = 0.1;
/// The bits that a column's largest value takes, which leaves room for 32 times as much.
const USED_BITS: i32 = 26;

impl<S: AsRef<str>> Export<'_, S> {
    pub(super) fn in_integers(
        &self,
        model: &Model<f64, &[f64]>,
        form: Form,
        standard: &Standard<'_>,
    ) -> Result<Exported, Refusal> {
        let terms = expand(model.posterior().program)?;
        let scratch = scratch_len(&terms, model.points())?;
        let expected = self.expected(model, form, standard)?;
        let inputs: Vec<Scale> = standard.bounds.iter().map(scale_for).collect();
        let targets = target_scales(standard, &expected, self.contents.sharpness.is_some());

        let out_of_range = self.device.arithmetic.out_of_range();
        let with_tolerance = |tolerance| {
            let posterior = model.posterior();
            let words = Quantizer { posterior, inputs: &inputs, targets: &targets, tolerance }
                .words(&terms);
            let sizes = [model.points(), inputs.len(), targets.len()];
            let vectors = test_vectors(IntegerModel::validate(&words, sizes)?, standard)?;
            let file = File::new(&self.contents.to_integers(model.points(), &words, &vectors));
            let opened = IntegerFile::open(file.bytes()).ok()?;

            let mut answer = |point: &[f64], _, answers: &mut [Answer]| {
                let point = encode(opened.model(), point)?;
                for (target, (answer, scale)) in answers.iter_mut().zip(&targets).enumerate() {
                    *answer = (scale.decode(opened.model().mean_of(target, &point).ok()?), None);
                }
                Some(())
            };
            Some(Exported {
                arithmetic: Arithmetic::Fixed,
                form,
                cure: None,
                points: model.points(),
                has_variance: false,
                scratch,
                accuracy: standard.measure(&expected, &mut answer)?,
                scales: [&inputs[..], &targets].concat(),
                columns: (*opened).into(),
                file,
            })
        };

        let mut best: Option<Exported> = None;
        for tolerance in TOLERANCES {
            let next = with_tolerance(tolerance).ok_or(out_of_range)?;
            // What keeps the promise gives way only to what is much better and still in budget.
            let is_gain = best.as_ref().is_none_or(|best| {
                !best.is_accurate() || (next.share() < 0.5 * best.share() && self.allows(&next))
            });
            if is_gain && best.insert(next).share() <= GOOD_ENOUGH {
                break;
            }
        }
        best.ok_or(out_of_range)
    }
}

/// The integers on the stack, if the model is within the limits.
fn scratch_len(terms: &[Term<'_>], points: usize) -> Result<usize, Refusal> {
    let factors = terms.iter().flat_map(|term| &term.factors);
    let features = factors.map(|step| step.features().len()).max().unwrap_or(0);
    if features > MAX_FEATURES {
        return Err(Refusal::TooMany { of: "features in a kernel", limit: MAX_FEATURES });
    }
    if points > MAX_POINTS {
        return Err(Refusal::TooMany { of: "points", limit: MAX_POINTS });
    }
    Ok(features + if terms.iter().any(|term| term.factors.len() > 1) { 2 * RUN } else { RUN })
}

fn scale_for(&[low, high]: &[f64; 2]) -> Scale {
    let size_from = |offset: i64| (low - offset as f64).abs().max((high - offset as f64).abs());
    let is_far = high > low && size_from(0) > 64.0 * (high - low);
    let offset = if is_far { libm::round(0.5 * (low + high)) as i64 } else { 0 };
    // The exponent of zero is 0, as if its size were about 1.
    Scale { offset, fraction_bits: USED_BITS - libm::frexp(size_from(offset)).1 }
}

/// Room for the readings and the means. A classifier's scores share a scale, so as to be compared.
fn target_scales(
    standard: &Standard<'_>,
    means: &[Prediction<f64>],
    is_shared: bool,
) -> Vec<Scale> {
    let means = means.iter().map(|prediction| prediction.mean);
    let values: Vec<f64> = means.chain(standard.data.targets.iter().copied()).collect();
    let ranges = ranges(&values, if is_shared { 1 } else { standard.targets });
    ranges.iter().map(scale_for).cycle().take(standard.targets).collect()
}

fn encode(model: IntegerModel<'_>, point: &[f64]) -> Option<Vec<i32>> {
    model.input_scales().zip(point).map(|(scale, &input)| scale.encode(input)).collect()
}

/// The first probes, with the model's own means, which every chip must give bit for bit.
fn test_vectors(model: IntegerModel<'_>, standard: &Standard<'_>) -> Option<Vec<i32>> {
    let mut vectors = Vec::new();
    for probe in standard.probes().take(TEST_VECTORS) {
        let point = encode(model, probe)?;
        vectors.extend(&point);
        for target in 0..model.targets() {
            vectors.push(model.mean_of(target, &point).ok()?);
        }
    }
    Some(vectors)
}
