//! What a model has to beat.

use alloc::vec::Vec;

use crate::gp::{Data, Error, LeastSquares, PointList, UNDETERMINED, zeros};
use crate::kernel::{Column, Coordinate, Inputs, Point};

/// The root mean square errors of two simple predictors, each row predicted from all the others.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Baseline {
    /// Of the average; `None` for one row.
    pub constant_rmse: Option<f64>,
    /// Of the least-squares plane; `None` where most rows leave it undetermined when left out.
    pub linear_rmse: Option<f64>,
}

/// Each target's leave-one-out baselines.
///
/// ```
/// let baseline = picogp::train::baselines([0, 1, 2, 3], [1, 3, 5, 7])?[0];
/// assert!(baseline.linear_rmse < Some(1e-9) && baseline.constant_rmse > Some(2.0));
/// # Ok::<(), picogp::Error>(())
/// ```
pub fn baselines(points: impl Inputs, targets: impl Inputs) -> Result<Vec<Baseline>, Error> {
    let data = Data::new::<f64>(points, targets)?;
    let rows = data.rows() as f64;
    let mut scratch = zeros::<f64>(LeastSquares::scratch_len(data.inputs))?;
    let mut plane = LeastSquares::new(&data.points, None, &mut scratch)?;
    // Leaving a row out divides its residual by one less its leverage.
    let remains: Vec<f64> =
        data.points.clone().map(|point| 1.0 - plane.leverage(&point, data.rows())).collect();

    let determined = remains.iter().filter(|&&remains| remains > UNDETERMINED).count();

    let baseline = |target| {
        let moments = data.targets.moments::<f64>(target);
        let slopes: Vec<Column<f64>> = plane.fit(&data, target).collect();
        let mut squares = 0.0;
        for ((point, targets), remains) in
            data.points.clone().zip(data.targets.clone()).zip(&remains)
        {
            let trend: f64 = slopes.iter().map(|column| column.read(&point)).sum();
            let own = targets.input(target).offset_from(moments.mean);
            let error = if *remains > UNDETERMINED { (own - trend) / remains } else { own };
            squares += error * error;
        }
        Baseline {
            constant_rmse: (rows > 1.0).then(|| moments.spread * rows / (rows - 1.0)),
            linear_rmse: (2 * determined > data.rows()).then(|| libm::sqrt(squares / rows)),
        }
    };
    Ok((0..data.outputs).map(baseline).collect())
}
