//! Fitting targets that are quantities.

use anyhow::{Result, ensure};
use picogp::file::Contents;
use picogp::{Cg, Precision, Real, Solver};
use serde_json::Value;

use super::judge::Judgement;
use super::{Fit, LARGEST_FACTOR, MeanChoice, SolverChoice};
use crate::dataset::Dataset;
use crate::kernel_text::KernelText;
use crate::output::note;
use crate::progress;

impl Fit {
    pub(super) fn fit_regression<T: Real>(&self, text: &KernelText) -> Result<Value> {
        let data = &Dataset::for_fitting(&self.data, &self.columns, &self.reading)?;
        let explain = |error| self.explain(error, text, data);
        let written = (self.gp(&text.kernel), &*text.kernel);
        let found =
            self.search.run(written, T::PRECISION, data, data.targets()).map_err(explain)?;

        let gp = found.gp();
        let solver = self.choose_solver(found.kernel().noise() > Some(0.0), data)?;
        let model = progress::during("fitting", || {
            gp.solver(solver).fit::<T>(data.points(), data.targets())
        });
        let model = model.map_err(explain)?;
        let mut fields = self.describe(&model, &found, data);

        let slopes = if self.mean == MeanChoice::Linear { model.inputs() } else { 0 };
        let judgement = progress::during("judging", || {
            Judgement::new(gp, &model, data, found.learned() + slopes)
        });
        let judgement = judgement.map_err(explain)?;
        let is_limited = (found.trained.as_ref())
            .is_some_and(|trained| trained.at_precision_limit || !judgement.beats_a_constant);
        if is_limited && T::PRECISION == Precision::F32 {
            note(
                "note: f32 may be holding this model back; compare f64, or `--mean linear` on a trend",
            );
        }
        judgement.add_to(&mut fields);

        let contents = Contents::new(&model)
            .kernel(found.kernel())
            .names(&data.input_names, &data.target_names);
        self.save(contents, data, &data.outputs, &fields).map(|()| fields)
    }

    fn choose_solver(&self, has_noise: bool, data: &Dataset) -> Result<Solver> {
        match self.solver {
            SolverChoice::Cholesky => return Ok(Solver::Cholesky),
            SolverChoice::Auto if data.rows() <= LARGEST_FACTOR => return Ok(Solver::Cholesky),
            SolverChoice::Auto => {
                ensure!(
                    has_noise,
                    "over {LARGEST_FACTOR} rows need some noise; give `--noise`, or let training find it"
                );
                if data.distinct_points() <= LARGEST_FACTOR {
                    return Ok(Solver::Cholesky);
                }
            }
            SolverChoice::Cg => {}
        }
        note("note: with CG each sd takes a whole solve, so prefer `predict --mean-only`");
        Ok(Solver::Cg(Cg::default()))
    }
}
