//! Checking and summarising the caller's data, before anything is written.

use super::Error;
use crate::kernel::{Coordinate, Origin, Point, Program, check_point};
use crate::num::Real;
use crate::syntax::Frame;

/// An iterator over points that can be restarted.
pub trait PointList: ExactSizeIterator<Item: Point> + Clone {
    /// Checks that each point has this many inputs, all finite.
    fn check(&self, inputs: usize) -> Result<(), Error> {
        // With no branch for each input, the usual case vectorises.
        let is_sound = |point: Self::Item| {
            point.inputs() == inputs
                && (0..point.inputs()).fold(true, |all, i| all & point.input(i).is_finite())
        };
        if cfg!(feature = "std") && self.clone().all(is_sound) {
            return Ok(());
        }
        let mut points = self.clone().enumerate();
        points.try_for_each(|(index, point)| {
            check_point(inputs, &point).map_err(|cause| Error::Point { index, cause })
        })
    }

    /// Checks that each point is finite and suits the program.
    fn check_for<T: Real, const K: u32>(&self, program: Program<'_, T, K>) -> Result<(), Error> {
        self.check(program.shape.inputs)?;
        self.check_counts(program)
    }

    /// The rest of [`check_for`](Self::check_for), for points that have passed [`check`](Self::check).
    fn check_counts<T: Real, const K: u32>(&self, program: Program<'_, T, K>) -> Result<(), Error> {
        if program.counts().next().is_some() {
            for (index, point) in self.clone().enumerate() {
                program.check_counts(&point).map_err(|cause| (index, cause))?;
            }
        }
        Ok(())
    }

    /// The inputs in the first point.
    fn inputs(&self) -> Result<usize, Error> {
        self.clone().next().map(|first| first.inputs()).ok_or(Error::NoPoints)
    }

    /// The median of an input's first, middle and last values: central in a sorted series, and
    /// never a lone outlier, which a mean or a midrange would follow.
    fn origin<T: Real>(&self, input: usize) -> Origin<T> {
        let at = |index| self.clone().nth(index).map(|point| Origin::<T>::at(point.input(input)));
        let last = self.len().saturating_sub(1);
        let [a, b, c] = [0, last / 2, last].map(|index| at(index).unwrap_or_default());
        let below = |p: Origin<T>, q: Origin<T>| (p.high, p.low) < (q.high, q.low);
        match (below(a, b), below(b, c), below(a, c)) {
            (ab, bc, _) if ab == bc => b,
            (ab, _, ac) if ab == ac => c,
            _ => a,
        }
    }

    /// The statistics of one input.
    fn moments<T: Real>(&self, input: usize) -> Moments<T> {
        // Measured from one of themselves, equal values average to exactly that, with no spread.
        let origin = self.origin::<T>(input);
        let offsets = self.clone().map(|point| point.input(input).offset_from(origin));
        let (least, most) = offsets
            .clone()
            .fold((T::ZERO, T::ZERO), |(least, most), x| (least.at_most(x), most.at_least(x)));
        // In units of their range, squares neither overflow nor vanish.
        let unit = (most - least).at_least(T::MIN_POSITIVE);
        let (shrink, count) = (T::ONE / unit, T::from_count(self.len()));
        let add = |(sum, squares): (T, T), x: T| (sum + x, squares + x * x);
        let (sum, squares) = offsets.map(|x| x * shrink).fold((T::ZERO, T::ZERO), add);
        let (shift, spread) =
            (sum / count * unit, (squares / count - (sum / count) * (sum / count)).root() * unit);
        let high = origin.high + (origin.low + shift);
        let mean = Origin { high, low: (origin.high - high) + origin.low + shift };
        Moments {
            mean,
            spread,
            largest: (origin.high + least).abs().at_least((origin.high + most).abs()),
        }
    }
}

impl<I: ExactSizeIterator<Item: Point> + Clone> PointList for I {}

/// One column, in brief.
#[derive(Clone, Copy)]
pub struct Moments<T> {
    pub mean: Origin<T>,
    /// The standard deviation.
    pub spread: T,
    /// The largest size.
    pub largest: T,
}

impl<T: Real> Moments<T> {
    /// The spread, or 1 for a constant.
    pub fn unit(self) -> T {
        if self.spread > T::ZERO { self.spread } else { T::ONE }
    }
}

/// The frame that suits some points.
pub struct Axes<'a, I> {
    pub points: &'a I,
    pub standardize: bool,
}

impl<T: Real, I: PointList> Frame<T> for Axes<'_, I> {
    fn axis(&self, input: usize, stationary: bool, standardize: bool) -> (Origin<T>, T) {
        let moments = (self.standardize || standardize).then(|| self.points.moments::<T>(input));
        let origin = match moments {
            _ if stationary => self.points.origin(input),
            Some(moments) => moments.mean,
            None => Origin::default(),
        };
        (origin, moments.map_or(T::ONE, |moments| T::ONE / moments.unit()))
    }
}

/// Points and their targets, checked.
#[derive(Clone)]
pub struct Data<X, Y> {
    pub points: X,
    pub targets: Y,
    pub inputs: usize,
    pub outputs: usize,
}

impl<X: PointList, Y: PointList> Data<X, Y> {
    /// Checks that points and targets are finite, and agree in number and shape.
    pub fn new<T: Real>(
        points: impl IntoIterator<IntoIter = X>,
        targets: impl IntoIterator<IntoIter = Y>,
    ) -> Result<Self, Error> {
        let (points, targets) = (points.into_iter(), targets.into_iter());
        let inputs = points.inputs()?;
        Error::check_length("targets", points.len(), targets.len())?;
        points.check(inputs)?;
        let outputs = targets.inputs()?.max(1);
        // Sums of the targets' squares must not overflow.
        let limit = (T::MAX / T::from_count(8 * points.len())).root();
        for (index, row) in targets.clone().enumerate() {
            Error::check_length("targets in each row", outputs, row.inputs())?;
            if !(0..outputs).all(|t| row.input(t).offset_from(Origin::<T>::default()).abs() < limit)
            {
                return Err(Error::Target(index));
            }
        }
        Ok(Self { points, targets, inputs, outputs })
    }

    pub fn rows(&self) -> usize {
        self.points.len()
    }
}
