//! The settings of a fit, and the choices that follow from them.

use alloc::boxed::Box;
use alloc::format;

use super::error::require;
use super::rows::Rows;
use super::{Error, NODES, Samples};
use crate::train::{Objective, Training};
use crate::{Cg, Gp, Kernel, Mean, Precision, Solver};

/// How to train, fit and judge a model. The defaults are those of `picogp fit`.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// The kernel to start from. With none, [`Objective::Posterior`] chooses a structure, and
    /// anything else takes `matern52(l=ard)`.
    pub kernel: Option<Box<Kernel<NODES>>>,
    /// The prior mean of a regression. With none it is the average, unless a plane is chosen.
    pub mean: Option<Mean>,
    /// A noise variance that is added to the kernel, and not learned.
    pub noise: Option<f64>,
    /// Whether to model the logarithms of the targets, which must be above zero.
    pub log_target: bool,
    /// Whether to fit every reading, however far it is from the others.
    pub keep_outliers: bool,
    /// Whether to [standardize](Gp::standardize) the inputs.
    pub standardize: bool,
    /// Whether each target has [its own scale](Gp::scale_each_target) even if the noise is fixed.
    pub scale_targets: bool,
    /// The precision to fit and predict in.
    pub precision: Precision,
    /// How to solve.
    pub solver: SolverChoice,
    /// The most bytes that [`SolverChoice::Auto`] gives a Cholesky factor.
    pub memory: usize,
    /// How to train; `None` uses the kernel as it is written.
    pub search: Option<Search>,
}

/// The settings of [training](Training).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Search {
    /// What to make as large as possible.
    pub objective: Objective,
    /// The random starts, after those from the kernel's text and the data's scales.
    pub restarts: usize,
    /// The seed of the restarts and of the subset.
    pub seed: u64,
    /// The size of the random subset that is trained on, if there are more points.
    pub points: usize,
}

/// Which [`Solver`] to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolverChoice {
    /// Cholesky while its factor fits [`Recipe::memory`], and then conjugate gradients.
    Auto,
    /// Cholesky.
    Cholesky,
    /// Conjugate gradients.
    Cg,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            kernel: None,
            mean: None,
            noise: None,
            log_target: false,
            keep_outliers: false,
            standardize: false,
            scale_targets: false,
            precision: Precision::F64,
            solver: SolverChoice::Auto,
            memory: usize::try_from(4u64 << 30).unwrap_or(usize::MAX),
            search: Some(Search {
                objective: Objective::Posterior,
                restarts: 3,
                seed: 0,
                points: 2048,
            }),
        }
    }
}

impl Recipe {
    /// Whether to go beyond a plain estimate: to set aside copies and bad readings, learn how the
    /// noise varies, and widen the error bars.
    pub(super) fn is_careful(&self) -> bool {
        self.search.is_some_and(|search| search.objective == Objective::Posterior)
    }

    pub(super) fn check(&self, samples: &Samples) -> Result<(), Error> {
        let has_white = self.kernel.as_ref().is_some_and(|kernel| kernel.noise().is_some());
        require(
            self.noise.is_none() || !has_white,
            "give the noise as `--noise` or as `white`, not both",
        )?;
        require(
            self.noise.is_none_or(|noise| noise >= 0.0 && noise.is_finite()),
            "`--noise` is a variance: finite, and not negative",
        )?;
        require(
            samples.noises.is_empty() || samples.target_names.len() == 1,
            "`--noise-column` is for one target",
        )?;
        if samples.classes.is_empty() { Ok(()) } else { self.check_for_classes(samples) }
    }

    /// Whether the memory holds a factor for each target.
    pub(super) fn has_room_for_factors(&self, rows: &Rows) -> bool {
        match self.solver {
            SolverChoice::Auto => rows.len() * rows.targets.isqrt() <= self.largest_factor(),
            SolverChoice::Cholesky => true,
            SolverChoice::Cg => false,
        }
    }

    pub(super) fn training<'a>(&self, gp: Gp<'a>) -> Option<Training<'a>> {
        let Search { objective, restarts, seed, points } = self.search?;
        let training = Training::new(gp).objective(objective).restarts(restarts).seed(seed);
        Some(training.max_points(points).for_precision(self.precision))
    }

    /// The most points whose factor, half a square of `f64`, is within the memory.
    fn largest_factor(&self) -> usize {
        (self.memory / 4).isqrt()
    }

    fn check_for_classes(&self, samples: &Samples) -> Result<(), Error> {
        require(
            self.mean != Some(Mean::Linear)
                && self.solver != SolverChoice::Cg
                && !self.scale_targets,
            "`--classify` cannot go with `--mean linear`, `--solver cg` or `--scale-targets`",
        )?;
        require(
            !self.log_target && samples.noises.is_empty(),
            "`--classify` cannot go with `--log-target` or `--noise-column`",
        )?;
        let (largest, gib) = (self.largest_factor(), self.memory as f32 / (1 << 30) as f32);
        require(
            samples.rows() <= largest || self.solver == SolverChoice::Cholesky,
            format!(
                "a classifier of over {largest} rows takes over {gib} GiB; use fewer, or raise `--memory`"
            ),
        )
    }

    pub(super) fn choose_solver(&self, has_noise: bool, rows: &Rows) -> Result<Solver, Error> {
        let largest = self.largest_factor();
        match self.solver {
            SolverChoice::Cg => return Ok(Solver::Cg(Cg::default())),
            SolverChoice::Auto if rows.len() > largest => {}
            _ => return Ok(Solver::Cholesky),
        }
        require(
            has_noise,
            format!("over {largest} rows need some noise; give `--noise`, or let training find it"),
        )?;
        if rows.distinct_points() <= largest {
            return Ok(Solver::Cholesky);
        }
        let cure = "fit in that, and `picogp export` for f32";
        require(
            self.precision == Precision::F64,
            format!("over {largest} distinct points need f64; {cure}"),
        )?;
        Ok(Solver::Cg(Cg::default()))
    }
}
