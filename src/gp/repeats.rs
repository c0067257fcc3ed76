//! Merging rows with equal inputs into one point.
//!
//! Readings at one place inform the function only through their precision-weighted average, whose
//! precision is the sum of theirs. Their scatter about it adds a term to the likelihood.

use core::f64::consts::TAU;

use super::Noises;
use super::data::{Data, PointList};
use super::prior::Priors;
use crate::kernel::{Origin, Point, padded};
use crate::num::{Real, take};

/// Which point each row belongs to.
pub struct Groups<'a> {
    of_row: &'a mut [u32],
    /// The first row of each.
    leaders: &'a mut [u32],
    /// Room for at least one number a group.
    spare: &'a mut [u32],
}

impl<'a> Groups<'a> {
    /// The memory that groups take, in numbers of either precision.
    pub const fn memory_len(rows: usize) -> usize {
        rows.saturating_mul(3)
    }

    /// Each row on its own.
    pub fn separate<T: Real>(rows: usize, memory: &'a mut [T]) -> Self {
        let mut memory = bytemuck::cast_slice_mut(memory);
        let [of_row, leaders, spare] = [rows; 3].map(|len| take(&mut memory, len));
        for (row, (group, leader)) in (0..).zip(of_row.iter_mut().zip(&mut *leaders)) {
            (*group, *leader) = (row, row);
        }
        Self { of_row, leaders, spare }
    }

    /// Rows with equal inputs together, in order of first appearance.
    pub fn of_equal<T: Real>(points: &impl PointList, memory: &'a mut [T]) -> Self {
        const EMPTY: u32 = u32::MAX;
        let (of_row, table) = bytemuck::cast_slice_mut(memory)[..Self::memory_len(points.len())]
            .split_at_mut(points.len());
        table.fill(EMPTY);
        let mut count = 0;
        // A hash table of leaders, at most half full.
        for (row, point) in points.clone().enumerate() {
            let hash = bits(&point).fold(0u64, |hash, bits| {
                (hash.rotate_left(27) ^ bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            let mut slot = (((hash >> 32) * table.len() as u64) >> 32) as usize;
            let is_same = |leader: u32| {
                points
                    .clone()
                    .nth(leader as usize)
                    .is_some_and(|other| bits(&other).eq(bits(&point)))
            };
            while table[slot] != EMPTY && !is_same(table[slot]) {
                slot = (slot + 1) % table.len();
            }
            if table[slot] == EMPTY {
                (table[slot], of_row[row]) = (row as u32, count);
                count += 1;
            } else {
                of_row[row] = of_row[table[slot] as usize];
            }
        }
        let (leaders, spare) = table.split_at_mut(count as usize);
        of_row
            .iter()
            .enumerate()
            .rev()
            .for_each(|(row, &group)| leaders[group as usize] = row as u32);
        Self { of_row, leaders, spare }
    }

    /// Puts the groups in a random order, so that the first few are a fair sample.
    pub fn shuffle(&mut self, mut below: impl FnMut(usize) -> usize) {
        (1..self.leaders.len()).for_each(|i| self.leaders.swap(i, below(i + 1)));
        for (new, &leader) in (0..).zip(&*self.leaders) {
            self.spare[self.of_row[leader as usize] as usize] = new;
        }
        self.of_row.iter_mut().for_each(|group| *group = self.spare[*group as usize]);
    }

    /// Keeps only the first row of each group whose targets are all equal. Such rows are copies, or
    /// too coarse to show their noise, and would be evidence that there is none.
    pub fn drop_copies(&mut self, targets: &impl PointList) {
        self.spare[..self.leaders.len()].fill(0);
        for (own, &group) in targets.clone().zip(&*self.of_row) {
            let first = targets.clone().nth(self.leaders[group as usize] as usize);
            self.spare[group as usize] |=
                u32::from(first.is_none_or(|first| bits(&first).ne(bits(&own))));
        }
        for (row, group) in (0..).zip(&mut *self.of_row) {
            if self.spare[*group as usize] == 0 && self.leaders[*group as usize] != row {
                *group = u32::MAX;
            }
        }
    }

    pub fn len(&self) -> usize {
        self.leaders.len()
    }

    /// The first so many.
    pub fn first(&self, count: usize) -> Selection<'_> {
        Selection { groups: Some((self.of_row, &self.leaders[..count])), len: count }
    }
}

impl<'a> From<Groups<'a>> for Selection<'a> {
    fn from(groups: Groups<'a>) -> Self {
        Self { len: groups.len(), groups: Some((groups.of_row, groups.leaders)) }
    }
}

/// A point's inputs as bits, which are the same for 0 and −0.
fn bits(point: &impl Point) -> impl Iterator<Item = u64> {
    let exact = (0..point.inputs()).map(|i| Origin::<f64>::at(point.input(i)));
    exact.flat_map(|Origin { high, low }| [high, low].map(|half| (half + 0.0).to_bits()))
}

/// The points that go into a matrix.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    groups: Option<(&'a [u32], &'a [u32])>,
    pub len: usize,
}

