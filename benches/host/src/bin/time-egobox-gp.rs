//! The `egobox-gp` crate, with fixed hyperparameters.

use anyhow::Result;
use compare_host::{Problem, Task, serve};
use egobox_gp::{Kriging, ParamTuning, ThetaTuning};
use gprx::kernel::{KernelSpec, RbfKernel};
use gprx::{Fixed, GaussianLikelihood, Gpr};
use linfa::{Dataset, ParamGuard, traits::Fit};
use ndarray::{Array1, Array2, ArrayView1, Axis};

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let Problem { task, d, x, y, z, noise, l, .. } = Problem::receive()?;
    let matrix = |rows: Vec<f64>| Array2::from_shape_vec((rows.len() / d, d), rows);
    let (x, y, z) = (matrix(x)?, Array1::from(y), matrix(z)?);

    // egobox standardises the inputs, and its theta is an inverse length scale.
    let settings = Kriging::params()
        .theta_tuning(ThetaTuning::Fixed(x.std_axis(Axis(0), 1.0) / l))
        .noise_ratio(ParamTuning::Fixed(noise))
        .check()?;
    let data = Dataset::new(x.clone(), y.clone());
    let model = settings.fit(&data)?;

    // It always estimates a constant mean and a signal variance. To compare answers, take both out
    // again, untimed, by way of a zero-mean fit to targets of one.
    let by_columns = |rows: &Array2<f64>| rows.t().iter().copied().collect::<Vec<_>>();
    let ones = Gpr::new(KernelSpec::from(RbfKernel::new(l)?), GaussianLikelihood::new(noise)?)
        .with_optimizer(Fixed)
        .factor(&by_columns(&x), y.len(), d, &vec![1.0; y.len()])
        .map_err(|(_, error)| error)?;
    let weights = ArrayView1::from(ones.alpha());
    let gap = 1.0 - Array1::from(ones.predict(&by_columns(&z), z.nrows(), d)?.mean);
    let trend = &gap * weights.dot(&y) / weights.sum();

    if task == Task::Variance {
        let (mean, variance) = model.predict_valvar(&z)?;
        let variance = variance / model.variance() - &gap * &gap / weights.sum();
        let answer: Vec<f64> =
            (mean - trend).into_iter().zip(variance).flat_map(<[f64; 2]>::from).collect();
        return serve(&answer, || Ok(model.predict_valvar(&z)?));
    }
    let answer = (model.predict(&z)? - trend).to_vec();
    match task {
        Task::Fit => serve(&answer, || Ok(settings.fit(&data)?)),
        _ => serve(&answer, || Ok(model.predict(&z)?)),
    }
}
