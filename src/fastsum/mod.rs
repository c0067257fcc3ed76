//! Fast means with a known error, and fits too large to factorise. `docs/large-data.md` is the guide.
//!
//! Both come down to *kernel sums*, Σᵢ αᵢ·k(xᵢ, z) at many z. State a tolerance on the mean, and
//! the cheapest [`Method`] that keeps it is used:
//!
//! ```
//! use picogp::fastsum::{Large, Method};
//! use picogp::{Gp, Kernel};
//!
//! let hours: Vec<f64> = (0..20_000).map(f64::from).collect();
//! let level: Vec<f64> = hours.iter().map(|t| (t / 12.0).sin()).collect();
//! let kernel = Kernel::parse("wendland(l=30) + white(v=0.01)")?;
//!
//! let fit = Gp::new(&kernel).fit_large(Large::default(), &hours, &level)?;
//! assert!(fit.residual < 1e-6);
//!
//! let fast = fit.model.means_within(&hours, 1e-6, Method::Auto)?;
//! assert_eq!(fast.method, Method::Sparse);
//! assert!((fast.means[777] - fit.model.mean(777.0)?).abs() <= 1e-6);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arranged;
mod band;
mod boxes;
mod chebyshev;
mod decay;
mod direct;
mod error;
mod expansion;
mod fgt;
mod gauss_seidel;
mod grid;
mod ifgt;
mod lanczos;
mod large;
mod lattice;
mod low_rank;
mod matrix;
mod near;
mod pcg;
mod pivots;
mod plan;
mod predictions;
mod scheme;
mod sparse;
mod subset;
mod sum;
mod transform;
mod tree;

pub use error::{Declined, FastError};
pub use lanczos::Estimate;
pub use large::LargeFit;
pub use plan::{FastMeans, Method};
pub use scheme::{Large, Scheme};
pub use subset::Pick;
