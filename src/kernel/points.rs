//! The per-point stage: checking a point, and turning its inputs into features.

use super::catalogue::has_network;
use super::formulas::Category;
use super::program::{Step, Steps};
use super::{
    Column, Coordinate, Formula, Kind, Point, Points, Program, TILE, Tiles, padded, with_formula,
};
use crate::num::{Precision, Real, SMALL, Slices};

/// Why a point cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum PointError {
    /// It has the wrong number of inputs.
    #[error("expected {expected} inputs, found {found}")]
    Dimension {
        /// How many the model takes.
        expected: usize,
        /// How many the point has.
        found: usize,
    },
    /// An input is NaN or infinite.
    #[error("input {input} is NaN or infinite")]
    NotFinite {
        /// Which, from 0.
        input: usize,
    },
    /// An input that counts a ragged sequence's steps is not a whole number in range.
    #[error("input {input} counts the steps in use, so it must be a whole number from 0 to {most}")]
    Steps {
        /// Which, from 0.
        input: usize,
        /// The steps that there is room for.
        most: usize,
    },
    /// The kernel's value there is too large for this precision.
    #[error(
        "the kernel overflows {0}; standardize the inputs, \
         or lower its factors, powers, `w` or `depth`"
    )]
    Overflow(Precision),
}

/// How far rounding may have moved points, in length scales.
#[derive(Clone, Copy, Default)]
pub struct Blur<T> {
    /// The most in any term.
    pub any: T,
    /// The most in a term with a cusp, whose variance feels a shift at first order.
    pub cusped: T,
}

/// Checks that a point has the right number of inputs, all finite.
#[inline(always)]
pub fn check_point(inputs: usize, point: &impl Point) -> Result<(), PointError> {
    if point.inputs() != inputs {
        return Err(PointError::Dimension { expected: inputs, found: point.inputs() });
    }
    match (0..point.inputs()).find(|&input| !point.input(input).is_finite()) {
        Some(input) => Err(PointError::NotFinite { input }),
        None => Ok(()),
    }
}

impl<T: Real, const K: u32> Steps<'_, T, K> {
    /// The next input that counts a sequence's steps, and the most that it may be.
    #[inline(never)]
    fn next_count(&mut self) -> Option<(Column<T>, usize)> {
        self.find_map(|step| Some((step.columns().next()?, step.network()?.most_steps()?)))
    }
}

impl<T: Real, const K: u32> Step<'_, T, K> {
    /// Works out its features from a point's scaled inputs.
    #[inline(always)]
    fn embed(&self, inputs: impl Iterator<Item = T>, features: &mut [T]) {
        let Some(kind) = self.kind() else { return };
        if with_formula!(kind, F => F::INPUTS_ARE_FEATURES) {
            return features.iter_mut().zip(inputs).for_each(|(feature, input)| *feature = input);
        }
        #[inline(never)]
        fn apart<T: Real, F: Formula>(
            constants: &[T],
            inputs: impl Iterator<Item = T>,
            to: &mut [T],
        ) {
            F::embed(constants, inputs, to);
        }
        // Inlined, their constants would be loaded for every kernel.
        with_formula!(kind, F => if const { !F::INPUTS_ARE_FEATURES } {
            apart::<T, F>(self.constants, inputs, features);
        });
    }

    #[inline(always)]
    fn scaled_inputs(&self, point: &impl Point) -> impl Iterator<Item = T> {
        self.columns().map(|column| column.read(point))
    }

    /// The largest size of a point's scaled inputs.
    pub(super) fn reach(&self, point: &impl Point) -> T {
        self.scaled_inputs(point).fold(T::ZERO, |reach, input| reach.at_least(input.abs()))
    }

    /// Whether its kernel is stationary, and whether its features are just its scaled inputs.
    pub(super) fn traits(&self) -> (bool, bool) {
        let traits = |kind| with_formula!(kind, F => (F::STATIONARY, F::INPUTS_ARE_FEATURES));
        self.kind().map_or((false, false), traits)
    }
}

impl<T: Real> Blur<T> {
    /// Takes in a stationary step whose scaled inputs `reach` so far.
    pub(super) fn include<const K: u32>(&mut self, step: &Step<'_, T, K>, reach: T) {
        let Some(kind) = step.kind() else { return };
        let (steepness, has_cusp) =
            with_formula!(kind, F => (F::steepness(step.constants), F::has_cusp(step.constants)));
        let shift = T::EPSILON * reach * steepness;
        self.any = self.any.at_least(shift);
        if has_cusp {
            self.cusped = self.cusped.at_least(shift);
        }
    }
}

