//! Fast means with a known error, and solves too large to factorise.

mod chebyshev;
mod error;
mod grid;

pub use error::{Declined, FastError};
