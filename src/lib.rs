//! Exact Gaussian-process inference that fits in firmware.
//!
//! Write a kernel as text, fit it in memory that you own, and predict. Nothing allocates.
//!
//! ```
//! use picogp::{Gp, Kernel, capacity};
//!
//! let (celsius, offset) = ([[0.0], [20.0], [40.0], [60.0]], [0.31, 0.02, -0.11, -0.08]);
//!
//! let kernel = Kernel::parse("0.05 * rbf(l=30) + white(v=1e-4)")?;
//! let model = Gp::new(&kernel).fit_in([0.0f32; capacity(4, 1)], &celsius, &offset)?;
//! let at_25 = model.predict([25.0])?;
//!
//! assert!((at_25.mean + 0.03).abs() < 0.01 && at_25.sd() < 0.02);
//! # Ok::<(), picogp::Error>(())
//! ```
//!
//! # Where to look
//!
//! - [`Kernel`] is parsed text, and [`syntax`] has its tree and errors.
//! - [`Gp`] adds noise, a prior mean and a solver, and fits a [`Model`].
//! - [`Model`] predicts, at anything that is a [`Point`].
//! - [`train`] learns a kernel's numbers from data.
//! - [`online`] goes on learning in fixed memory, and [`classify`] predicts classes.
//! - [`file`](mod@file) saves a model, and opens one in place in flash.
//! - [`fixed`] and [`grid`] are cheaper stand-ins for a mean: in integers, and as a polynomial.
//! - [`custom`] fits with a covariance function of your own.
//! - The `picogp-macros` crate checks a kernel or a file at compile time, and links only what it uses.
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `small` | compact loops in place of fast ones, with no panics; see `docs/size.md` |
//! | `alloc` | `Gp::fit`, `Gp::gram` and batches of predictions |
//! | `desktop` | the `export` and `fastsum` modules, which a device has no use for; needs `alloc` |
//! | `std` | AVX2, AVX-512 or NEON, chosen at run time, and all of `desktop` |
//! | `workflow` | the `workflow` module: all that the `picogp` program does between a table and its report |
//! | `rayon` | threads for large jobs, with the same bits in the results |
//! | `analysis` | the `analysis` module: spectra, training dynamics and finite networks; and `validity`, which checks a covariance; needs `std` |
//! | `proptest` | the `strategies` module: generated kernel text and awkward points, for your tests |
//! | `serde` | a [`Kernel`] is a string in any config, with no need of `alloc` |
//! | `defmt` | `defmt::Format` for errors, predictions and learners' updates |

#![no_std]

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
#[doc = include_str!("../docs/classification.md")]
#[doc = include_str!("../docs/learning.md")]
#[doc = include_str!("../docs/validity.md")]
struct ExamplesInTheManual;

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(any(feature = "std", test))]
extern crate std;

#[cfg(feature = "analysis")]
pub mod analysis;
pub mod classify;
pub mod custom;
#[cfg(feature = "desktop")]
pub mod export;
#[cfg(feature = "desktop")]
pub mod fastsum;
pub mod file;
pub mod fixed;
mod gp;
pub mod grid;
mod kernel;
mod linalg;
mod num;
pub mod online;
#[cfg(all(precompiled, not(test)))]
#[doc(hidden)]
pub mod precompiled;
#[cfg(feature = "proptest")]
pub mod strategies;
pub mod syntax;
pub mod train;
#[cfg(feature = "analysis")]
pub mod validity;
#[cfg(feature = "workflow")]
pub mod workflow;

pub use gp::{
    Belief, Error, FixedModel, Footprint, Gp, Mean, Model, Noise, Prediction, Solver,
    VarianceMethod, capacity, capacity_all,
};
pub use kernel::{ALL_KERNELS, Coordinate, Inputs, MAX_INPUTS, Point, PointError};
pub use linalg::{Cg, NotConverged, NotPositiveDefinite};
pub use num::{Precision, Real, Simd};
pub use syntax::Kernel;
