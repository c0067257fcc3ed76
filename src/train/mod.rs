//! Learning a kernel's hyperparameters from data, and judging the result.
//!
//! ```
//! use picogp::train::Training;
//! use picogp::{Gp, Kernel};
//!
//! let x: Vec<f64> = (0..10).map(|i| 100.0 * f64::from(i)).collect();
//! let y: Vec<f64> = x.iter().map(|x| (x / 300.0).sin()).collect();
//!
//! let kernel = Kernel::parse("rbf(l=1)")?;
//! let trained = Training::new(Gp::new(&kernel)).run::<f64, 64>(&x, &y)?;
//! println!("{}", trained.kernel);
//!
//! let model = trained.gp().fit::<f64>(&x, &y)?;
//! assert!((model.mean(450.0)? - 0.997).abs() < 1e-3);
//! # Ok::<(), picogp::Error>(())
//! ```
//!
//! In firmware, [`Training::start`] gives a [`Trainer`] that works in your memory, a step at a time.

#[cfg(feature = "alloc")]
mod baseline;
mod cycles;
mod directions;
mod gradient;
mod lbfgs;
mod objectives;
mod pass;
mod plan;
mod priors;
mod problem;
mod scales;
mod settings;
mod starts;
mod trainer;
mod weights;

#[cfg(feature = "alloc")]
pub use baseline::{Baseline, baselines};
#[cfg(feature = "desktop")]
pub(crate) use settings::SAFE_RHO;
pub use settings::{Objective, Trained, Training};
pub use trainer::Trainer;
#[cfg(feature = "workflow")]
pub(crate) use {cycles::Cycles, priors::student_widening, scales::spacing, trainer::shortened};
