//! Spectra, training dynamics and finite networks.

mod dynamics;
mod limit;
mod spectrum;

use nalgebra::DMatrix;
use picogp::Gp;

use crate::support::{Rows, kernel};

fn gram(text: &str, points: &Rows) -> DMatrix<f64> {
    let mut matrix = DMatrix::zeros(points.len(), points.len());
    Gp::new(&kernel(text)).gram(points, matrix.as_mut_slice()).unwrap();
    matrix
}

fn with_threads<R: Send>(threads: usize, job: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(job)
}
