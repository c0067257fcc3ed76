//! Finding the readings that are plainly wrong.
//!
//! Readings far from what the others predict are suspects, and the kernel is trained without them.
//! A suspect is bad only if it is still far off, and nothing near it bears it out.

use alloc::vec;
use alloc::vec::Vec;
use std::collections::HashSet;

use super::process::Process;
use super::rows::{Rows, average, ends, quantile, resolution};
use crate::Error;
use crate::gp::PointList;

/// The standard deviations at which a reading is suspected, is bad, and bears out another.
const SUSPECT: f64 = 4.5;
const BAD: f64 = 7.0;
const BEARS_OUT: f64 = 3.0;
/// The median size of a Gaussian error, in standard deviations.
const MEDIAN_SIZE: f64 = 0.6745;
/// With fewer rows, the noise is too uncertain to call any of them wrong.
const FEWEST_ROWS: usize = 8;
/// The most suspects: so many in all, and one row in so many.
const MOST_SUSPECTS: usize = 2000;
const ROWS_PER_SUSPECT: usize = 5;
const ROUNDS: usize = 5;
/// The rows around a suspect whose errors show what is usual there.
const NEIGHBOURS: usize = 12;
/// The most rows that the others are predicted from, and the most multiplications for that.
const MOST_FITTED: usize = 2048;
const MOST_WORK: f64 = 4e10;

/// Trains on some rows: afresh if it is told that the suspects had swayed the process it is given.
pub type Retrain<'a> = dyn FnMut(&Process, &Rows, bool) -> Result<Process, super::Error> + 'a;

/// Which rows have a bad reading.
pub fn find(
    process: &Process,
    rows: &Rows,
    retrain: &mut Retrain<'_>,
) -> Result<Vec<bool>, super::Error> {
    let (mut is_suspect, mut process) = (vec![false; rows.len()], process.clone());
    let mut room = (rows.len() / ROWS_PER_SUSPECT).min(MOST_SUSPECTS);
    for round in 0..=ROUNDS {
        let each = (0..rows.targets).map(|target| Errors::new(&process, rows, target, &is_suspect));
        let each: Vec<Errors> = each.filter_map(Result::transpose).collect::<Result<_, _>>()?;
        let mut new: Vec<(usize, f64)> = each.iter().flat_map(Errors::new_suspects).collect();
        new.sort_by(|a, b| b.1.total_cmp(&a.1));
        new.truncate(if round < ROUNDS { room } else { 0 });
        if new.is_empty() {
            is_suspect.fill(false);
            each.iter().flat_map(Errors::bad).for_each(|row| is_suspect[row] = true);
            break;
        }
        room -= new.len();
        new.iter().for_each(|&(row, _)| is_suspect[row] = true);
        let have_swayed = new.iter().map(|(_, sds)| sds * sds).sum::<f64>() > rows.len() as f64;
        process = retrain(&process, &rows.filter(|row| !is_suspect[row]), have_swayed)?;
    }
    Ok(is_suspect)
}

/// How far each reading of one target is from what the other rows, less the suspects, predict.
struct Errors {
    /// Their places are among all the rows.
    rows: Rows,
    /// What each input is measured in, to find neighbours.
    units: Vec<f64>,
    /// Each input's least and greatest value.
    ends: Vec<[f64; 2]>,
    is_suspect: Vec<bool>,
    errors: Vec<f64>,
    /// The errors in standard deviations, of a size that a few wild ones do not change.
    sds: Vec<f64>,
    /// That size, in the process's own standard deviations.
    unit: f64,
}

impl Errors {
    fn new(
        process: &Process,
        all: &Rows,
        target: usize,
        is_suspect: &[bool],
    ) -> Result<Option<Self>, Error> {
        let mut rows = all.target(target);
        rows.places = (0..all.len()).filter(|&row| all.has(row, target)).collect();
        let is_suspect: Vec<bool> = rows.places.iter().map(|&row| is_suspect[row]).collect();
        let is_sampled =
            rows.sampled(MOST_FITTED.min((MOST_WORK / rows.len() as f64).sqrt() as usize));
        let is_fitted = |row: usize| is_sampled[row] && !is_suspect[row];
        let (fitted, others) = (rows.filter(is_fitted), rows.filter(|row| !is_fitted(row)));
        if rows.len() < FEWEST_ROWS || fitted.len() < FEWEST_ROWS / 2 {
            return Ok(None);
        }
        let beyond =
            if others.len() > 0 { process.predictions(&fitted, &others)? } else { Vec::new() };
        let mut sources = [beyond.into_iter(), process.left_out(&fitted)?.into_iter()];
        let found = (0..rows.len()).filter_map(|row| sources[usize::from(is_fitted(row))].next());
        let (errors, mut sds): (Vec<f64>, Vec<f64>) = found
            .zip(&rows.readings)
            .map(|(at, &reading)| (reading - at.mean, at.surprise(reading)))
            .unzip();
        let kept = sds.iter().zip(&is_suspect).filter(|own| !own.1);
        let unit = (quantile(kept.map(|own| own.0.abs()), 0.5) / MEDIAN_SIZE).max(1e-3);
        sds.iter_mut().for_each(|sds| *sds /= unit);
        let units = (0..rows.width).map(|input| rows.input(input).unit()).collect();
        let ends =
            (0..rows.width).map(|input| ends(rows.points().map(|point| point[input]))).collect();
        Ok(Some(Self { ends, unit, units, rows, is_suspect, errors, sds }))
    }

