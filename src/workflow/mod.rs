//! From a table's numbers to a judged model, and on to scores, replays and exports.
//!
//! This is all that the `picogp` program does between reading a table and printing a report.
//!
//! ```
//! use picogp::workflow::{Recipe, Samples};
//!
//! let celsius: Vec<f64> = (0..30).map(f64::from).collect();
//! let offset = celsius.iter().map(|t| (t / 5.0).sin() + 0.01 * (t * t).cos()).collect();
//! let samples = Samples::new(&["celsius"], celsius, &["offset"], offset)?;
//!
//! let fitted = Recipe::default().fit(&samples, &|stage| println!("{stage}"))?;
//! assert!(fitted.report.targets[0].cv_rmse < Some(0.05));
//! # Ok::<(), picogp::workflow::Error>(())
//! ```

mod error;
mod export;
mod fit;
mod folds;
mod judge;
mod learn;
mod noise;
mod outliers;
mod process;
mod recipe;
mod replay;
mod report;
mod rows;
mod samples;
mod saved;
mod scores;
mod spread;
mod structure;
mod terms;

pub use error::Error;
pub use export::{export, remedy};
pub use fit::Fitted;
pub use recipe::{Recipe, Search, SolverChoice};
pub use replay::{Learning, Replay, ReplayReport, Replayed};
pub use report::{ClassReport, Convergence, Note, Report, TargetReport};
pub use samples::{Samples, class_of};
pub use scores::{ClassScores, Scores, Z_95, log_softmax};

/// The nodes that a kernel has room for: several lists with a value for each of a thousand inputs.
pub const NODES: usize = 4096;

/// Is told what long work has moved on to, such as `training`.
pub type Progress<'a> = dyn Fn(&'static str) + Sync + 'a;
