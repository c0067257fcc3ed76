//! The calls on learners.

use super::*;

impl Caller<'_> {
    pub fn start(&mut self) -> picogp_status {
        let (points, (memory, len)) = (self.draw.below(14), self.memory());
        let (eviction, forget) = (self.draw.below(4) as u32, 1.0 - self.draw.wild().abs() as f32);
        let Handles { model, learner, error, .. } = &mut *self.handles;
        unsafe {
            if self.draw.any() {
                picogp_basis_start(model, points, forget, memory, len, learner, error)
            } else {
                picogp_window_start(model, points, eviction, memory, len, learner, error)
            }
        }
    }

    /// Offers a sample. If that is refused, the prediction there must be what it was.
    pub fn learn(&mut self) -> picogp_status {
        let mut sizes = picogp_sizes::default();
        _ = unsafe { picogp_learner_sizes(&self.handles.learner, &mut sizes) };
        let [d, targets] = [sizes.inputs, sizes.targets].map(|size| self.count(size.min(64)));
        let ((mut x, mut wide), (mut y, _)) = (self.numbers(d), self.numbers(targets));
        let (x, wide, y) = (x.pointer(), wide.pointer(), y.pointer());
        let (mut update, is_wide) = (self.blank(1), self.draw.any());
        let learner = &raw mut self.handles.learner;

        let predict = || {
            let mut out = Lent::new(vec![picogp_prediction::default(); targets], 0);
            let status = unsafe {
                if is_wide {
                    picogp_learner_predict_f64(learner, wide, d, out.pointer(), targets)
                } else {
                    picogp_learner_predict(learner, x, d, out.pointer(), targets)
                }
            };
            assert_sound(status, &out);
            (status == PICOGP_OK).then(|| out.items().to_vec())
        };
        let before = predict();
        let status = unsafe {
            if is_wide {
                picogp_learn_f64(learner, wide, d, y, targets, update.pointer())
            } else {
                picogp_learn(learner, x, d, y, targets, update.pointer())
            }
        };
        assert!(predict() == before || status == PICOGP_OK, "{status:?} changed a prediction");
        status
    }

    pub fn adjust(&mut self) -> picogp_status {
        let (learner, draw) = (&mut self.handles.learner, &mut self.draw);
        unsafe {
            if draw.any() {
                picogp_window_pin(learner, draw.below(16))
            } else {
                picogp_learner_set_gate(
                    learner,
                    draw.wild() as f32,
                    draw.pick(&[0, 1, 4, u16::MAX]),
                )
            }
        }
    }

    pub fn save_learner(&mut self) -> picogp_status {
        self.save(|handles, buffer, size, written| unsafe {
            picogp_learner_save(&handles.learner, buffer.cast(), size, written, &mut handles.error)
        })
    }

    pub fn restore(&mut self) -> picogp_status {
        let ((bytes, len), (memory, floats)) = (self.flash(), self.memory());
        let Handles { learner, error, .. } = &mut *self.handles;
        let (found, restored) = unsafe {
            let found = picogp_saved_revision(bytes, len, &mut 0);
            (found, picogp_learner_restore(bytes, len, memory, floats, learner, error))
        };
        assert!(found == PICOGP_OK || restored != PICOGP_OK);
        restored
    }
}
