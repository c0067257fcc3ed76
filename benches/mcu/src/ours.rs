//! picogp, through its public API.

use picogp::online::{Effect, Eviction, Window};
use picogp::{Gp, Kernel, Mean, capacity};

use crate::counter::count;
use crate::outcome::Outcome;
use crate::problem::{D, DEPTH, Data, Family, Input, N, NOISE};

/// The largest kernel has one stationary term and one network.
const FEATURES: usize = D + (D + 1 + 2 * DEPTH);

pub fn run(family: Family, data: &Data) -> Outcome {
    run_on(Gp::new(&Kernel::parse(family.text()).unwrap()), data)
}

/// The same for [`Family::Rbf`], parsed at compile time.
pub fn run_from_macro(data: &Data) -> Outcome {
    run_on(Gp::new(&picogp_macros::kernel!("1.5 * rbf(l=[0.8, 1, 1.3, 1.7])")), data)
}

fn run_on<const K: u32>(gp: Gp<'_, K>, data: &Data) -> Outcome {
    let gp = gp.noise(f64::from(NOISE)).mean(Mean::Zero);
    let memory = &mut [0.0f32; capacity(N, FEATURES)][..];
    let (model, fit) = count(|| gp.fit_in(memory, data.x.iter(), data.y.iter()));
    let model = model.unwrap();
    let predict = |x: &Input| model.predict(x).map(|p| [p.mean, p.variance]).unwrap();
    Outcome::measure(data, fit, |x| model.mean(x).unwrap(), predict)
}

/// A full window after the updates, whose average stands in for the fit. Its gate is on.
pub fn update(data: &Data) -> Outcome {
    let kernel = Kernel::parse(Family::Rbf.text()).unwrap();
    let gp = Gp::new(&kernel).noise(f64::from(NOISE)).mean(Mean::Zero);
    let memory = &mut [0.0f32; capacity(N, D)][..];
    let model = gp.fit_in(memory, data.x.iter(), data.y.iter()).unwrap();
    let memory = &mut [0.0f32; Window::capacity(N, D, 1)][..];
    let mut learner = Window::new(N).evict(Eviction::Oldest).start(&model, memory).unwrap();
    let update = data.count_updates(|x, y| {
        learner.learn(x, y).is_ok_and(|update| update.effect == Effect::Replaced(0))
    });
    let predict = |x: &Input| learner.predict(x).map(|p| [p.mean, p.variance]).unwrap();
    Outcome::measure(data, update, |x| learner.mean(x).unwrap(), predict)
}