impl<'a, T: Real, const K: u32> Program<'a, T, K> {
    /// Each input that counts a sequence's steps, and the most that it may be.
    #[inline(always)]
    pub fn counts(&self) -> impl Iterator<Item = (Column<T>, usize)> + use<'a, T, K> {
        // A sum has no network, and that spares the usual kernel a pass over its steps.
        let (mut steps, may_count) = (self.steps(), has_network(K) && !self.shape.is_sum);
        core::iter::from_fn(move || if may_count { steps.next_count() } else { None })
    }

    /// Whether an input is only ever a whole number: a count of steps, or a category.
    pub fn is_whole(&self, input: usize) -> bool {
        let mut columns = self
            .steps()
            .filter(|step| step.kind() == Some(Kind::Rbf))
            .flat_map(|step| step.columns());
        columns.any(|column| column.input == input && column.scale == T::from_f64(Category::SCALE))
            || self.counts().any(|(column, _)| column.input == input)
    }

    /// Checks a point's inputs, and any count of steps among them.
    #[cfg_attr(not(small), inline(always))]
    pub fn check(&self, point: &impl Point) -> Result<(), PointError> {
        check_point(self.shape.inputs, point)?;
        self.check_counts(point)
    }

    /// Checks that each input which counts a sequence's steps is a whole number in range.
    #[inline(always)]
    pub fn check_counts(&self, point: &impl Point) -> Result<(), PointError> {
        self.counts().try_for_each(|(column, most)| {
            let steps = column.read(point);
            let is_count = steps == T::from_count(steps.to_count().min(most));
            is_count.ok_or(PointError::Steps { input: column.input, most })
        })
    }

    /// Works out the features of a point that has passed [`check`](Self::check).
    #[inline(always)]
    pub fn embed(&self, point: &impl Point, features: &mut [T]) {
        let read = |column: &[T; 4]| Column::decode(column).read(point);
        // Networks make this long, so a small build has one copy for all types of point.
        if const { SMALL && has_network(K) } {
            self.embed_by(&read as &dyn Fn(&[T; 4]) -> T, features);
        } else {
            self.embed_by(read, features);
        }
    }

    #[cfg_attr(not(small), inline(always))]
    fn embed_by(&self, read: impl Fn(&[T; 4]) -> T + Copy, features: &mut [T]) {
        for step in self.steps() {
            let Some(own) = features.get_mut(step.features()) else { return };
            step.embed(step.columns.iter().map(read), own);
        }
    }

    /// Checks a point, and works out its features.
    #[cfg_attr(not(small), inline(always))]
    pub fn check_and_embed(
        &self,
        point: &impl Point,
        features: &mut [T],
    ) -> Result<(), PointError> {
        self.check(point)?;
        self.embed(point, features);
        Ok(())
    }

    /// Embeds checked points into `tiles`, by way of room for `one` point's features.
    pub fn embed_all<'t>(
        &self,
        points: impl ExactSizeIterator<Item: Point> + Clone,
        tiles: &'t mut [T],
        one: &mut [T],
    ) -> Points<'t, T> {
        let (features, len) = (self.shape.features, points.len());
        let tiles = tiles.part_mut(..padded(len) * features);
        tiles.part_mut(len / TILE * TILE * features..).fill(T::ZERO);
        let rows = tiles.as_chunks_mut::<TILE>().0;
        if const { SMALL } {
            let (mut tiles, one) = (Tiles { rows, features }, one.part_mut(..features));
            for (index, point) in points.enumerate() {
                self.embed(&point, one);
                tiles.write(index, one);
            }
        } else {
            self.embed_by_step(points, rows, one);
        }
        Points::new(tiles, features, len)
    }

    #[inline(always)]
    fn embed_by_step(
        &self,
        points: impl Iterator<Item: Point> + Clone,
        rows: &mut [[T; TILE]],
        one: &mut [T],
    ) {
        for step in self.steps().filter(|step| step.kind().is_some()) {
            let mut points = points.clone();
            for tile in rows.chunks_exact_mut(self.shape.features.max(1)) {
                let (rows, own) = (&mut tile[step.features()], &mut one[step.features()]);
                if let (_, true) = step.traits() {
                    let points: heapless::Vec<_, TILE> = points.by_ref().take(TILE).collect();
                    for (row, column) in rows.iter_mut().zip(step.columns()) {
                        row.iter_mut()
                            .zip(&points)
                            .for_each(|(lane, point)| *lane = column.read(point));
                    }
                    continue;
                }
                for (lane, point) in (0..TILE).zip(&mut points) {
                    step.embed(step.scaled_inputs(&point), own);
                    rows.iter_mut().zip(&*own).for_each(|(row, &feature)| row[lane] = feature);
                }
            }
        }
    }

    /// How far embedding blurred these points, which grows with their distance from the origins.
    pub fn blur(
        &self,
        points: impl Iterator<Item: Point> + Clone,
        embedded: Points<'_, T>,
    ) -> Blur<T> {
        let mut blur = Blur::<T>::default();
        for step in self.steps() {
            let reach = match step.traits() {
                (false, _) => continue,
                (true, true) => embedded.largest(step.features()),
                (true, false) => {
                    points.clone().fold(T::ZERO, |most, point| most.at_least(step.reach(&point)))
                }
            };
            blur.include(&step, reach);
        }
        blur
    }
}
