//! Cholesky factors, conjugate gradients and eigenvalues. Nothing here knows what a kernel is.

// Indexing several short arrays by one counter is what keeps them in registers.
#![allow(clippy::needless_range_loop)]

mod cg;
mod cholesky;
mod columns;
#[cfg(feature = "analysis")]
mod eigen;
mod factor;
mod inverse;
mod panel;
mod pivoted;
mod rotate;
#[cfg(test)]
mod tests;
mod transpose;
mod vector;

pub use cg::{Cg, NotConverged};
pub use cholesky::NotPositiveDefinite;
pub(crate) use cholesky::{factorize, factorize_packed};
#[cfg(feature = "analysis")]
pub(crate) use eigen::Symmetric;
pub(crate) use factor::{Factor, packed_len, row_start};
#[cfg(feature = "alloc")]
pub(crate) use panel::lane_squares;
pub(crate) use panel::{Panels, lane_dots, panel_len, subtract_products};
pub(crate) use pivoted::PivotedCholesky;
pub(crate) use rotate::{
    Rotation, add_outer_product, delete_row, follow_addition, follow_deletion,
};
pub(crate) use transpose::Strips;
pub(crate) use vector::{add_multiple, copy, dot, largest, norm, sum_of_sizes};
