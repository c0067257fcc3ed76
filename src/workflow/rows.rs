//! The rows as a process is fitted to them.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::slice::ChunksExact;
use std::collections::HashMap;

use super::error::require;
use super::{Error, Samples, class_of};
use crate::Point;
use crate::classify::one_hot;
use crate::file::TrainingData;
use crate::gp::{Moments, PointList};
use crate::num::Random;

/// With fewer, a target that lacks readings has nothing to size its error bars by.
const FEWEST_READINGS: usize = 4;

/// Some of the [`Samples`]. Every list is row after row.
#[derive(Clone)]
pub struct Rows {
    pub inputs: Vec<f64>,
    /// The targets, their logarithms, or a target for each class.
    pub readings: Vec<f64>,
    /// What the noise is multiplied by: in each row, for each reading, or nowhere. Infinity marks a
    /// reading that is missing.
    pub multiples: Vec<f64>,
    /// Each row's noise variance, if those are known.
    pub known_noises: Vec<f64>,
    /// Each row's place among the samples.
    pub places: Vec<usize>,
    pub width: usize,
    pub targets: usize,
    pub are_classes: bool,
    /// The target that trains the kernel alone, because too few rows have them all.
    pub lead: Option<usize>,
}

impl Rows {
    pub fn new(samples: &Samples, takes_logs: bool) -> Result<Self, Error> {
        samples.check()?;
        let mut rows = Self {
            inputs: samples.inputs.clone(),
            readings: samples.outputs.clone(),
            multiples: Vec::new(),
            known_noises: samples.noises.clone(),
            places: (0..samples.rows()).collect(),
            width: samples.input_names.len(),
            targets: samples.target_names.len(),
            are_classes: !samples.classes.is_empty(),
            lead: None,
        };
        if rows.are_classes {
            rows.targets = samples.classes.len();
            let each_class =
                |row| (0..rows.targets).map(move |class| f64::from(Point::input(&row, class)));
            rows.readings = one_hot(samples.targets())?.flat_map(each_class).collect();
        }
        if takes_logs {
            rows.take_logs(samples)?;
        }
        if rows.targets > 1 && rows.readings.iter().any(|reading| reading.is_nan()) {
            rows.mark_missing(samples)?;
        }
        Ok(rows)
    }

    fn take_logs(&mut self, samples: &Samples) -> Result<(), Error> {
        if let Some(cell) = self.readings.iter().position(|&reading| reading <= 0.0) {
            let (line, reading) = (samples.lines[cell / self.targets], self.readings[cell]);
            return require(
                false,
                format!("`--log-target` needs targets above 0, and line {line} has {reading}"),
            );
        }
        for (noise, reading) in self.known_noises.iter_mut().zip(&self.readings) {
            *noise /= reading * reading;
        }
        self.readings.iter_mut().for_each(|reading| *reading = reading.ln());
        Ok(())
    }

    fn mark_missing(&mut self, samples: &Samples) -> Result<(), Error> {
        let multiple = |reading: &f64| if reading.is_nan() { f64::INFINITY } else { 1.0 };
        self.multiples = self.readings.iter().map(multiple).collect();
        let counts: Vec<usize> =
            (0..self.targets).map(|target| self.target(target).len()).collect();
        for (name, &count) in samples.target_names.iter().zip(&counts) {
            require(
                count >= FEWEST_READINGS.min(self.len()),
                format!(
                    "the target {name:?} has too few readings to fit beside the others: {count}"
                ),
            )?;
        }
        let (fullest, most) = crate::linalg::largest(counts.iter().map(|&count| count as f64));
        self.lead = (4 * self.complete().len() < 3 * most as usize).then_some(fullest);
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.places.len()
    }

