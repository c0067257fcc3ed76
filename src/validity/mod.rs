//! Is this a covariance function? A search for points on which it is not positive semi-definite.
//!
//! A [`Witness`] proves that it is not, and anyone can check the sum. A [`Margin`] is evidence and
//! no proof. `docs/validity.md` describes the search.
//!
//! ```
//! use picogp::validity::{Checker, Verdict};
//!
//! // Valid on a line, but not in a plane.
//! let periodic = |x: &[f64], z: &[f64]| {
//!     let distance = (x[0] - z[0]).hypot(x[1] - z[1]);
//!     (-2.0 * distance.sin().powi(2)).exp()
//! };
//! let Verdict::Indefinite(witness) = Checker::new(2).function(periodic)? else { panic!() };
//!
//! let terms = || witness.points.iter().zip(&witness.weights);
//! let variance: f64 = terms().flat_map(|(x, a)| terms().map(move |(z, b)| a * b * periodic(x, z))).sum();
//! assert!(variance < 0.0);
//! # Ok::<(), picogp::validity::Error>(())
//! ```

mod error;
mod matrix;
mod search;
mod sets;
mod subject;
mod verdict;

pub use error::Error;
pub use verdict::{Margin, Verdict, Witness};

use crate::{Gp, MAX_INPUTS, Real};
use matrix::Matrix;
use search::Search;
use subject::{Builtin, Function};

/// The most rows of a [matrix](Checker::matrix).
pub const MAX_ROWS: usize = 4096;

/// The settings of a search. The same settings give the same verdict.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Checker {
    inputs: usize,
    effort: f64,
    roundings: f64,
    seed: u64,
}

impl Checker {
    /// For points with so many inputs, or a [matrix](Self::matrix) with so many rows.
    pub fn new(inputs: usize) -> Self {
        Self { inputs, effort: 1.0, roundings: 32.0, seed: 0 }
    }

    /// Multiplies the length of the search, which at 1 evaluates about two million pairs.
    pub fn effort(self, effort: f64) -> Self {
        Self { effort, ..self }
    }

    /// Sets how far a value may be off, in the precision's ε times the largest value on the same
    /// points. The default is 32.
    pub fn roundings(self, roundings: f64) -> Self {
        Self { roundings, ..self }
    }

    /// Makes it search other points.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Checks a function of two points, in the precision that it takes and returns.
    ///
    /// It is given any finite points. To check it on fewer, map them there first, as with `abs`.
    pub fn function<T: Real>(self, function: impl Fn(&[T], &[T]) -> T) -> Result<Verdict, Error> {
        Search::run(self.validated()?, &Function(&function))
    }

    /// Checks a kernel without its noise, as the library computes it in precision `T`.
    ///
    /// ```
    /// use picogp::{Kernel, validity::Checker};
    ///
    /// let kernel = Kernel::parse("periodic(l=1, p=1)")?;
    /// assert!(Checker::new(2).effort(0.1).kernel::<f32, _>(&kernel)?.passed());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn kernel<'a, T: Real, G: Into<Gp<'a>>>(self, kernel: G) -> Result<Verdict, Error> {
        let builtin = Builtin::<T>::new(kernel.into(), self.validated()?.inputs)?;
        Search::run(self.roundings(self.roundings * builtin.amplification), &builtin)
    }

    /// Checks a square matrix, given row by row. The verdict's points are rows, counted from 0.
    ///
    /// ```
    /// use picogp::validity::{Checker, Verdict};
    ///
    /// let verdict = Checker::new(3).matrix(&[1.0, 0.0, 2.0, 0.0, 1.0, 0.0, 2.0, 0.0, 1.0])?;
    /// std::assert_matches!(verdict, Verdict::Indefinite(witness) if witness.points == [0, 2]);
    /// # Ok::<(), picogp::validity::Error>(())
    /// ```
    pub fn matrix<T: Real>(self, entries: &[T]) -> Result<Verdict<usize>, Error> {
        let rows = self.inputs;
        if !(1..=MAX_ROWS).contains(&rows) {
            return Err(Error::Rows(rows));
        }
        crate::Error::check_length("entries", rows * rows, entries.len())?;
        let matrix = Matrix::new(entries, rows, self.validated()?.roundings);
        Ok(match matrix.judge()? {
            Verdict::Indefinite(witness) => Verdict::Indefinite(matrix.shrink(witness)?),
            other => other,
        })
    }

    fn validated(self) -> Result<Self, Error> {
        if !(1..=MAX_INPUTS).contains(&self.inputs) {
            return Err(crate::Error::InputCount(self.inputs).into());
        }
        let is_valid = |setting: f64| setting > 0.0 && setting.is_finite();
        if is_valid(self.effort) && is_valid(self.roundings) {
            Ok(self)
        } else {
            Err(Error::Setting)
        }
    }
}
