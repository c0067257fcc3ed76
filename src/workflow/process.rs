//! A process that owns all that has been learned about it.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::rows::Rows;
use super::{NODES, Recipe};
use crate::classify::Classifier;
use crate::gp::Tuning;
use crate::train::{Trained, Training};
use crate::{Error, Gp, Kernel, Mean, Prediction, Real};

/// The evaluations that training may take to go on from a kernel that is nearly right: to the end,
/// and for a trial.
const TO_REFINE: usize = 100;
const TO_ADJUST: usize = 25;

#[derive(Clone)]
pub struct Process {
    pub kernel: Box<Kernel<NODES>>,
    pub mean: Mean,
    pub standardize: bool,
    pub own_scales: bool,
    /// As in a [`Tuning`].
    pub scales: Vec<f64>,
    pub profiles: Vec<f64>,
    pub training: Option<Outcome>,
}

/// How training went, as in [`Trained`].
#[derive(Clone, Copy)]
pub struct Outcome {
    pub objective: f64,
    pub rows: usize,
    pub at_precision_limit: bool,
    pub widening: f64,
}

impl Process {
    pub fn new(recipe: &Recipe, kernel: Box<Kernel<NODES>>, mean: Mean) -> Self {
        Self {
            kernel,
            mean,
            standardize: recipe.standardize,
            own_scales: recipe.scale_targets,
            scales: Vec::new(),
            profiles: Vec::new(),
            training: None,
        }
    }

    /// The settings for a fit to these rows.
    pub fn gp<'a>(&'a self, rows: &'a Rows) -> Gp<'a> {
        let (scales, profiles) = (&*self.scales, &*self.profiles);
        Gp {
            mean: self.mean,
            standardize: self.standardize,
            own_scales: self.own_scales && !rows.are_classes,
            noise: (!rows.known_noises.is_empty()).then(|| (&rows.known_noises).into()),
            tuning: Tuning {
                multiples: &rows.multiples,
                stride: rows.stride(),
                scales,
                profiles,
                widening: self.training.map(|outcome| outcome.widening),
            },
            ..Gp::new(&self.kernel).merge_repeats()
        }
    }

    /// Trained by the recipe, with any `change` to its settings.
    pub fn trained(
        &self,
        recipe: &Recipe,
        rows: &Rows,
        change: impl FnOnce(Training<'_>) -> Training<'_>,
    ) -> Result<Self, Error> {
        let rows = rows.for_training();
        let Some(training) = recipe.training(self.gp(&rows)) else { return Ok(self.clone()) };
        let trained = change(training).run::<f64, NODES>(rows.points(), rows.readings())?;
        let Trained { objective, rows, at_precision_limit, widening, .. } = trained;
        let (training, own_scales) = (
            Some(Outcome { objective, rows, at_precision_limit, widening }),
            trained.gp().own_scales,
        );
        Ok(Self { kernel: Box::new(trained.kernel), own_scales, training, ..self.clone() })
    }

    /// Trained further, on rows that are much like those it was trained on.
    pub fn refined(&self, recipe: &Recipe, rows: &Rows) -> Result<Self, Error> {
        self.trained(recipe, rows, |training| training.resume(TO_REFINE))
    }

    /// Roughly [`refined`](Self::refined).
    pub fn adjusted(&self, recipe: &Recipe, rows: &Rows) -> Result<Self, Error> {
        self.trained(recipe, rows, |training| training.resume(TO_ADJUST))
    }

    /// Whether its noise was left to training.
    pub fn learns_noise(&self) -> bool {
        self.training.is_some() && self.kernel.learns_noise()
    }

    /// Each reading's prediction from all the other rows. For classes the means are logits.
    pub fn left_out(&self, rows: &Rows) -> Result<Vec<Prediction<f64>>, Error> {
        let gp = self.gp(rows);
        if !rows.are_classes {
            return gp.leave_one_out(rows.points(), rows.readings());
        }
        let classifier = gp.fit_classes::<f64>(rows.points(), &rows.labels(), rows.targets)?;
        let mut scores = classifier.left_out(gp, rows.data())?;
        scores.iter_mut().for_each(|score| score.mean *= classifier.sharpness);
        Ok(scores)
    }

    /// What a fit to the `known` rows predicts at the `others`. For classes the means are logits.
    pub fn predictions(&self, known: &Rows, others: &Rows) -> Result<Vec<Prediction<f64>>, Error> {
        let gp = self.gp(known);
        if known.are_classes {
            let Classifier { model, sharpness } =
                gp.fit_classes::<f64>(known.points(), &known.labels(), known.targets)?;
            let logit = |score| Prediction { mean: score * sharpness, ..Prediction::default() };
            return Ok(model.means(others.points())?.into_iter().map(logit).collect());
        }
        let mut found =
            gp.fit::<f64>(known.points(), known.readings())?.predictions(others.points())?;
        let white = self.kernel.noise().unwrap_or(0.0);
        for (row, &noise) in found.chunks_mut(known.targets).zip(&others.known_noises) {
            row.iter_mut().for_each(|own| own.noise = white + noise);
        }
        Ok(found)
    }
}

impl<T: Real, M: AsRef<[T]>> Classifier<T, M> {
    /// Each row's scores from all the other rows, given the process and the data that it was fitted by.
    pub(super) fn left_out(
        &self,
        gp: Gp<'_>,
        data: crate::file::TrainingData<'_>,
    ) -> Result<Vec<Prediction<f64>>, Error> {
        let targets = data.targets.chunks_exact(self.model.targets());
        let mut scores = gp
            .leave_one_out::<f64>(data.inputs.chunks_exact(self.model.inputs()), targets.clone())?;
        // Calibration put the base rates in place of the prior means.
        for (class, prior) in self.model.posterior().priors().iter().enumerate() {
            let average = super::rows::average(targets.clone().map(|row| row[class]));
            let shift =
                prior.constant.to_f64() - if gp.mean == Mean::Average { average } else { 0.0 };
            scores.chunks_mut(self.model.targets()).for_each(|row| row[class].mean += shift);
        }
        Ok(scores)
    }
}
