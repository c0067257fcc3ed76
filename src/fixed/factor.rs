//! One stationary kernel: a tabulated function of the squared distance between features.

use super::arithmetic::{Table, sine, squared_distance};
use super::words::Words;
use crate::num::with_scratch;

/// The points whose values are on the stack at a time.
pub const RUN: usize = 64;
/// The most features in a factor, which is what the stack provides with no heap.
pub const MAX_FEATURES: usize = 1024;
/// The largest size of a feature, so that the difference of two is an `i32`.
pub const LARGEST_FEATURE: i32 = (1 << 30) - 1;
/// The distance between features at which a table ends.
#[cfg(feature = "desktop")]
pub const REACH: i32 = 1 << 24;

/// An input, an origin, a multiplier, a shift and a role. Its value is
/// ((x[input] − origin)·multiplier) >> shift.
pub type Column = [i32; 5];
/// The role of a column whose value is a feature.
pub const STRAIGHT: i32 = -1;
/// The role of one whose value adds to the next one's. Any other role is the radius of a circle,
/// on which the value is a phase and gives two features.
pub const ADDED: i32 = -2;

/// It is below 2⁶³ in size, whatever the words are.
pub fn read_column(&[input, origin, multiplier, shift, _]: &Column, point: &[i32]) -> i64 {
    let offset =
        i64::from(point.get(input as usize).copied().unwrap_or(origin)) - i64::from(origin);
    (offset * i64::from(multiplier)).wrapping_shr(shift as u32)
}

/// Whether each column reads one of so many inputs.
pub fn all_read(columns: &[Column], inputs: usize) -> bool {
    columns.iter().all(|&[input, ..]| (input as usize) < inputs)
}

pub struct Factor<'a> {
    features: usize,
    columns: &'a [Column],
    table: Table<'a>,
    /// The features, point after point.
    rows: &'a [i32],
}

impl<'a> Factor<'a> {
    pub fn read(words: &mut Words<'a>, points: usize) -> Option<Self> {
        let &[features, columns, bits, octaves] = words.records(1)?.first()?;
        let (features, bits, octaves) = (features as usize, bits as u32, octaves as u32);
        if !(1..=MAX_FEATURES).contains(&features) || !(1..=8).contains(&bits) || octaves > 32 {
            return None;
        }
        let columns = words.records(columns as usize)?;
        let table = Table { cubics: words.records((octaves as usize + 1) << bits)?, bits, octaves };
        Some(Self { features, columns, table, rows: words.take(points.wrapping_mul(features))? })
    }

    pub fn is_valid(&self, inputs: usize) -> bool {
        let features = self.columns.iter().map(|&[.., role]| match role {
            STRAIGHT => 1,
            ADDED => 0,
            _ => 2,
        });
        all_read(self.columns, inputs) && features.sum::<usize>() == self.features
    }

    /// Writes the kernel's value between a query and each point from the `first` on.
    pub fn evaluate(&self, point: &[i32], first: usize, values: &mut [i32]) {
        with_scratch(self.features, |query| {
            self.embed(point, query);
            write_distances(query, self.rows.get(first * self.features..).unwrap_or(&[]), values);
        });
        locate(self.table, values);
        look_up(self.table, values);
    }

    fn embed(&self, point: &[i32], query: &mut [i32]) {
        let mut query = query.iter_mut();
        let mut write = |feature: i64| {
            let largest = i64::from(LARGEST_FEATURE);
            query.next().map(|place| *place = feature.clamp(-largest, largest) as i32)
        };
        let mut phase = 0i32;
        for column @ &[.., role] in self.columns {
            let value = read_column(column, point);
            if role == STRAIGHT {
                write(value);
                continue;
            }
            // Whole turns overflow, and so drop out.
            phase = phase.wrapping_add(value as i32);
            if role != ADDED {
                for phase in [phase.wrapping_add(1 << 30), core::mem::take(&mut phase)] {
                    write((sine(phase) * i64::from(role)) >> 30);
                }
            }
        }
    }
}

// Each loop is a function of its own, since a Cortex-M0 has eight registers to work in.

#[inline(never)]
fn write_distances(query: &[i32], mut rows: &[i32], distances: &mut [i32]) {
    match *query {
        [a] => write_unrolled([a], rows, distances),
        [a, b] => write_unrolled([a, b], rows, distances),
        [a, b, c] => write_unrolled([a, b, c], rows, distances),
        [a, b, c, d] => write_unrolled([a, b, c, d], rows, distances),
        _ => distances.iter_mut().for_each(|distance| {
            let row = rows.split_off(..query.len()).unwrap_or_default();
            *distance = squared_distance(query, row).unwrap_or(u32::MAX) as i32;
        }),
    }
}

#[inline(never)]
fn write_unrolled<const N: usize>(query: [i32; N], rows: &[i32], distances: &mut [i32]) {
    for (distance, row) in distances.iter_mut().zip(rows.as_chunks::<N>().0) {
        // Written first, the fallback takes no register.
        *distance = u32::MAX as i32;
        core::hint::black_box(());
        if let Some(found) = squared_distance(&query, row) {
            *distance = found as i32;
        }
    }
}

#[inline(never)]
fn locate(table: Table<'_>, distances: &mut [i32]) {
    distances.iter_mut().for_each(|distance| *distance = table.locate(*distance as u32) as i32);
}

#[inline(never)]
fn look_up(table: Table<'_>, places: &mut [i32]) {
    places.iter_mut().for_each(|place| *place = table.at(*place as u32));
}
