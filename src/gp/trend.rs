//! The least-squares plane through the targets. It is found in f64 whatever the model's precision,
//! since the normal equations square the inputs' condition number.

use super::Error;
use super::data::{Data, PointList};
use crate::kernel::{Column, Coordinate, Origin, Point};
use crate::linalg::{Factor, factorize_packed, packed_len, panel_len};
use crate::num::{PORTABLE_WIDTH, Real, Simd, total};
use crate::syntax::Expr;

/// On the diagonal of the inputs' correlations, so that constant or dependent inputs do no harm.
const RIDGE: f64 = 1e-11;

/// A row whose leverage is within this of 1 alone decides the plane there.
pub const UNDETERMINED: f64 = 1e-6;

pub struct LeastSquares<'s> {
    /// Each input's mean, and the reciprocal of its spread.
    axes: &'s [[f64; 2]],
    /// Of the inputs' correlations.
    factor: Factor<'s, f64>,
    vector: &'s mut [f64],
}

impl<'s> LeastSquares<'s> {
    /// The scratch that it needs, in numbers of either precision.
    pub const fn scratch_len(inputs: usize) -> usize {
        let (triangle, panel) = (packed_len(inputs), panel_len(inputs, PORTABLE_WIDTH));
        total(&[triangle, triangle, panel, inputs.saturating_mul(3), 1]).saturating_mul(2)
    }

    /// The plane has no slope along an input that is a category of the `kernel`.
    pub fn new<T: Real>(
        points: &impl PointList,
        kernel: Option<Expr<'_>>,
        scratch: &'s mut [T],
    ) -> Result<Self, Error> {
        let inputs = points.inputs()?;
        let scratch = bytemuck::pod_align_to_mut::<T, f64>(scratch).1;
        let (axes, scratch) = scratch.split_at_mut(2 * inputs);
        let (vector, scratch) = scratch.split_at_mut(inputs);
        let (lower, scratch) = scratch.split_at_mut(packed_len(inputs));
        let (packed, panel) = scratch.split_at_mut(packed_len(inputs));

        let axes = axes.as_chunks_mut().0;
        for (input, axis) in axes.iter_mut().enumerate() {
            let moments = points.moments::<f64>(input);
            let is_category = kernel.is_some_and(|kernel| kernel.is_category(input, inputs));
            *axis = [moments.mean.high, if is_category { 0.0 } else { 1.0 / moments.unit() }];
        }
        lower.fill(0.0);
        let share = 1.0 / points.len() as f64;
        for point in points.clone() {
            vector.iter_mut().zip(standardized(axes, &point)).for_each(|(to, x)| *to = x);
            let products = (0..inputs).flat_map(|i| (0..=i).map(move |j| (i, j)));
            lower
                .iter_mut()
                .zip(products)
                .for_each(|(sum, (i, j))| *sum += share * vector[i] * vector[j]);
        }
        factorize_packed(Simd::PORTABLE, inputs, (lower, RIDGE), packed, panel)
            .map_err(|_| Error::Mean)?;
        Ok(Self { axes, factor: Factor { packed, order: inputs }, vector })
    }

    /// The plane through one target, as columns to add to its average.
    pub fn fit<T: Real>(
        &mut self,
        data: &Data<impl PointList, impl PointList>,
        target: usize,
    ) -> impl Iterator<Item = Column<T>> {
        let mean = data.targets.moments::<f64>(target).mean;
        self.vector.fill(0.0);
        for (point, row) in data.points.clone().zip(data.targets.clone()) {
            let y = row.input(target).offset_from(mean) / data.rows() as f64;
            self.vector
                .iter_mut()
                .zip(standardized(self.axes, &point))
                .for_each(|(sum, x)| *sum += x * y);
        }
        self.factor.solve(Simd::PORTABLE, self.vector);
        self.axes.iter().zip(&*self.vector).enumerate().map(|(input, (&[mean, shrink], slope))| {
            Column { input, origin: Origin::at(mean), scale: T::from_f64(slope * shrink) }
        })
    }

    /// At a point, one input standardized, and the weight that it has in the plane's value there:
    /// a row's own pull on the plane at any point is 1/n plus the sum over inputs of the first at
    /// that point times the second at the row.
    pub fn basis<P: Point>(&mut self, input: usize, rows: usize) -> impl Fn(&P) -> [f64; 2] {
        self.vector.fill(0.0);
        self.vector[input] = 1.0 / rows as f64;
        self.factor.solve(Simd::PORTABLE, self.vector);
        let (axes, shares) = (self.axes, &*self.vector);
        move |point| {
            let weight = standardized(axes, point).zip(shares).map(|(x, share)| x * share).sum();
            [standardized(axes, point).nth(input).unwrap_or_default(), weight]
        }
    }

    /// How much the plane at one of its `rows` points follows that point's own target.
    pub fn leverage(&mut self, point: &impl Point, rows: usize) -> f64 {
        self.vector.iter_mut().zip(standardized(self.axes, point)).for_each(|(to, x)| *to = x);
        (1.0 + self.factor.solve(Simd::PORTABLE, self.vector)) / rows as f64
    }
}

fn standardized(axes: &[[f64; 2]], point: &impl Point) -> impl Iterator<Item = f64> {
    let read = |(input, &[high, shrink]): (usize, &[f64; 2])| {
        point.input(input).offset_from(Origin { high, low: 0.0 }) * shrink
    };
    axes.iter().enumerate().map(read)
}
