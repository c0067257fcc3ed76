//! The `gprx` crate, reusing its buffers. Its `FastApprox` exponential is left off, because that
//! has only the accuracy of an f32.

use anyhow::Result;
use compare_host::{Problem, Task, serve, serve_with_undo};
use gprx::kernel::{KernelSpec, RbfKernel};
use gprx::{Fixed, GaussianLikelihood, Gpr, OnlineGpr, PredictOptions, Prediction, VarianceKind};

fn main() -> Result<()> {
    // Working inside the pool spares each call a hand-over between threads.
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;
    let Problem { task, d, x, y, z, noise, l, .. } = Problem::receive()?;
    let n = y.len() - usize::from(task == Task::Add);
    let (x, last) = x.split_at(n * d);
    let (x, z) = (by_columns(x, d), by_columns(&z, d));

    let mut model = Gpr::new(KernelSpec::from(RbfKernel::new(l)?), GaussianLikelihood::new(noise)?)
        .with_optimizer(Fixed)
        .factor(&x, n, d, &y[..n])
        .map_err(|(_, error)| error)?;
    if task == Task::Gradient {
        let (mut logs, mut slopes) = ([0.0; 2], [0.0; 2]);
        model.get_params(&mut logs)?;
        let mut evaluate = || {
            let value = model.value_and_gradient_into(&logs, &mut slopes)?;
            Ok([-value, -slopes[0], -slopes[1]])
        };
        return serve(&evaluate()?, evaluate);
    }
    let (queries, latent) = (z.len() / d, PredictOptions { variance_kind: VarianceKind::Latent });
    let mut out = Prediction::default();
    if task == Task::Add {
        let add = |model: &mut OnlineGpr<Fixed>| {
            model.insert(last, y[n])?;
            Ok(model.alpha().map(drop)?)
        };
        let mut model = model.into_online()?;
        add(&mut model)?;
        model.predict_with_into(&z, queries, d, latent, &mut out)?;
        return serve_with_undo(
            &out.mean,
            model,
            |model| Ok(model.delete(model.point_ids()[n])?),
            add,
        );
    }
    model.predict_with_into(&z, queries, d, latent, &mut out)?;

    let answer = match task {
        Task::Variance => out.mean.iter().zip(&out.variance).flat_map(|(&m, &v)| [m, v]).collect(),
        _ => out.mean.clone(),
    };
    match task {
        Task::Fit => serve(&answer, || Ok(model.refit()?)),
        _ => serve(&answer, || Ok(model.predict_with_into(&z, queries, d, latent, &mut out)?)),
    }
}

fn by_columns(rows: &[f64], d: usize) -> Vec<f64> {
    (0..d).flat_map(|column| rows[column..].iter().step_by(d)).copied().collect()
}
