//! Checking and summarising the caller's data, before anything is written.

use super::{Error, Gp, Mean, Noise};
use crate::kernel::{Coordinate, Origin, Point, check_point};
use crate::num::Real;

/// An iterator over points that can be restarted.
pub trait PointList: ExactSizeIterator<Item: Point> + Clone {
    /// Checks that each point has this many inputs, all finite.
    fn check(&self, inputs: usize) -> Result<(), Error> {
        let mut points = self.clone().enumerate();
        points.try_for_each(|(index, point)| {
            check_point(inputs, &point).map_err(|cause| Error::Point { index, cause })
        })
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
}

impl<I: ExactSizeIterator<Item: Point> + Clone> PointList for I {}

/// The targets, in brief.
#[derive(Clone, Copy)]
pub struct Targets<T> {
    pub prior_mean: T,
    /// Their standard deviation.
    pub spread: T,
    /// The largest in size.
    pub largest: T,
}

impl<T: Real> Targets<T> {
    pub fn new<Y: Coordinate>(targets: &[Y], mean: Mean) -> Result<Self, Error> {
        // Measured from the first, equal targets average to exactly their value.
        let first = Origin::<T>::at(*targets.first().ok_or(Error::NoPoints)?);
        let share = T::ONE / T::from_count(targets.len());
        let (mut average, mut squares, mut largest) = (T::ZERO, T::ZERO, T::ZERO);
        for (index, target) in targets.iter().enumerate() {
            let offset = target.offset_from(first);
            average += offset * share;
            squares += offset * offset * share;
            largest = largest.at_least((first.high + offset).abs());
            if !squares.is_finite() {
                return Err(Error::Target(index));
            }
        }
        let prior_mean = match mean {
            Mean::Zero => T::ZERO,
            Mean::Average => first.high + (first.low + average),
            Mean::Constant(value) => T::from_f64(value),
        };
        let spread = (squares - average * average).root();
        if prior_mean.is_finite() {
            Ok(Self { prior_mean, spread, largest })
        } else {
            Err(Error::Mean)
        }
    }

    /// A target less the prior mean.
    pub fn centre(self, target: impl Coordinate) -> T {
        target.offset_from(Origin { high: self.prior_mean, low: T::ZERO })
    }
}

/// The noise variances, from the kernel's `white` terms and the settings together.
#[derive(Clone, Copy)]
pub struct Noises<'a, T> {
    shared: T,
    each: Option<Noise<'a>>,
    pub least: T,
    pub average: T,
}

impl<'a, T: Real> Noises<'a, T> {
    pub fn new(gp: Gp<'a>, points: usize) -> Result<Self, Error> {
        let white = gp.kernel.noise().map_or(T::ZERO, T::from_f64);
        let given = gp.noise.points();
        Error::check_length("noise variances", points, given.unwrap_or(points))?;
        let count = given.unwrap_or(1);
        let (mut least, mut average) = (T::MAX, T::ZERO);
        for point in 0..count {
            let variance: T = gp.noise.at(point);
            if variance < T::ZERO || !(variance + white).is_finite() {
                return Err(Error::Noise(point));
            }
            least = least.at_most(variance);
            average += variance / T::from_count(count);
        }
        let (least, average) = (least + white, average + white);
        let shared = if given.is_some() { white } else { average };
        Ok(Self { shared, each: given.map(|_| gp.noise), least, average })
    }

    #[inline]
    pub fn at(self, point: usize) -> T {
        self.each.map_or(self.shared, |each| self.shared + each.at(point))
    }
}
