//! What to ship when a device cannot hold the model as it was fitted.

use alloc::string::ToString;
use alloc::vec::Vec;
use core::cell::LazyCell;

use super::check::Standard;
use super::{Arithmetic, Cure, Export, Exported, Form, Refusal};
use crate::fastsum::Large;
use crate::file::Contents;
use crate::gp::Tuning;
use crate::train::{Objective, SAFE_RHO, Training};
use crate::{Gp, Mean, Solver};

/// Limits on a cure's error: below the first multiple of the fit's the search ends, and above the
/// second multiple of what the budget allows the export is refused.
const NEGLIGIBLE: f64 = 1.01;
const TOO_COSTLY: f64 = 1.5;
/// The ρ that a stand-in's kernel is trained for, and the ρ that raising its noise then gives it.
/// The higher the first, the nearer the kernel stays to the fitted one. The second must suit `f32`.
const RHOS: [[f64; 2]; 3] = [[0.5, 0.5], [50.0, 0.5], [SAFE_RHO, SAFE_RHO]];
/// A basis has fewer weights to cancel, so it may hold at these too.
const RHOS_OF_A_BASIS: [[f64; 2]; 2] = [[5.0, 5.0], [50.0, 50.0]];
/// The multiple of the promised bound up to which a stand-in is tried again with smaller weights.
const NEAR_MISS: f64 = 5.0;
/// A stand-in takes its mean from the fitted model, so its kernel needs only a rough search.
const TRAINING_POINTS: usize = 1024;
/// The room for a stand-in's kernel, which training keeps on the stack.
const NODES: usize = 512;

