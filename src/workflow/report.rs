//! What a fit says about itself. Serialized, these are the fields that `picogp fit --json` prints.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use serde::Serialize;

/// How a model was fitted, and how far to trust it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The kernel's text, with every learned number written in.
    pub kernel: String,
    /// The structure that was chosen, if no kernel was given.
    pub structure: Option<String>,
    /// Why it was chosen.
    pub why: Option<String>,
    /// The inputs' names.
    pub inputs: Vec<String>,
    /// The prior mean: `zero`, `constant` or `linear`.
    pub mean: &'static str,
    /// Whether the kernel sees standardized inputs.
    pub standardized: bool,
    /// Whether the kernel and the noise are of the targets' logarithms.
    #[serde(skip_serializing_if = "core::ops::Not::not")]
    pub log_target: bool,
    /// The rows that were given.
    pub points: usize,
    /// How many different inputs they have.
    pub distinct_points: usize,
    /// The rows of the source that were left out.
    pub skipped_rows: usize,
    /// The lines of the rows that were given no weight, for a bad reading.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bad_lines: Vec<u64>,
    /// How the rows were split for the `cv_` figures, such as `10 at random` or `5 blocks`.
    pub folds: Option<String>,
    /// The rows that training saw, if there was any.
    pub training_points: Option<usize>,
    /// `f32` or `f64`.
    pub precision: String,
    /// The model's [jitter](crate::Model::jitter).
    pub jitter: f64,
    /// The log marginal likelihood, which for a large fit is an estimate.
    pub log_likelihood: Option<f64>,
    /// How a large fit went.
    #[serde(flatten)]
    pub convergence: Option<Convergence>,
    /// Whether `f32` can hold the model as it is; unknown for one too large to factorise.
    pub fits_f32: Option<bool>,
    /// The judgement of a classifier.
    #[serde(flatten)]
    pub classifier: Option<ClassReport>,
    /// The judgement of each target of a regression.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TargetReport>,
    /// What else the user should be told.
    #[serde(skip)]
    pub notes: Vec<Note>,
}

/// How a [large fit](crate::fastsum::LargeFit) went.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Convergence {
    /// The standard error of the log likelihood.
    pub log_likelihood_se: Option<f64>,
    /// The most iterations that any target took.
    pub iterations: u32,
    /// The largest relative residual.
    pub residual: f64,
}

/// How far to trust one target's predictions.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TargetReport {
    /// Its name.
    pub target: String,
    /// Its multiple of the kernel, if there are several targets or it was widened.
    pub scale: Option<f64>,
    /// The noise variance of a new reading; if that varies, its usual size.
    pub noise: f64,
    /// The inputs that the noise varies with, and `the signal`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub noise_follows: Vec<String>,
    /// The root mean square error of each fold, predicted by a model that was trained without it.
    pub cv_rmse: Option<f64>,
    /// The share of those rows inside their 95% interval, before any widening.
    pub cv_coverage95: Option<f64>,
    /// What the error bars were then multiplied by, if the folds found them too narrow.
    pub widened: Option<f64>,
    /// The root mean square error of each row, predicted from all the others.
    pub loo_rmse: f64,
    /// The share of those rows inside their 95% interval.
    pub loo_coverage95: Option<f64>,
    /// The error of the average, with each row or each block left out.
    pub constant_rmse: Option<f64>,
    /// That of the least-squares plane.
    pub linear_rmse: Option<f64>,
    /// All this in words.
    pub verdict: String,
}

/// How far to trust a classifier.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassReport {
    /// The name of the column of labels.
    pub target: String,
    /// The labels.
    pub classes: Vec<String>,
    /// The rows of each class.
    pub class_rows: Vec<usize>,
    /// The noise variance of the scores.
    pub noise: f64,
    /// The classifier's [sharpness](crate::classify::Classifier::sharpness).
    pub sharpness: f64,
    /// The share of rows whose class is the likeliest, by a model that was trained without their fold.
    pub cv_accuracy: Option<f64>,
    /// The mean negative log probability of their classes.
    pub cv_log_loss: Option<f64>,
    /// The root mean square error of each row's scores, predicted from all the other rows.
    pub loo_rmse: f64,
    /// The share of those rows whose class is the likeliest.
    pub loo_accuracy: f64,
    /// The mean negative log probability of their classes.
    pub loo_log_loss: f64,
    /// The share of the commonest class.
    pub constant_accuracy: f64,
    /// All this in words.
    pub verdict: String,
}

/// Something about a fit that its figures do not show.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Note {
    /// Training saw a random so many rows, of so many.
    Subset(usize, usize),
    /// The model iterates for each variance.
    SlowVariances,
    /// This much jitter was added.
    Jitter(f64),
    /// The model was judged on a random so many rows.
    JudgedOnFewer(usize),
    /// So many rows only repeat others, and count once.
    Copies(usize),
    /// So many rows were left out because they lack a target.
    Incomplete(usize),
    /// The input of this name never varies.
    Steady(String),
    /// The rows on these lines have a bad reading.
    BadReadings(Vec<u64>),
    /// The reading on this line is so many standard deviations from its prediction.
    Surprise(u64, f64),
    /// The model might be better in `f64`.
    LimitedByF32,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Subset(used, all) => {
                write!(f, "trained on a random {used} of the {all} rows; the model uses all")
            }
            Self::SlowVariances => {
                f.write_str("with CG each sd takes a whole solve, so prefer `predict --mean-only`")
            }
            Self::Jitter(jitter) => write!(
                f,
                "added a jitter of {jitter:.1e} to the diagonal; more noise would avoid it"
            ),
            Self::JudgedOnFewer(rows) => {
                write!(f, "the figures that judge it are for a model of a random {rows} rows")
            }
            Self::Copies(count) => {
                write!(f, "a row that is repeated exactly counts once; that leaves out {count}")
            }
            Self::Incomplete(count) => write!(
                f,
                "left out {count} rows that lack a target, since a factor for each target needs more `--memory`"
            ),
            Self::Steady(name) => {
                write!(f, "{name:?} never varies, so the model knows nothing of its effect")
            }
            Self::BadReadings(lines) => {
                f.write_str(if lines.len() > 1 {
                    "gave no weight to lines"
                } else {
                    "gave no weight to line"
                })?;
                lines.iter().take(20).try_for_each(|line| write!(f, " {line},"))?;
                let more = if lines.len() > 20 { " and more," } else { "" };
                write!(
                    f,
                    "{more} far from what the other rows predict; `--keep-outliers` keeps every row"
                )
            }
            Self::Surprise(line, sds) => write!(
                f,
                "line {line} is {sds:.0} sd from what the other rows predict; if it holds a marker, pass `--missing`"
            ),
            Self::LimitedByF32 => f.write_str(
                "f32 may be holding this model back; compare f64, or `--mean linear` on a trend",
            ),
        }
    }
}
