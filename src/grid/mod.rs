//! A model's mean over a box, as a Chebyshev series: a few numbers, whatever the number of points.
//!
//! Evaluating one needs no heap. `Model::grid` builds one, with the `alloc` feature.
//!
//! ```
//! use picogp::grid::{Grid, GridError};
//! use picogp::{Gp, Kernel};
//!
//! let celsius: Vec<f64> = (0..500).map(|i| f64::from(i) / 5.0).collect();
//! let offset: Vec<f64> = celsius.iter().map(|t| (t / 40.0).sin()).collect();
//! let kernel = Kernel::parse("rbf(l=60) + white(v=1e-6)")?;
//! let model = Gp::new(&kernel).fit::<f64>(&celsius, &offset)?;
//! let built = model.grid::<f32>(&[[0.0, 100.0]], 1e-4)?;
//!
//! let grid = Grid::new(built.numbers())?;
//! assert!(grid.numbers().len() < 20);
//! assert!((f64::from(grid.mean(25)?) - model.mean(25)?).abs() <= 1e-4);
//! assert_eq!(grid.mean(101), Err(GridError::Outside { input: 0 }));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod series;

use core::marker::PhantomData;

pub use error::GridError;
pub(crate) use series::Series;

use crate::kernel::{Coordinate, Origin, Point, PointError};
use crate::num::Real;

/// The most inputs that a grid can have.
pub const MAX_INPUTS: usize = 6;

/// The mean of each target over a box, in precision `T` and memory `M`.
/// `docs/large-data.md` specifies its numbers.
#[derive(Clone, Debug)]
pub struct Grid<T, M> {
    numbers: M,
    inputs: usize,
    targets: usize,
    precision: PhantomData<T>,
}

/// The numbers before the axes: the inputs, the targets and the error.
const HEADER: usize = 3;

/// An input's centre, in two parts, and the reciprocal of half its range.
pub(crate) type Axis<T> = [T; 3];

impl<T: Real, M: AsRef<[T]>> Grid<T, M> {
    /// Checks the [`numbers`](Self::numbers) of a grid, and uses them in place.
    pub fn new(numbers: M) -> Result<Self, GridError> {
        let (inputs, targets) = Self::sizes(numbers.as_ref()).ok_or(GridError::Malformed)?;
        Ok(Self { numbers, inputs, targets, precision: PhantomData })
    }

    fn sizes(numbers: &[T]) -> Option<(usize, usize)> {
        let (&[inputs, targets, error], rest) = numbers.split_first_chunk::<HEADER>()?;
        let (inputs, targets) = (inputs.to_word(), targets.to_word());
        let is_sound = (1..=MAX_INPUTS).contains(&inputs) && targets > 0 && error >= T::ZERO;
        let mut series = Series(rest.get(3 * is_sound.then_some(inputs)?..)?);
        (0..targets).try_for_each(|_| series.skip(inputs))?;
        (series.0.is_empty() && numbers.iter().all(|number| number.is_finite()))
            .then_some((inputs, targets))
    }

    /// All that it consists of.
    pub fn numbers(&self) -> &[T] {
        self.numbers.as_ref()
    }

    /// How many inputs a point has.
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// How many targets it predicts.
    pub fn targets(&self) -> usize {
        self.targets
    }

    /// How far it may be from the mean that it was built from, anywhere in its box.
    pub fn error(&self) -> T {
        self.numbers().get(HEADER - 1).copied().unwrap_or(T::MAX)
    }

    /// The mean at a point in the box, if there is just one target.
    pub fn mean(&self, point: impl Point) -> Result<T, GridError> {
        let mut mean = [T::ZERO];
        self.means(point, &mut mean).map(|()| mean[0])
    }

    /// Writes each target's mean at a point in the box.
    #[inline]
    pub fn means(&self, point: impl Point, out: &mut [T]) -> Result<(), GridError> {
        if out.len() != self.targets {
            return Err(GridError::Targets(self.targets));
        }
        if point.inputs() != self.inputs {
            let (expected, found) = (self.inputs, point.inputs());
            return Err(GridError::Point(PointError::Dimension { expected, found }));
        }
        let ((axes, mut series), mut places) = (self.parts(), [T::ZERO; MAX_INPUTS]);
        for (input, (to, axis)) in places.iter_mut().zip(axes).enumerate().take(point.inputs()) {
            *to = place(axis, point.input(input));
            // Rounding may put a point on the edge just beyond it.
            let is_inside = to.abs() <= T::ONE + T::from_f64(4.0) * T::EPSILON;
            if !is_inside {
                return Err(if point.input(input).is_finite() {
                    GridError::Outside { input }
                } else {
                    GridError::Point(PointError::NotFinite { input })
                });
            }
        }
        let others = places.get(1..point.inputs()).unwrap_or_default();
        out.iter_mut().try_for_each(|mean| {
            *mean = series.sum(places[0], others);
            // Only numbers from outside can overflow.
            mean.is_finite().ok_or(GridError::Malformed)
        })
    }

    #[inline(always)]
    pub(crate) fn parts(&self) -> (&[Axis<T>], Series<'_, T>) {
        let rest = self.numbers().get(HEADER..).unwrap_or_default();
        let (axes, series) = rest.split_at_checked(3 * self.inputs).unwrap_or_default();
        (axes.as_chunks().0, Series(series))
    }
}

/// Where an input lies on its axis, from −1 to 1.
#[inline(always)]
pub(crate) fn place<T: Real>(&[high, low, scale]: &Axis<T>, input: impl Coordinate) -> T {
    input.offset_from(Origin { high, low }) * scale
}