impl<S: AsRef<str>> Export<'_, S> {
    /// The model as it is if the device can hold that, and otherwise the cure that costs least.
    pub(super) fn cured(&self, standard: &Standard<'_>) -> Result<Exported, Refusal> {
        let plain = match self.within_budget(usize::MAX, standard) {
            Ok(plain) if plain.is_accurate() && plain.form == Form::Whole => return Ok(plain),
            Ok(plain) if plain.is_accurate() => {
                return Ok(better(plain, self.reweighted(standard)));
            }
            Ok(plain) => Some(plain),
            Err(Refusal::Inaccurate { .. }) => None,
            Err(refusal) => return Err(refusal),
        };
        let share = plain.as_ref().map_or(f64::INFINITY, Exported::share);
        // What the budget allows: the error of that export if the device did not round.
        let targets = plain.iter().flat_map(|plain| &plain.accuracy);
        let allowed = targets.fold(1.0, |most, own| own.unrounded_rmse_factor.max(most));

        let is_basis = plain.as_ref().is_some_and(|plain| plain.form == Form::Basis);
        let mut best = match plain {
            Some(plain) if plain.form == Form::Basis => self.with_fewer_points(plain, standard),
            _ if let Some(refitted) = self.refitted(standard) => return Ok(refitted),
            _ => None,
        };
        let lessons = LazyCell::new(|| self.lessons(standard));
        for gp in self.processes_to_retrain() {
            let mut has_whole = false;
            for rho in RHOS_OF_A_BASIS.into_iter().filter(|_| is_basis).chain(RHOS) {
                // With all the points, a lower ρ could only be further from the fit.
                if best.as_ref().is_some_and(|best| best.rmse_factor() <= NEGLIGIBLE)
                    || has_whole && rho[0] == SAFE_RHO
                {
                    break;
                }
                let stand_in =
                    lessons.as_ref().and_then(|lessons| self.stand_in(gp, rho, standard, lessons));
                let Some(stand_in) = stand_in else { continue };
                has_whole |= stand_in.form == Form::Whole;
                best = Some(better(stand_in, best));
            }
        }
        let is_near = |best: &Exported| {
            let mut targets = best.accuracy.iter();
            targets.all(|own| own.is_within_promise || own.rmse_factor <= TOO_COSTLY * allowed)
        };
        best.filter(is_near)
            .ok_or(Refusal::Inaccurate { arithmetic: self.device.arithmetic, share })
    }

    fn refitted(&self, standard: &Standard<'_>) -> Option<Exported> {
        let is_rounded = self.device.arithmetic == Arithmetic::F32 && self.fitted_in_f32.is_none();
        let (points, targets) = standard.all_rows();
        let fitted = self.contents.gp.filter(|_| is_rounded)?.fit::<f32>(points, targets).ok()?;
        let export = self.of(self.contents.with_model(self.contents.model.borrowed()));
        let exported = export.fitted_in_f32(&fitted).within_budget(usize::MAX, standard).ok()?;
        exported.is_accurate().then_some(Exported { cure: Some(Cure::Refitted), ..exported })
    }

    fn with_fewer_points(
        &self,
        mut exported: Exported,
        standard: &Standard<'_>,
    ) -> Option<Exported> {
        while !exported.is_accurate() {
            let fewer = Some(exported.points * 7 / 8).filter(|&fewer| fewer > 0)?;
            exported = self.within_budget(fewer, standard).ok()?;
        }
        Some(Exported { cure: Some(Cure::FewerPoints), ..exported })
    }

    /// The fitted process, and then the same with a trend, which spares the kernel most of the
    /// work. A prior mean that the user chose says what holds far from the data, and so stays.
    fn processes_to_retrain(&self) -> impl Iterator<Item = Gp<'_>> {
        let may_trend = |gp: &Gp<'_>| gp.mean == Mean::Average && self.contents.sharpness.is_none();
        let with_trend = self.contents.gp.filter(may_trend).map(|gp| gp.mean(Mean::Linear));
        self.contents.gp.into_iter().chain(with_trend)
    }

    /// The exact model's answers at other probes than those that an export is checked at.
    fn lessons<'s>(&self, standard: &Standard<'s>) -> Option<Standard<'s>> {
        Standard::new(&self.contents.model, standard.data, 1).ok()
    }

    /// The basis of the fitted kernel, with the weights that best reproduce the fitted mean.
    fn reweighted(&self, standard: &Standard<'_>) -> Option<Exported> {
        let lessons = self.lessons(standard)?;
        let contents = self.contents.with_model(self.contents.model.borrowed());
        let export = Export { lessons: Some((&lessons, 1.0)), ..self.of(contents) };
        export.within_budget(usize::MAX, standard).ok().filter(Exported::is_accurate)
    }

    fn stand_in(
        &self,
        gp: Gp<'_>,
        [trained_rho, rho]: [f64; 2],
        standard: &Standard<'_>,
        lessons: &Standard<'_>,
    ) -> Option<Exported> {
        // The quietest rows would set the limit for all. New readings keep their own noise.
        let multiples: Vec<f64> =
            gp.tuning.multiples.iter().map(|multiple| multiple.max(1.0)).collect();
        let gp = Gp { tuning: Tuning { multiples: &multiples, ..gp.tuning }, ..gp };
        let (points, targets) = standard.all_rows();
        let training = Training::new(gp)
            .objective(Objective::Marginal)
            .restarts(0)
            .max_points(TRAINING_POINTS);
        let mut trained =
            training.for_checked_f32(trained_rho).run::<f64, NODES>(points, targets).ok()?;
        // Training has put the noise last.
        let mut values: Vec<f64> = trained.kernel.parameters().map(|own| own.value).collect();
        *values.last_mut()? *= trained_rho / rho;
        trained.kernel.set_parameters(values);

        let (gp, (points, targets)) = (trained.gp(), standard.all_rows());
        let model = match gp.solver {
            Solver::Cholesky => gp.fit::<f64>(points, targets).ok()?,
            Solver::Cg(_) => gp.fit_large(Large::default(), points, targets).ok()?.model,
        };
        let contents = self.contents.with_model(model.borrowed()).fitted_by(gp);
        let mut export = Export { lessons: Some((lessons, 1.0)), ..self.of(contents) };
        let mut exported = export.within_budget(usize::MAX, standard).ok()?;
        // Smaller weights lose less to rounding, which can save a near miss.
        for restraint in [4.0, 16.0] {
            if !exported.is_accurate() && exported.share() < NEAR_MISS {
                export.lessons = Some((lessons, restraint));
                exported = export.within_budget(usize::MAX, standard).ok()?;
            }
        }
        if rho == SAFE_RHO && exported.form == Form::Basis {
            exported = export.with_fewer_points(exported, standard)?;
        }
        let adds_trend = self.contents.gp.is_some_and(|fitted| fitted.mean != gp.mean);
        let cure = Some(Cure::StandIn { kernel: trained.kernel.to_string(), adds_trend });
        exported.is_accurate().then_some(Exported { cure, ..exported })
    }

    /// The export of other contents to the same device.
    fn of<'b>(&self, contents: Contents<'b, f64, S>) -> Export<'b, S> {
        Export { device: self.device, is_log: self.is_log, ..Export::new(contents) }
    }
}

fn better(one: Exported, other: Option<Exported>) -> Exported {
    other.filter(|other| other.rmse_factor() < one.rmse_factor()).unwrap_or(one)
}
