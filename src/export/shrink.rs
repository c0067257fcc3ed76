//! Meeting the budgets for flash and RAM.

use alloc::vec::Vec;

use super::check::{Standard, TEST_VECTORS};
use super::products::expand;
use super::{Arithmetic, Export, Exported, Form, Refusal, greedy};
use crate::kernel::padded;
use crate::linalg::packed_len;
use crate::{Error, Model, Solver};

/// The bytes that a model takes.
#[derive(Clone, Copy)]
struct Size {
    flash: usize,
    ram: usize,
}

impl<S: AsRef<str>> Export<'_, S> {
    pub(super) fn within_budget(&self, standard: &Standard<'_>) -> Result<Exported, Refusal> {
        let exact = &self.contents.model;
        let mut unforeseen = Size { flash: 0, ram: 0 };
        let (mut form, mut points) = (Form::Whole, exact.points());
        loop {
            let size = self.least_size(points, form)?;
            let (flash, ram) = (size.flash + unforeseen.flash, size.ram + unforeseen.ram);
            if points > 1 && (flash > self.flash || ram > self.ram) {
                (form, points) = (Form::Basis, points - 1);
                continue;
            }

            let converted = if form == Form::Whole {
                self.convert(exact, form, standard)
            } else {
                let basis = self.best_basis(points, standard)?;
                points = basis.points();
                self.convert(&basis.borrowed(), form, standard)
            };
            match converted {
                Ok(exported) if self.allows(&exported) => return Ok(exported),
                Ok(exported) if points == 1 && exported.ram() > self.ram => {
                    return Err(Refusal::Ram(exported.ram()));
                }
                Ok(exported) if points == 1 => return Err(Refusal::Flash(exported.bytes().len())),
                Ok(exported) => {
                    let size = self.least_size(points, form)?;
                    unforeseen.flash = exported.bytes().len().saturating_sub(size.flash);
                    unforeseen.ram = exported.ram().saturating_sub(size.ram);
                }
                // A basis with points too close together has weights that cancel.
                Err(Refusal::Inaccurate { .. }) if form == Form::Basis && points > 1 => {
                    points = points * 7 / 8;
                }
                Err(refusal) => return Err(refusal),
            }
        }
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
        exported.bytes().len() <= self.flash && exported.ram() <= self.ram
    }

    /// What so many points take in arrays. A file's other parts show once it is written.
    fn least_size(&self, points: usize, form: Form) -> Result<Size, Refusal> {
        let exact = &self.contents.model;
        let (features, targets) = (exact.layout.shape.features, exact.targets());
        let vectors = TEST_VECTORS * (exact.inputs() + targets);
        let (kept, scratch) = if self.arithmetic == Arithmetic::Fixed {
            let terms = expand(exact.posterior().program)?;
            let terms = terms.iter().filter(|term| !term.factors.is_empty());
            (points * terms.map(|term| term.features() + targets).sum::<usize>(), 0)
        } else {
            let arrays = padded(points) * (features + targets);
            match exact.solver() {
                _ if !self.keeps_variance() => (arrays, features),
                Solver::Cg(_) if form == Form::Whole => (arrays + points, exact.scratch_len()),
                _ => (arrays + packed_len(points), features + padded(points)),
            }
        };
        let size = self.arithmetic.number_size();
        Ok(Size { flash: (kept + vectors) * size, ram: scratch * size })
    }
}
