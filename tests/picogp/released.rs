//! The learners that release 0.1.0 saved. The program's tests open its models.

use picogp::file::{Aligned, SavedLearner};
use picogp::online::{Basis, Method, Window};

use crate::support::assert_near;

/// `answers` are the mean and `sd_obs` at 3, 17 and 33, from `tests/released/README.md`.
fn check<A: Method>(bytes: &Aligned<[u8]>, points: usize, answers: [[f64; 2]; 3]) {
    let saved = SavedLearner::<f32, A>::open(&bytes.0).unwrap();
    let mut learner = saved.restore(vec![0.0; saved.memory_len()]).unwrap();
    assert_eq!(learner.points(), points);
    for (x, [mean, sd_obs]) in [3, 17, 33].into_iter().zip(answers) {
        let found = learner.predict(x).unwrap();
        assert_near(found.mean, mean, 1e-5, format_args!("the mean at {x}"));
        assert_near(found.sd_obs(), sd_obs, 1e-5, format_args!("the sd at {x}"));
    }
    let before = learner.mean(17).unwrap();
    learner.learn(17, before + 0.2).unwrap();
    assert!((before + 1e-3..before + 0.2).contains(&learner.mean(17).unwrap()));
}

#[test]
fn released_learners_restore_and_go_on_learning() {
    let window = &Aligned(*include_bytes!("../released/window.learner"));
    check::<Window>(window, 16, [[0.57321, 0.12588], [0.40252, 0.12478], [-0.59493, 0.12561]]);
    let basis = &Aligned(*include_bytes!("../released/basis.learner"));
    check::<Basis>(basis, 8, [[0.54328, 0.12622], [0.39275, 0.15563], [-0.61576, 0.12623]]);
}
