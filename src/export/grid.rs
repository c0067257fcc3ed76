//! Exporting a grid in place of the model.

use alloc::vec;
use alloc::vec::Vec;

use super::check::{Answer, Standard};
use super::exported::File;
use super::float::test_vectors;
use super::{Arithmetic, Export, Exported, Form};
use crate::file::GridFile;
use crate::{Coordinate, Real};

/// The shares of the promised error to build a grid for, best first.
const SHARES: [f64; 2] = [0.1, 0.65];

impl<S: AsRef<str>> Export<'_, S> {
    /// A grid that is in budget, and as near to the exact model as the promise asks.
    pub(super) fn as_grid(&self, standard: &Standard<'_>) -> Option<Exported> {
        if self.keeps_variance() || self.contents.sharpness.is_some() || self.is_log {
            return None;
        }
        let strictest = standard.tolerances.iter().copied().fold(f64::MAX, f64::min);
        SHARES.into_iter().find_map(|share| match self.device.arithmetic {
            Arithmetic::F32 => self.grid_within::<f32>(share * strictest, standard),
            Arithmetic::F64 => self.grid_within::<f64>(share * strictest, standard),
            Arithmetic::Fixed => None,
        })
    }

    fn grid_within<T: Real + Coordinate>(
        &self,
        tolerance: f64,
        standard: &Standard<'_>,
    ) -> Option<Exported> {
        let exact = &self.contents.model;
        let grid = exact.grid::<T>(&standard.bounds, tolerance).ok()?;
        let file = File::new(&self.contents.to_grid(&grid, &test_vectors(exact, standard).ok()?));
        let opened = GridFile::<T>::open(file.bytes()).ok()?;
        opened.self_test().ok()?;

        let (device, mut means) = (opened.grid(), vec![T::ZERO; exact.targets()]);
        let mut answer = |point: &[f64], _, answers: &mut [Answer]| {
            device.means(point, &mut means).ok()?;
            answers.iter_mut().zip(&means).for_each(|(to, mean)| *to = (mean.to_f64(), None));
            Some(())
        };
        let exported = Exported {
            arithmetic: self.device.arithmetic,
            form: Form::Grid,
            cure: None,
            points: 0,
            has_variance: false,
            scratch: 0,
            accuracy: standard.measure(&standard.predictions, &mut answer)?,
            scales: Vec::new(),
            columns: (*opened).into(),
            file,
        };
        (exported.is_accurate() && self.allows(&exported)).then_some(exported)
    }
}