    fn new_suspects(&self) -> Vec<(usize, f64)> {
        let sizes = self.sds.iter().map(|sds| sds.abs()).enumerate();
        let mut far: Vec<(usize, f64)> =
            sizes.filter(|&(row, size)| !self.is_suspect[row] && size > SUSPECT).collect();
        far.sort_by(|a, b| b.1.total_cmp(&a.1));
        far.truncate(MOST_SUSPECTS);
        // Where all the errors are large, the noise is.
        far.retain(|&(row, size)| size > BEARS_OUT * self.typical(&self.nearest(row)));
        far.into_iter().map(|(row, size)| (self.rows.places[row], size)).collect()
    }

    /// The size of some rows' errors, which a few wild ones do not change.
    fn typical(&self, rows: &[usize]) -> f64 {
        quantile(rows.iter().map(|&row| self.sds[row].abs()), 0.5) / MEDIAN_SIZE
    }

    fn bad(&self) -> Vec<usize> {
        let suspects: Vec<usize> =
            (0..self.rows.len()).filter(|&row| self.is_suspect[row]).collect();
        let around: Vec<Vec<usize>> = suspects.iter().map(|&row| self.nearest(row)).collect();

        // Three readings side by side that are off the same way trace something real, such as a peak.
        let agrees =
            |row: usize, other: usize| self.sds[other] * self.sds[row].signum() > BEARS_OUT;
        let mut is_real = vec![false; self.rows.len()];
        for _ in 0..NEIGHBOURS {
            for (&row, near) in suspects.iter().zip(&around) {
                let mut pair = near.iter().take(2);
                // At an edge of the data there is room for only one side of it, which grows outwards.
                let is_knee = self.is_at_edge(row)
                    && agrees(row, near[0])
                    && 1.5 * self.errors[near[0]].abs() < self.errors[row].abs();
                is_real[row] = is_knee
                    || pair.clone().all(|&other| agrees(row, other))
                    || pair.any(|&other| is_real[other] && agrees(row, other));
            }
        }

        let least_error = self.least_error();
        let is_bad = |&(&row, near): &(&usize, &Vec<usize>)| {
            let kept =
                near.iter().copied().filter(|&other| !self.is_suspect[other]).take(NEIGHBOURS);
            let usual = average(kept.clone().map(|other| self.sds[other].powi(2)))
                .sqrt()
                .max(self.typical(near))
                .max(1.0);
            // With no noise, most errors are far inside their bars, and one that merely fills them is not bad.
            let usual = usual.max(SUSPECT / BAD / self.unit);
            // Beside a step, a reading is far from the smooth curve but like its neighbour.
            let error = self.errors[row].abs();
            let is_alike = |other: usize| {
                3.0 * (self.rows.readings[other] - self.rows.readings[row]).abs() < error
            };
            self.sds[row].abs() > BAD * usual
                && error > least_error(row)
                && !is_real[row]
                && !kept.take(2).any(is_alike)
        };
        suspects.iter().zip(&around).filter(is_bad).map(|(&row, _)| self.rows.places[row]).collect()
    }

    fn is_at_edge(&self, row: usize) -> bool {
        self.rows
            .point(row)
            .iter()
            .zip(&self.ends)
            .any(|(own, ends)| ends[0] < ends[1] && ends.contains(own))
    }

    /// The other rows nearest to one, nearest first.
    fn nearest(&self, row: usize) -> Vec<usize> {
        let distance = |other: &[f64]| {
            let gaps = other.iter().zip(self.rows.point(row)).zip(&self.units);
            gaps.map(|((a, b), unit)| ((a - b) / unit).powi(2)).sum::<f64>()
        };
        let mut all: Vec<(f64, usize)> =
            self.rows.points().map(distance).zip(0..).filter(|own| own.1 != row).collect();
        let (order, count) = (
            |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)),
            all.len().min(2 * NEIGHBOURS),
        );
        all.select_nth_unstable_by(count - 1, order);
        all[..count].sort_unstable_by(order);
        all[..count].iter().map(|own| own.1).collect()
    }

    /// For a row, the error that rounding could make: a few steps between the readings, or a sliver of their spread.
    fn least_error(&self) -> impl Fn(usize) -> f64 {
        let kept = self.rows.filter(|row| !self.is_suspect[row]).readings;
        // Evenly spaced readings that never repeat show no rounding.
        let distinct = kept.iter().map(|reading| reading.to_bits()).collect::<HashSet<_>>().len();
        let step = if 4 * distinct < 3 * kept.len() { resolution(&kept) } else { 0.0 };
        let sliver = 1e-4 * kept.iter().moments::<f64>(0).spread;
        // A reading that is off those steps shows that they are only the setpoints'.
        move |row| {
            (2.5 * resolution(&[kept[0], kept[0] + step, self.rows.readings[row]]).min(step))
                .max(sliver)
        }
    }
}
