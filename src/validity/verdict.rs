//! What a check found.

use alloc::vec::Vec;

/// What a check found. `P` is a point, or a row of a matrix.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub enum Verdict<P = Vec<f64>> {
    /// Nothing that rounding cannot explain.
    Passed(Margin),
    /// A weighted sum of the process would have a negative variance.
    Indefinite(Witness<P>),
    /// The value at this pair depends on their order.
    Asymmetric([P; 2]),
    /// The value at this pair is NaN or, in a matrix, infinite.
    NotFinite([P; 2]),
}

/// The nearest that a check came to a witness. Its numbers are shares of the matrix's largest entry.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margin {
    /// The smallest eigenvalue there.
    pub eigenvalue: f64,
    /// How far below zero rounding could have taken it.
    pub rounding: f64,
    /// How many sets of points were judged.
    pub sets: usize,
}

/// Points xᵢ and weights wᵢ for which Σᵢⱼ wᵢwⱼk(xᵢ, xⱼ) is negative beyond rounding.
#[derive(Clone, Debug, PartialEq)]
pub struct Witness<P = Vec<f64>> {
    /// The points, which are exact in the precision that was checked.
    pub points: Vec<P>,
    /// A weight for each. Their squares sum to 1.
    pub weights: Vec<f64>,
    /// The sum, which is the smallest eigenvalue of the points' matrix.
    pub variance: f64,
    /// How much of it rounding could explain.
    pub rounding: f64,
}

impl<P> Verdict<P> {
    /// Whether it is [`Passed`](Self::Passed).
    pub fn passed(&self) -> bool {
        matches!(self, Self::Passed(_))
    }

    /// The verdict, with each point named another way.
    pub fn map<Q>(self, rename: impl FnMut(P) -> Q) -> Verdict<Q> {
        match self {
            Self::Passed(margin) => Verdict::Passed(margin),
            Self::Indefinite(Witness { points, weights, variance, rounding }) => {
                let points = points.into_iter().map(rename).collect();
                Verdict::Indefinite(Witness { points, weights, variance, rounding })
            }
            Self::Asymmetric(pair) => Verdict::Asymmetric(pair.map(rename)),
            Self::NotFinite(pair) => Verdict::NotFinite(pair.map(rename)),
        }
    }
}
