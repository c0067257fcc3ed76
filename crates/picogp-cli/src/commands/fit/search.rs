//! Training the kernel, unless it is to be used as written.

use std::slice::ChunksExact;

use clap::{Args, ValueEnum};
use picogp::train::{Objective, Trained, Training};
use picogp::{Error, Gp, Kernel, Precision};

use crate::dataset::Dataset;
use crate::kernel_text::NODES;
use crate::output::note;
use crate::progress;

#[derive(Args)]
#[command(next_help_heading = "Training")]
pub struct Search {
    /// Use the kernel exactly as written; noise that is not given is then zero
    #[arg(long)]
    pub no_train: bool,
    /// What to make as large as possible
    #[arg(long, default_value = "marginal", ignore_case = true)]
    objective: ObjectiveChoice,
    /// Random starts, after those from the kernel's text and the data's scales
    #[arg(long, value_name = "N", default_value_t = 3)]
    restarts: usize,
    /// The seed of the restarts and of the subset
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Train on a random subset of this many points; the model still uses all
    #[arg(long, value_name = "N", default_value_t = 2048, value_parser = clap::value_parser!(u32).range(2..))]
    train_points: u32,
}

#[derive(Clone, Copy, ValueEnum)]
enum ObjectiveChoice {
    /// The marginal likelihood
    Marginal,
    /// The leave-one-out likelihood
    Loo,
}

/// The process to fit.
pub struct Found<'a> {
    written: (Gp<'a>, &'a Kernel<NODES>),
    pub trained: Option<Box<Trained<'a, NODES>>>,
}

impl Found<'_> {
    pub fn gp(&self) -> Gp<'_> {
        self.trained.as_ref().map_or(self.written.0, |trained| trained.gp())
    }

    pub fn kernel(&self) -> &Kernel<NODES> {
        self.trained.as_ref().map_or(self.written.1, |trained| &trained.kernel)
    }

    /// How many of the kernel's numbers were learned.
    pub fn learned(&self) -> usize {
        self.trained.as_ref().map_or(0, |trained| trained.kernel.parameters().count())
    }
}

impl Search {
    /// Starts from a process and its kernel as they are `written`.
    pub fn run<'a>(
        &self,
        written: (Gp<'a>, &'a Kernel<NODES>),
        precision: Precision,
        data: &Dataset,
        targets: ChunksExact<'_, f64>,
    ) -> Result<Found<'a>, Error> {
        if self.no_train {
            return Ok(Found { written, trained: None });
        }
        let objective = match self.objective {
            ObjectiveChoice::Marginal => Objective::Marginal,
            ObjectiveChoice::Loo => Objective::LeaveOneOut,
        };
        let training = Training::new(written.0)
            .objective(objective)
            .restarts(self.restarts)
            .seed(self.seed)
            .max_points(self.train_points as usize)
            .for_precision(precision);
        let trained = progress::during("training", || {
            training.run::<f64, NODES>(data.points(), targets).map(Box::new)
        })?;
        if trained.rows < data.rows() {
            note(format_args!(
                "note: trained on a random {} of the {} rows; the model uses all",
                trained.rows,
                data.rows()
            ));
        }
        Ok(Found { written, trained: Some(trained) })
    }
}
