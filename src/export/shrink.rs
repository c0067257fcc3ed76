//! Meeting the budgets for flash and RAM.

use alloc::vec::Vec;

use super::check::{Standard, TEST_VECTORS};
use super::products::expand;
use super::{Arithmetic, Export, Exported, Form, Refusal, greedy};
use crate::kernel::padded;
use crate::train::baselines;
use crate::{Error, Model, VarianceMethod};

/// The shares of a straight line's error that an export must get below, if the exact model did.
const BETTER: f64 = 0.98;
const CLEARLY_BETTER: f64 = 0.95;

/// The bytes that a model takes.
#[derive(Clone, Copy)]
struct Size {
    flash: usize,
    ram: usize,
}

impl<S: AsRef<str>> Export<'_, S> {
    /// The export with the most points that the budgets allow, up to `most`. It may be inaccurate.
    pub(super) fn within_budget(
        &self,
        most: usize,
        standard: &Standard<'_>,
    ) -> Result<Exported, Refusal> {
        let exact = &self.contents.model;
        let mut unforeseen = Size { flash: 0, ram: 0 };
        let mut points = exact.points().min(most);
        let mut form = if points < exact.points() { Form::Basis } else { Form::Whole };
        loop {
            let size = self.least_size(points, form)?;
            let (flash, ram) = (size.flash + unforeseen.flash, size.ram + unforeseen.ram);
            if points > 1 && (flash > self.device.flash || ram > self.device.ram) {
                (form, points) = (Form::Basis, points - 1);
                continue;
            }

            let exported = if form == Form::Whole {
                self.convert(exact, form, standard)?
            } else {
                let basis = self.best_basis(points, standard)?;
                points = basis.points();
                self.convert(&basis.borrowed(), form, standard)?
            };
            match points {
                _ if self.allows(&exported) => return Ok(exported),
                1 if exported.ram() > self.device.ram => return Err(Refusal::Ram(exported.ram())),
                1 => return Err(Refusal::Flash(exported.bytes().len())),
                _ => {}
            }
            let size = self.least_size(points, form)?;
            unforeseen.flash = exported.bytes().len().saturating_sub(size.flash);
            unforeseen.ram = exported.ram().saturating_sub(size.ram);
        }
    }

    /// Refuses a basis so small that a straight line would do as well, if the exact model did better.
    pub(super) fn check_worth(
        &self,
        exported: &Exported,
        standard: &Standard<'_>,
    ) -> Result<(), Refusal> {
        if exported.form != Form::Basis {
            return Ok(());
        }
        let (points, targets) = standard.all_rows();
        let judged = exported.accuracy.iter().zip(baselines(points, targets)?);
        let mut refusals = judged.zip(self.contents.model.noises()).map(|((own, line), noise)| {
            let (rmse, line_rmse) = (own.training_rmse, line.linear_rmse.or(line.constant_rmse)?);
            // A model is nearer to its own training rows than to new ones, which have all the noise.
            let exact_rmse = own.exact_training_rmse.max(libm::sqrt(noise));
            (exact_rmse < CLEARLY_BETTER * line_rmse && rmse >= BETTER * line_rmse)
                .then_some(Refusal::NoBetterThanALine { rmse, line_rmse })
        });
        // A classifier can do without a good score for each class.
        let refusal = match self.contents.sharpness {
            Some(_) => refusals.reduce(Option::and).flatten(),
            None => refusals.find_map(|refusal| refusal),
        };
        refusal.map_or(Ok(()), Err)
    }

    /// Of two ways to choose so many points, the one that loses less.
    fn best_basis(
        &self,
        points: usize,
        standard: &Standard<'_>,
    ) -> Result<Model<f64, Vec<f64>>, Error> {
        let exact = &self.contents.model;
        let pivoted = exact.compress::<f64>(points)?;
        if 2 * pivoted.points() > greedy::CANDIDATES {
            return Ok(pivoted);
        }
        let Ok(greedy) = greedy::compress(exact, standard, pivoted.points()) else {
            return Ok(pivoted);
        };
        // Pivoting guards the edges better, so the other has to win clearly.
        Ok(if standard.loss(&greedy)? < 0.9 * standard.loss(&pivoted)? { greedy } else { pivoted })
    }

    pub(super) fn allows(&self, exported: &Exported) -> bool {
        exported.bytes().len() <= self.device.flash && exported.ram() <= self.device.ram
    }

    /// What so many points take in arrays. A file's other parts show once it is written.
    fn least_size(&self, points: usize, form: Form) -> Result<Size, Refusal> {
        let exact = &self.contents.model;
        let (features, targets) = (exact.layout.shape.features, exact.targets());
        let vectors = TEST_VECTORS * (exact.inputs() + targets);
        let (kept, scratch) = if self.device.arithmetic == Arithmetic::Fixed {
            let terms = expand(exact.posterior().program)?;
            let terms = terms.iter().filter(|term| !term.factors.is_empty() && !term.is_plane());
            (points * terms.map(|term| term.features() + targets).sum::<usize>(), 0)
        } else {
            let method = match form {
                _ if !self.keeps_variance() => VarianceMethod::MeanOnly,
                Form::Whole => exact.variance_method(),
                _ => VarianceMethod::Basis,
            };
            let arrays = padded(points) * (features + targets) + method.data_len(points, targets);
            (arrays, features + method.scratch_len(points))
        };
        let size = self.device.arithmetic.number_size();
        Ok(Size { flash: (kept + vectors) * size, ram: scratch * size })
    }
}