    pub fn points(&self) -> ChunksExact<'_, f64> {
        self.inputs.chunks_exact(self.width)
    }

    pub fn point(&self, row: usize) -> &[f64] {
        &self.inputs[row * self.width..][..self.width]
    }

    pub fn readings(&self) -> ChunksExact<'_, f64> {
        self.readings.chunks_exact(self.targets)
    }

    /// Each row's class.
    pub fn labels(&self) -> Vec<f64> {
        self.readings().map(class_of).collect()
    }

    pub fn data(&self) -> TrainingData<'_> {
        TrainingData { inputs: &self.inputs, targets: &self.readings }
    }

    pub fn input(&self, input: usize) -> Moments<f64> {
        self.points().moments(input)
    }

    /// The numbers that each row has in `multiples`.
    pub fn stride(&self) -> usize {
        self.multiples.len() / self.len().max(1)
    }

    pub fn has(&self, row: usize, target: usize) -> bool {
        self.stride() < 2 || self.multiples[row * self.targets + target].is_finite()
    }

    pub fn lacks_readings(&self) -> bool {
        self.multiples.contains(&f64::INFINITY)
    }

    /// The rows that are `wanted`, by their index here.
    pub fn filter(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let kept: Vec<usize> = (0..self.len()).filter(|&row| wanted(row)).collect();
        let part = |all: &[f64]| {
            let width = all.len() / self.len().max(1);
            kept.iter().flat_map(|row| &all[row * width..][..width]).copied().collect()
        };
        Self {
            inputs: part(&self.inputs),
            readings: part(&self.readings),
            multiples: part(&self.multiples),
            known_noises: part(&self.known_noises),
            places: kept.iter().map(|&row| self.places[row]).collect(),
            ..*self
        }
    }

    /// The rows that have a reading of one target, with that alone.
    pub fn target(&self, target: usize) -> Self {
        let rows = self.filter(|row| self.has(row, target));
        let own = |all: &[f64], stride: usize| {
            all.chunks(stride.max(1)).map(|row| row[target.min(stride - 1)]).collect()
        };
        let (readings, multiples) =
            (own(&rows.readings, rows.targets), own(&rows.multiples, rows.stride()));
        Self { readings, multiples, targets: 1, lead: None, ..rows }
    }

    /// The rows that have a reading of every target, with the same noise for all.
    pub fn complete(&self) -> Self {
        let rows = self.filter(|row| (0..self.targets).all(|target| self.has(row, target)));
        Self { multiples: Vec::new(), lead: None, ..rows }
    }

    /// What the kernel is trained on.
    pub fn for_training(&self) -> Cow<'_, Self> {
        match self.lead {
            Some(lead) => Cow::Owned(Self { multiples: Vec::new(), ..self.target(lead) }),
            None if self.stride() > 1 => Cow::Owned(self.complete()),
            None => Cow::Borrowed(self),
        }
    }

    /// Which rows are in a fair sample of at most so many. It is the same each time.
    pub fn sampled(&self, most: usize) -> Vec<bool> {
        let mut is_in = vec![false; self.len()];
        let chosen = Random::new(0).indices(most.min(self.len()), self.len());
        chosen.into_iter().for_each(|row| is_in[row] = true);
        is_in
    }

    pub fn sample(&self, most: usize) -> Self {
        let is_in = self.sampled(most);
        self.filter(|row| is_in[row])
    }

    /// For each row, the first that has the same inputs.
    pub fn firsts(&self) -> Vec<usize> {
        let mut seen = HashMap::new();
        let bits = self.points().map(bytemuck::cast_slice::<f64, u64>);
        bits.enumerate().map(|(row, bits)| *seen.entry(bits).or_insert(row)).collect()
    }

    pub fn distinct_points(&self) -> usize {
        self.firsts().into_iter().enumerate().filter(|(row, first)| row == first).count()
    }

    /// With one row for each point whose readings are all equal. Those are copies, or too coarse to
    /// show their noise, and would be evidence that there is none.
    pub fn without_copies(self) -> Self {
        // A few points that are each seen often, always of one class, are real evidence.
        if self.are_classes && 3 * self.distinct_points() < self.len() {
            return self;
        }
        let (firsts, mut varies) = (self.firsts(), vec![false; self.len()]);
        let bits = |row| self.readings().nth(row).map(bytemuck::cast_slice::<f64, u64>);
        firsts
            .iter()
            .enumerate()
            .for_each(|(row, &first)| varies[first] |= bits(row) != bits(first));
        self.filter(|row| firsts[row] == row || varies[firsts[row]])
    }
}

pub fn average(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The value that a `share` of them are below; NaN for none.
pub fn quantile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_unstable_by(f64::total_cmp);
    values.get((share * values.len() as f64) as usize).copied().unwrap_or(f64::NAN)
}

/// The largest step that all the gaps between some readings are multiples of, by Euclid's algorithm.
/// It is next to nothing unless they have been rounded.
pub fn resolution(readings: &[f64]) -> f64 {
    let mut sorted = readings.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    let least = 1e-7 * sorted.last().zip(sorted.first()).map_or(0.0, |(high, low)| high - low);
    let divisor = |mut a: f64, mut b: f64| {
        while b > least {
            (a, b) = (b, (a - b * (a / b).round()).abs());
        }
        a
    };
    sorted
        .array_windows()
        .map(|[low, high]| high - low)
        .filter(|&gap| gap > least)
        .fold(0.0, divisor)
}

/// The least and the greatest.
pub fn ends(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[least, most], value| [least.min(value), most.max(value)])
}
