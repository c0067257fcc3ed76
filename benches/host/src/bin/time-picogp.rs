//! picogp, through its public API.

use std::hint::black_box;

use anyhow::Result;
use compare_host::{GRAM_STRIDE, Problem, Task, serve, serve_with_undo};
use picogp::online::{Learner, Window};
use picogp::train::{Objective, Training};
use picogp::{Gp, Kernel, Mean, Simd};

/// With the instruction set that `PICOGP_SIMD` names, or else the best.
fn process(kernel: &Kernel) -> Gp<'_> {
    let Ok(name) = std::env::var("PICOGP_SIMD") else { return Gp::new(kernel) };
    let simd = Simd::available().find(|simd| simd.to_string() == name);
    Gp::new(kernel).simd(simd.expect("this processor lacks the instruction set"))
}

fn main() -> Result<()> {
    let Problem { task, d, x, y, z, noise, l, depth, w, b } = Problem::receive()?;
    if task == Task::Train {
        let kernel = Kernel::parse("rbf(l=ard)")?;
        let train = || {
            let trained = Training::new(process(&kernel))
                .objective(Objective::Marginal)
                .run::<f64, 64>(x.chunks(d), &y)?;
            Ok(trained.gp().fit::<f64>(x.chunks(d), &y)?.log_likelihood())
        };
        return serve(train()?.as_slice(), train);
    }

    if task == Task::Gradient {
        let kernel = Kernel::parse(&format!("rbf(l={l}) + white(v={noise})"))?;
        let training = Training::new(process(&kernel).mean(Mean::Zero));
        let mut memory = vec![0.0; training.gradient_memory_len(y.len(), d, 1)?];
        let mut evaluate = || {
            let mut slopes = [0.0; 2];
            let value = training.gradient_in(&mut memory, x.chunks(d), &y, &mut slopes)?;
            Ok([value, slopes[0], slopes[1]])
        };
        return serve(&evaluate()?, evaluate);
    }

    let kernel = Kernel::parse(&match task {
        Task::Gram => format!("relu_nngp(depth={depth}, w={w}, b={b})"),
        Task::ConvGram => {
            format!("conv_nngp(shape=[{0}, {0}, 1], depth={depth}, w={w}, b={b})", d.isqrt())
        }
        _ => format!("rbf(l={l})"),
    })?;
    let gp = process(&kernel).noise(noise).mean(Mean::Zero);
    let n = y.len();

    if matches!(task, Task::Gram | Task::ConvGram) {
        let mut gram = vec![0.0; n * n];
        gp.gram(x.chunks(d), &mut gram)?;
        let answer: Vec<f64> = gram.iter().copied().step_by(GRAM_STRIDE).collect();
        return serve(&answer, || Ok(gp.gram(x.chunks(d), &mut gram)?));
    }

    if task == Task::Add {
        let (earlier, last) = x.split_at((n - 1) * d);
        let model = gp.fit::<f64>(earlier.chunks(d), &y[..n - 1])?;
        let mut learner =
            Window::new(n).start(&model, vec![0.0; Window::new(n).memory_len(&model)])?;
        let add = |learner: &mut Learner<f64, _, _>| Ok(learner.learn(last, y[n - 1]).map(drop)?);
        add(&mut learner)?;
        let answer = learner.model().means(z.chunks(d))?;
        return serve_with_undo(&answer, learner, |learner| Ok(learner.remove(n - 1)?), add);
    }

    let mut memory = vec![0.0; gp.footprint(n, d, 1)?.memory];
    let model = gp.fit_in(&mut memory[..], x.chunks(d), &y)?;
    let single = z.len() == d;
    match task {
        Task::Mean if single => serve(&[model.mean(&z[..])?], || Ok(model.mean(&z[..])?)),
        Task::Mean => serve(&model.means(z.chunks(d))?, || Ok(model.means(z.chunks(d))?)),
        Task::Variance if single => {
            let prediction = model.predict(&z[..])?;
            serve(&[prediction.mean, prediction.variance], || Ok(model.predict(&z[..])?))
        }
        Task::Variance => {
            let predictions = model.predictions(z.chunks(d))?;
            let answer: Vec<f64> = predictions.iter().flat_map(|p| [p.mean, p.variance]).collect();
            serve(&answer, || Ok(model.predictions(z.chunks(d))?))
        }
        _ => serve(&model.means(z.chunks(d))?, || {
            black_box(&gp.fit_in(&mut memory[..], x.chunks(d), &y)?);
            Ok(())
        }),
    }
}
