//! Building a [`Grid`]: sample the mean ever more finely, shorten the series, and check it elsewhere.

use alloc::vec;
use alloc::vec::Vec;

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro128PlusPlus;

use super::chebyshev::{Coefficients, nodes};
use super::error::check_tolerance;
use super::{Declined, FastError};
use crate::gp::Model;
use crate::grid::{Axis, Grid, MAX_INPUTS, place};
use crate::kernel::{Origin, Program};
use crate::num::{Many, Real, for_each_chunk, threads_for};

/// The fewest points that a grid is checked at.
pub const CHECKS: usize = 64;
const MOST_NODES: f64 = (1 << 20) as f64;
const MOST_ALONG_AN_INPUT: f64 = 4096.0;
/// The multiplications that a grid for its own sake may take: a few seconds.
const PATIENCE: f64 = 2e11;

impl<M: AsRef<[f64]>, const K: u32> Model<f64, M, K> {
    /// A [`Grid`] in precision `T` that is within `tolerance` of the mean over a box, which has a
    /// `[low, high]` for each input. It suits a smooth kernel of a few inputs, and otherwise declines.
    pub fn grid<T: Real>(
        &self,
        ranges: &[[f64; 2]],
        tolerance: f64,
    ) -> Result<Grid<T, Vec<T>>, FastError> {
        check_tolerance(tolerance)?;
        let is_range = |&[low, high]: &[f64; 2]| (0.0..f64::INFINITY).contains(&(high - low));
        if ranges.len() != self.inputs() || !ranges.iter().all(is_range) {
            return Err(FastError::Ranges);
        }
        (!self.is_log()).ok_or(Declined::Logarithm)?;
        build(&self.borrowed().with_all_kernels(), ranges, tolerance, PATIENCE)
    }
}

