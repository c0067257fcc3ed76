//! The two C peers in `c/`.

use crate::counter::count;
use crate::outcome::Outcome;
use crate::problem::{Data, Family, Input, N};

#[repr(C)]
struct Prediction {
    mean: f32,
    variance: f32,
}

// SAFETY: the sizes match `c/kernels.h`, and only one thread touches the peers' static state.
unsafe extern "C" {
    safe fn peer_plain_fit(family: Family, x: &[Input; N], y: &[f32; N]) -> bool;
    safe fn peer_plain_mean(family: Family, x: &Input) -> f32;
    safe fn peer_plain_predict(family: Family, x: &Input) -> Prediction;
    safe fn peer_plain_update(x: &Input, y: f32) -> bool;
    safe fn peer_cmsis_fit(family: Family, x: &[Input; N], y: &[f32; N]) -> bool;
    safe fn peer_cmsis_mean(family: Family, x: &Input) -> f32;
    safe fn peer_cmsis_predict(family: Family, x: &Input) -> Prediction;
}

pub struct Peer {
    fit: extern "C" fn(Family, &[Input; N], &[f32; N]) -> bool,
    mean: extern "C" fn(Family, &Input) -> f32,
    predict: extern "C" fn(Family, &Input) -> Prediction,
}

pub const PLAIN: Peer =
    Peer { fit: peer_plain_fit, mean: peer_plain_mean, predict: peer_plain_predict };
pub const CMSIS: Peer =
    Peer { fit: peer_cmsis_fit, mean: peer_cmsis_mean, predict: peer_cmsis_predict };

impl Peer {
    pub fn run(&self, family: Family, data: &Data) -> Outcome {
        let (fitted, fit) = count(|| (self.fit)(family, &data.x, &data.y));
        assert!(fitted, "the C peer could not factor the kernel matrix");
        self.measure(family, data, fit)
    }

    fn measure(&self, family: Family, data: &Data, fit: u32) -> Outcome {
        let predict = |x: &Input| {
            let Prediction { mean, variance } = (self.predict)(family, x);
            [mean, variance]
        };
        Outcome::measure(data, fit, |x| (self.mean)(family, x), predict)
    }
}

/// The plain peer after the updates, whose average stands in for the fit.
pub fn update(data: &Data) -> Outcome {
    assert!(peer_plain_fit(Family::Rbf, &data.x, &data.y));
    let update = data.count_updates(|x, y| peer_plain_update(x, y));
    PLAIN.measure(Family::Rbf, data, update)
}
