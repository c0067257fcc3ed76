//! picogp, through its public API.

use picogp::{Gp, Kernel, Mean, capacity};

use crate::counter::count;
use crate::outcome::Outcome;
use crate::problem::{D, DEPTH, Data, Family, Input, N, NOISE};

/// The largest kernel has one stationary term and one network.
const FEATURES: usize = D + (D + 1 + 2 * DEPTH);

pub fn run(family: Family, data: &Data) -> Outcome {
    let kernel = Kernel::parse(family.text()).unwrap();
    let gp = Gp::new(&kernel).noise(f64::from(NOISE)).mean(Mean::Zero);
    let memory = &mut [0.0f32; capacity(N, FEATURES)][..];
    let (model, fit) = count(|| gp.fit_in(memory, data.x.iter(), data.y.iter()));
    let model = model.unwrap();
    let predict = |x: &Input| model.predict(x).map(|p| [p.mean, p.variance]).unwrap();
    Outcome::measure(data, fit, |x| model.mean(x).unwrap(), predict)
}