/// Declines rather than spend more than `budget` multiplications.
pub fn build<T: Real>(
    model: &Model<f64, &[f64]>,
    ranges: &[[f64; 2]],
    tolerance: f64,
    mut budget: f64,
) -> Result<Grid<T, Vec<T>>, FastError> {
    let program = model.posterior().program;
    let mut wanted = first_counts(program, ranges)?;
    loop {
        let total: f64 = wanted.iter().product();
        let checks = (total / 2.0).clamp(CHECKS as f64, 1024.0);
        budget -= (total + checks) * program.cost(model.points(), 1) as f64;
        budget -=
            total * (100.0 * wanted.iter().sum::<f64>() + 10.0 * checks) * model.targets() as f64;
        let is_small = total <= MOST_NODES && wanted.iter().all(|&n| n <= MOST_ALONG_AN_INPUT);
        if budget < 0.0 || !is_small {
            return Err(Declined::TooCostly.into());
        }
        let counts: Vec<usize> = wanted.iter().map(|&count| count as usize).collect();
        let values = model.means(in_box(nodes(&counts), ranges).chunks_exact(ranges.len()))?;
        let of_target = |first| values.iter().copied().skip(first).step_by(model.targets());
        let targets: Vec<Coefficients<'_>> = (0..model.targets())
            .map(|target| Coefficients::new(&counts, of_target(target).collect()))
            .collect();

        let worst =
            |of: &dyn Fn(&Coefficients<'_>) -> f64| targets.iter().map(of).fold(0.0, f64::max);
        let rounding = T::EPSILON.to_f64() * worst(&|target| target.roundings());
        if rounding >= 0.75 * tolerance {
            return Err(Declined::Rounding.into());
        }
        let unresolved: Vec<f64> =
            (0..ranges.len()).map(|input| worst(&|target| target.unresolved(input))).collect();
        let fair_share = tolerance / (8 * ranges.len()) as f64;
        let is_resolved = unresolved.iter().all(|&error| error <= fair_share);
        if is_resolved {
            let mut numbers =
                vec![T::from_word(ranges.len()), T::from_word(targets.len()), T::ZERO];
            numbers.extend(ranges.iter().flat_map(axis::<T>));
            let allowed = 0.87 * tolerance - rounding;
            let dropped = targets.iter().map(|target| target.write(allowed, &mut numbers));
            let known = rounding + dropped.fold(0.0, f64::max);
            let surprise = measure(model, &numbers, ranges, checks as usize)? - known;
            let error = known + unresolved.iter().sum::<f64>().max(4.0 * surprise);
            numbers[2] = T::from_f64(error * 1.000_001);
            if numbers[2].to_f64() <= tolerance {
                return Ok(Grid::new(numbers).map_err(|_| Declined::Rounding)?);
            }
        }
        for (count, error) in wanted.iter_mut().zip(unresolved) {
            if is_resolved || error > fair_share {
                *count = libm::ceil(1.5 * *count);
            }
        }
    }
}

/// Enough nodes along each input that no bump of the kernel's width can hide between them.
fn first_counts(program: Program<'_, f64>, ranges: &[[f64; 2]]) -> Result<Vec<f64>, Declined> {
    if ranges.len() > MAX_INPUTS {
        return Err(Declined::Inputs);
    }
    let count = |(input, &[low, high]): (usize, &[f64; 2])| {
        let lengths = (high - low) * program.sharpness(input).ok_or(Declined::NotSmooth)?;
        Ok(if high > low { libm::ceil(10.0 + 4.0 * lengths) } else { 1.0 })
    };
    ranges.iter().enumerate().map(count).collect()
}

fn axis<T: Real>(&[low, high]: &[f64; 2]) -> Axis<T> {
    let centre = Origin::<T>::at(middle(low, high));
    // The centre is rounded, and both ends have to stay inside.
    let beside = |end: f64| (end - centre.high.to_f64() - centre.low.to_f64()).abs();
    let half = beside(low).max(beside(high));
    [centre.high, centre.low, T::from_f64((1.0 / half).min(T::MAX.to_f64() / 2.0))]
}

fn middle(low: f64, high: f64) -> f64 {
    low + (high - low) / 2.0
}

/// Moves points from between −1 and 1 into a box.
fn in_box(mut places: Vec<f64>, ranges: &[[f64; 2]]) -> Vec<f64> {
    for (place, &[low, high]) in places.iter_mut().zip(ranges.iter().cycle()) {
        *place = (middle(low, high) + *place * (high - low) / 2.0).clamp(low, high);
    }
    places
}

/// A grid's largest error at random points, some of them on its faces and corners.
fn measure<T: Real>(
    model: &Model<f64, &[f64]>,
    numbers: &[T],
    ranges: &[[f64; 2]],
    count: usize,
) -> Result<f64, FastError> {
    let mut random = Xoshiro128PlusPlus::seed_from_u64(count as u64);
    let places = (0..count * ranges.len()).map(|_| 1.2 * f64::from(random.next_u32() as i32));
    let points = in_box(places.map(|place| place / f64::from(i32::MAX)).collect(), ranges);
    let points = points.chunks_exact(ranges.len());
    let grid = Grid::new(numbers).map_err(|_| Declined::Rounding)?;
    let (mut worst, mut means) = (0.0f64, vec![T::ZERO; model.targets()]);
    for (point, exact) in points.clone().zip(model.means(points)?.chunks(model.targets())) {
        grid.means(point, &mut means).map_err(|_| Declined::Rounding)?;
        let errors = means.iter().zip(exact).map(|(mean, exact)| (mean.to_f64() - exact).abs());
        worst = errors.fold(worst, f64::max);
    }
    Ok(worst)
}

/// Each target's mean at each of many points in the box, eight points at a time.
pub fn evaluate(grid: &Grid<f64, Vec<f64>>, points: &[f64], means: &mut [f64]) {
    let (inputs, targets) = (grid.inputs(), grid.targets());
    let threads = threads_for(8 * grid.numbers().len() * (points.len() / inputs));
    for_each_chunk(threads, means, 8 * targets, |group, means| {
        let (axes, mut series) = grid.parts();
        let mut places = [Many([Many([0.0; 4]); 2]); MAX_INPUTS];
        for (lane, point) in points[8 * group * inputs..].chunks(inputs).take(8).enumerate() {
            for ((to, axis), &input) in places.iter_mut().zip(axes).zip(point) {
                to.0[lane / 4].0[lane % 4] = place(axis, input);
            }
        }
        for target in 0..targets {
            let sums =
                series.sum(places[0], &places[1..inputs]).0.into_iter().flat_map(|four| four.0);
            means[target..].iter_mut().step_by(targets).zip(sums).for_each(|(to, sum)| *to = sum);
        }
    });
}
