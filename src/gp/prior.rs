//! What a model keeps for each target: its prior mean, its scale, and how its noise varies.

use super::data::{Data, PointList};
use super::profile::Profile;
use super::trend::LeastSquares;
use super::{Error, Mean};
use crate::kernel::{Column, Coordinate, Origin, Point, TARGETS, TRENDS};
use crate::num::{Real, total};
use crate::syntax::Expr;

/// The numbers in one target's record.
pub const fn prior_len(inputs: usize, has_trend: bool, has_profile: bool) -> usize {
    let trend = if has_trend { inputs } else { 0 };
    let profile = if has_profile { Profile::<f32>::len(inputs) } else { 0 };
    total(&[1, trend, profile]).saturating_mul(4)
}

/// Where a record keeps [`Prior::scale`].
pub const SCALE: usize = 1;

/// One target's record, read in place.
#[derive(Clone, Copy)]
pub struct Prior<'a, T> {
    pub constant: T,
    /// What the kernel and the noise are multiplied by for this target.
    pub scale: T,
    /// The targets' standard deviation.
    pub spread: T,
    /// The largest of them in size.
    pub largest: T,
    /// Encoded [`Column`]s, whose sum adds to the constant.
    pub trend: &'a [[T; 4]],
    pub profile: Profile<'a, T>,
}

impl<T: Real> Prior<'_, T> {
    /// The prior mean, less its constant.
    #[cfg_attr(not(small), inline(always))]
    pub fn trend_at(self, point: &impl Point) -> T {
        self.trend.iter().fold(T::ZERO, |sum, column| sum + Column::decode(column).read(point))
    }

    /// A target less the prior mean.
    #[inline]
    pub fn centre(self, point: &impl Point, target: impl Coordinate) -> T {
        target.offset_from(Origin { high: self.constant, low: T::ZERO }) - self.trend_at(point)
    }

    /// The error that the accuracy promise allows where an observation has this variance.
    /// Targets that are all equal borrow a spread from their size or from the kernel's `signal`.
    pub fn tolerance(self, variance_obs: T, signal: T) -> T {
        let spread =
            if self.spread > T::ZERO { self.spread } else { self.largest.at_least(signal.root()) };
        (variance_obs.root() * T::from_f64(0.25)).at_least(spread * T::from_f64(1e-3))
    }
}

/// All the targets' records.
#[derive(Clone, Copy)]
pub struct Priors<'a, T> {
    records: &'a [T],
    record_len: usize,
    pub count: usize,
}

impl<'a, T: Real> Priors<'a, T> {
    /// Of so many targets, in a way that lets the optimiser drop what the set `K` does not have.
    #[inline(always)]
    pub fn new<const K: u32>(records: &'a [T], count: usize) -> Self {
        let count = if K & TARGETS == 0 { 1 } else { count };
        let record_len = if K & TRENDS == 0 { 4 } else { records.len() / count.max(1) };
        Self { records, record_len, count }
    }

    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Prior<'a, T>> + Clone {
        (0..self.count).map_while(move |target| {
            let record = self.records.get(target * self.record_len..)?.get(..self.record_len)?;
            let (&[constant, scale, spread, largest], rest) = record.as_chunks().0.split_first()?;
            let (trend, profile) = Profile::split(rest);
            Some(Prior { constant, scale, spread, largest, trend, profile })
        })
    }

    /// Writes the records in another precision.
    pub fn convert<U: Real>(self, out: &mut [U]) {
        let records = self.iter().flat_map(|prior| {
            let first =
                [prior.constant, prior.scale, prior.spread, prior.largest].map(T::to_precision);
            let trend =
                prior.trend.iter().map(|column| Column::decode(column).to_precision().encode());
            [first].into_iter().chain(trend).chain(prior.profile.to_precision())
        });
        out.as_chunks_mut().0.iter_mut().zip(records).for_each(|(to, four)| *to = four);
    }

    /// The target whose units the kernel is in: the first that varies.
    pub fn reference(self) -> usize {
        self.iter().position(|prior| prior.spread > T::ZERO).unwrap_or(0)
    }

    /// A target's own scale, given its yᵀ(K + noise)⁻¹y for each point; `None` if it is constant,
    /// and so says nothing about the kernel.
    pub fn own_scale(self, target: usize, misfit: T) -> Option<T> {
        let varies = self.iter().nth(target).is_some_and(|prior| prior.spread > T::ZERO);
        if target == self.reference() {
            Some(T::ONE)
        } else {
            (varies && misfit >= T::MIN_POSITIVE).then_some(misfit)
        }
    }
}

impl Mean {
    pub(crate) fn check<T: Real>(self) -> Result<(), Error> {
        match self {
            Self::Constant(value) if !T::from_f64(value).is_finite() => Err(Error::Mean),
            _ => Ok(()),
        }
    }

    /// Writes each target's record, with a scale of 1. A linear mean needs `scratch`, and has no
    /// slope along the `kernel`'s categories.
    pub(crate) fn write_priors<T: Real>(
        self,
        kernel: Expr<'_>,
        data: &Data<impl PointList, impl PointList>,
        records: &mut [T],
        scratch: &mut [T],
    ) -> Result<(), Error> {
        records.fill(T::ZERO);
        let mut line = None;
        if self == Self::Linear {
            line = Some(LeastSquares::new(&data.points, Some(kernel), scratch)?);
        }
        let record_len = records.len() / data.outputs;
        for (target, record) in records.chunks_exact_mut(record_len).enumerate() {
            let moments = data.targets.moments::<T>(target);
            let constant = match self {
                Self::Zero => T::ZERO,
                Self::Average | Self::Linear => moments.mean.high,
                Self::Constant(value) => T::from_f64(value),
            };
            let (first, trend) = record.split_at_mut(4);
            first.copy_from_slice(&[constant, T::ONE, moments.spread, moments.largest]);
            if let Some(line) = &mut line {
                let columns = line.fit(data, target).map(Column::encode);
                trend
                    .as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(columns)
                    .for_each(|(to, column)| *to = column);
            }
        }
        records.iter().all(|number| number.is_finite()).ok_or(Error::Mean)
    }
}