impl<'a> Selection<'a> {
    /// Every row as it is.
    pub fn all(rows: usize) -> Self {
        Self { groups: None, len: rows }
    }

    /// The point that a row belongs to, if that is selected.
    #[inline]
    pub fn point_of(self, row: usize) -> Option<usize> {
        Some(self.groups.map_or(row, |(of_row, _)| of_row[row] as usize))
            .filter(|&point| point < self.len)
    }

    /// A point's first row.
    pub fn row_of(self, point: usize) -> usize {
        self.groups.map_or(point, |(_, leaders)| leaders[point] as usize)
    }

    pub fn points<I: PointList>(self, rows: &I) -> Selected<'a, I> {
        Selected { rows: rows.clone(), leaders: self.groups.map(|(_, leaders)| leaders.iter()) }
    }
}

#[derive(Clone)]
pub struct Selected<'a, I> {
    rows: I,
    leaders: Option<core::slice::Iter<'a, u32>>,
}

impl<I: PointList> Iterator for Selected<'_, I> {
    type Item = I::Item;

    #[inline]
    fn next(&mut self) -> Option<I::Item> {
        match &mut self.leaders {
            Some(leaders) => self.rows.clone().nth(*leaders.next()? as usize),
            None => self.rows.next(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.leaders.as_ref().map_or(self.rows.size_hint(), Iterator::size_hint)
    }
}

impl<I: PointList> ExactSizeIterator for Selected<'_, I> {}

/// The selected points' targets, less their prior means.
pub struct Centred<'a, T> {
    /// For each target, one value a point, padded with zeros to whole tiles.
    pub values: &'a [T],
    /// Each point's noise variance.
    pub noise: &'a [T],
    /// For each target, Σ (reading − its point's value)²/noise.
    pub scatter: &'a [T],
    /// The rows that went in.
    pub rows: usize,
    /// Σ ln noise over the rows, less that over the points.
    pub log_noise: T,
}

impl<'a, T: Real> Centred<'a, T> {
    pub const fn memory_len(points: usize, outputs: usize) -> usize {
        padded(points).saturating_add(1).saturating_mul(outputs).saturating_add(points)
    }

    /// Rows may share a point only if all their noise is above zero.
    pub fn new(
        data: &Data<impl PointList, impl PointList>,
        selection: Selection<'_>,
        priors: Priors<'_, T>,
        noises: Noises<'_, T>,
        memory: &'a mut [T],
    ) -> Self {
        let stride = padded(selection.len);
        let memory = &mut memory[..Self::memory_len(selection.len, data.outputs)];
        memory.fill(T::ZERO);
        let (values, rest) = memory.split_at_mut(stride * data.outputs);
        let (scatter, noise) = rest.split_at_mut(data.outputs);
        let (mut rows, mut log_noise) = (selection.len, T::ZERO);

        let targets = priors.iter().zip(values.chunks_exact_mut(stride)).zip(&mut *scatter);
        for (target, ((prior, values), scatter)) in targets.enumerate() {
            let readings = data.points.clone().zip(data.targets.clone());
            let readings =
                readings.map(|(point, targets)| prior.centre(&point, targets.input(target)));
            if selection.groups.is_none() {
                values.iter_mut().zip(readings).for_each(|(value, reading)| *value = reading);
                noise.iter_mut().enumerate().for_each(|(row, noise)| *noise = noises.at(row));
                continue;
            }
            // Sums over a million rows would stall in one f32.
            let mut sums = [Origin::<T>::default(); 2];
            rows = 0;
            for (row, reading) in readings.enumerate() {
                let Some(place) = selection.point_of(row) else { continue };
                let (value, noise, own) = (&mut values[place], &mut noise[place], noises.at(row));
                rows += 1;
                if selection.row_of(place) == row {
                    (*value, *noise) = (reading, own);
                    continue;
                }
                // A Kalman update, whose innovations add up to the scatter.
                let (surprise, variance) = (reading - *value, *noise + own);
                let gain = *noise / variance;
                *value += gain * surprise;
                *noise = gain * own;
                sums = [sums[0].plus(surprise * surprise / variance), sums[1].plus(variance.ln())];
            }
            [*scatter, log_noise] = sums.map(|sum| sum.high);
        }
        Self { values, noise, scatter, rows, log_noise }
    }

    /// One target's log likelihood, given yᵀ(K + noise)⁻¹y with the scatter, and ln det(K + noise).
    pub fn log_likelihood(&self, misfit: T, log_determinant: T, scale: T) -> T {
        let constant = T::from_count(self.rows) * (T::from_f64(TAU) * scale).ln();
        (misfit / scale + log_determinant + self.log_noise + constant) * T::from_f64(-0.5)
    }
}
