//! Fitting a target that holds class labels.

use anyhow::{Result, ensure};
use picogp::classify::one_hot;
use picogp::file::Contents;
use picogp::{Point, Precision, Real};
use serde_json::json;

use super::{Fit, Fitted, MeanChoice, SolverChoice};
use crate::dataset::Dataset;
use crate::kernel_text::KernelText;
use crate::progress;
use crate::scores::{ClassScores, Scores};

impl Fit {
    pub(super) fn fit_classes<T: Real>(&self, text: &KernelText) -> Result<Fitted> {
        ensure!(
            self.mean != MeanChoice::Linear
                && self.solver != SolverChoice::Cg
                && !self.scale_targets,
            "`--classify` cannot go with `--mean linear`, `--solver cg` or `--scale-targets`"
        );
        let (data, labels) = &Dataset::for_classifying(&self.data, &self.columns, &self.reading)?;
        ensure!(
            data.rows() <= self.largest_factor() || self.solver == SolverChoice::Cholesky,
            "a classifier of over {} rows takes over {} GiB; use fewer, or raise `--memory`",
            self.largest_factor(),
            self.memory
        );
        let explain = |error| self.explain(error, text, data);
        let each_class =
            |row| (0..labels.len()).map(move |class| f64::from(Point::input(&row, class)));
        let targets: Vec<f64> = one_hot(data.targets())?.flat_map(each_class).collect();
        let rows = || targets.chunks_exact(labels.len());
        let written = (self.gp(&text.kernel), &*text.kernel);
        let found = self.search.run(written, T::PRECISION, data, rows()).map_err(explain)?;

        let gp = found.gp();
        let classifier =
            progress::during("fitting", || gp.fit_classifier::<T>(data.points(), data.targets()));
        let classifier = classifier.map_err(explain)?;
        let mut fields = self.describe(classifier.model(), &found, data);

        let judging = progress::bar("judging", None);
        let left_out = gp.leave_one_out::<f64>(data.points(), rows()).map_err(explain)?;
        let fits_f32 = T::PRECISION == Precision::F32
            || gp.fit_classifier::<f32>(data.points(), data.targets()).is_ok();
        drop(judging);
        let mut scores: Vec<T> = left_out.iter().map(|score| T::from_f64(score.mean)).collect();
        let ClassScores { accuracy, log_loss } =
            ClassScores::new(&classifier, &mut scores, &data.outputs);
        let mut counts = vec![0; labels.len()];
        data.outputs.iter().for_each(|&class| counts[class as usize] += 1);
        let constant = f64::from(counts.iter().copied().max().unwrap_or(0)) / data.rows() as f64;
        let verdict = if accuracy > constant { "better" } else { "no better" };

        let judgement = [
            ("fits_f32", json!(fits_f32)),
            ("target", json!(data.target_names[0])),
            ("classes", json!(labels)),
            ("class_rows", json!(counts)),
            ("noise", json!(found.kernel().noise().unwrap_or(0.0))),
            ("sharpness", json!(classifier.sharpness().to_f64())),
            ("loo_rmse", json!(Scores::each(1, &left_out, &targets)[0].rmse)),
            ("loo_accuracy", json!(accuracy)),
            ("loo_log_loss", json!(log_loss)),
            ("constant_accuracy", json!(constant)),
            ("verdict", json!(format!("{verdict} than always naming the commonest class"))),
        ];
        judgement.into_iter().for_each(|(name, value)| fields[name] = value);

        let contents = Contents::classifier(&classifier).fitted_by(gp);
        let contents =
            contents.names(&data.input_names, labels).label_column(&data.target_names[0]);
        self.pack(contents, data, &targets, fields)
    }
}
