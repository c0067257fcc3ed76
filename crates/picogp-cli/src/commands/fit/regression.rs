//! Fitting targets that are quantities.

use anyhow::{Result, ensure};
use picogp::fastsum::{Large, LargeFit};
use picogp::file::Contents;
use picogp::{Cg, Model, Precision, Real, Solver};
use serde_json::{Value, json};

use super::judge::Judgement;
use super::search::Found;
use super::{Fit, Fitted, MeanChoice, SolverChoice};
use crate::dataset::Dataset;
use crate::kernel_text::KernelText;
use crate::output::note;
use crate::progress;

impl Fit {
    pub(super) fn fit_regression<T: Real>(&self, text: &KernelText) -> Result<Fitted> {
        let data = &Dataset::for_fitting(&self.data, &self.columns, &self.reading)?;
        let explain = |error| self.explain(error, text, data);
        let written = (self.gp(&text.kernel), &*text.kernel);
        let found =
            self.search.run(written, T::PRECISION, data, data.targets()).map_err(explain)?;

        let solver = self.choose_solver(found.kernel().noise() > Some(0.0), T::PRECISION, data)?;
        let gp = found.gp().solver(solver);
        if solver == Solver::Cholesky || T::PRECISION == Precision::F32 {
            let model = progress::during("fitting", || gp.fit::<T>(data.points(), data.targets()));
            let model = model.map_err(explain)?;
            return self.finish(&model, self.describe(&model, &found, data), &found, text, data);
        }

        let large =
            Large { memory: self.memory_bytes().min(Large::default().memory), ..Large::default() };
        let fit =
            progress::during("fitting", || gp.fit_large(large, data.points(), data.targets()));
        let LargeFit { model, iterations, residual, log_likelihood, .. } = fit.map_err(explain)?;
        let mut fields = self.describe(&model, &found, data);
        fields["log_likelihood"] = json!(log_likelihood.map(|estimate| estimate.value));
        fields["log_likelihood_se"] = json!(log_likelihood.map(|estimate| estimate.standard_error));
        fields["iterations"] = json!(iterations);
        fields["residual"] = json!(residual);
        self.finish(&model, fields, &found, text, data)
    }

    /// Judges a model, and packs it with its report.
    fn finish<T: Real>(
        &self,
        model: &Model<T, Vec<T>>,
        mut fields: Value,
        found: &Found<'_>,
        text: &KernelText,
        data: &Dataset,
    ) -> Result<Fitted> {
        let slopes = if self.mean == MeanChoice::Linear { model.inputs() } else { 0 };
        let judgement = progress::during("judging", || {
            Judgement::new(found.gp(), model, data, found.learned() + slopes)
        });
        let judgement = judgement.map_err(|error| self.explain(error, text, data))?;
        let is_limited = (found.trained.as_ref())
            .is_some_and(|trained| trained.at_precision_limit || !judgement.beats_a_constant);
        if is_limited && T::PRECISION == Precision::F32 {
            note(
                "note: f32 may be holding this model back; compare f64, or `--mean linear` on a trend",
            );
        }
        judgement.add_to(&mut fields);

        let contents =
            Contents::new(model).fitted_by(found.gp()).names(&data.input_names, &data.target_names);
        self.pack(contents, data, &data.outputs, fields)
    }

    fn choose_solver(
        &self,
        has_noise: bool,
        precision: Precision,
        data: &Dataset,
    ) -> Result<Solver> {
        let largest = self.largest_factor();
        match self.solver {
            SolverChoice::Cholesky => return Ok(Solver::Cholesky),
            SolverChoice::Auto if data.rows() <= largest => return Ok(Solver::Cholesky),
            SolverChoice::Auto => {
                ensure!(
                    has_noise,
                    "over {largest} rows need some noise; give `--noise`, or let training find it"
                );
                if data.distinct_points() <= largest {
                    return Ok(Solver::Cholesky);
                }
                ensure!(
                    precision == Precision::F64,
                    "over {largest} distinct points need f64; fit in that, and `picogp export` for f32"
                );
            }
            SolverChoice::Cg => {}
        }
        note("note: with CG each sd takes a whole solve, so prefer `predict --mean-only`");
        Ok(Solver::Cg(Cg::default()))
    }
}
