//! The calls on kernels and models.

use super::*;

impl Caller<'_> {
    pub fn parse(&mut self) -> picogp_status {
        let len = self.count(self.text.len()).min(self.text.len());
        let Handles { kernel, error, .. } = &mut *self.handles;
        unsafe { picogp_kernel_parse(self.text.as_ptr().cast(), len, kernel, error) }
    }

    pub fn fit(&mut self) -> picogp_status {
        let (rows, d, flags) = (self.draw.below(12), self.count(self.inputs), self.draw.below(9));
        let ((mut x, mut wide), (mut y, _)) = (self.numbers(rows * d), self.numbers(rows));
        let ((memory, len), y, flags) = (self.memory(), y.pointer(), flags as u32);
        let Handles { kernel, model, error, .. } = &mut *self.handles;
        unsafe {
            if self.draw.any() {
                picogp_fit_f64(kernel, wide.pointer(), y, rows, d, flags, memory, len, model, error)
            } else {
                picogp_fit(kernel, x.pointer(), y, rows, d, flags, memory, len, model, error)
            }
        }
    }

    /// Usually the model's own numbers of inputs and targets.
    fn model_sizes(&mut self) -> [usize; 2] {
        let mut sizes = picogp_sizes::default();
        _ = unsafe { picogp_model_sizes(&self.handles.model, &mut sizes) };
        [sizes.inputs, sizes.targets].map(|size| self.count(size.min(64)))
    }

    pub fn predict(&mut self) -> picogp_status {
        let [d, targets] = self.model_sizes();
        let ((mut x, mut wide), mut mean) = (self.numbers(d), self.blank(1));
        let (mut out, model) = (self.blank(targets), &self.handles.model);
        let status = unsafe {
            match self.draw.below(4) {
                0 => picogp_mean(model, x.pointer(), d, mean.pointer()),
                1 => picogp_mean_f64(model, wide.pointer(), d, mean.pointer()),
                2 => picogp_predict(model, x.pointer(), d, out.pointer(), targets),
                _ => picogp_predict_f64(model, wide.pointer(), d, out.pointer(), targets),
            }
        };
        assert!(mean.items()[0].is_finite());
        assert_sound(status, &out);
        status
    }

    pub fn gradient(&mut self) -> picogp_status {
        let [d, _] = self.model_sizes();
        let ((mut x, mut wide), mut slopes) = (self.numbers(d), [self.blank(d), self.blank(d)]);
        let [of_mean, own] = slopes.each_mut().map(Lent::pointer);
        let (of_variance, model) = (self.draw.pick(&[own, own, of_mean]), &self.handles.model);
        let status = unsafe {
            if self.draw.any() {
                picogp_gradient_f64(model, wide.pointer(), d, of_mean, of_variance)
            } else {
                picogp_gradient(model, x.pointer(), d, of_mean, of_variance)
            }
        };
        assert!(status != PICOGP_OK || slopes.iter().flat_map(Lent::items).all(|s| s.is_finite()));
        status
    }

    pub fn classify(&mut self) -> picogp_status {
        let [d, classes] = self.model_sizes();
        let ((mut x, _), mut shares, mut class) = (self.numbers(d), self.blank(classes), 0);
        let model = &self.handles.model;
        let status = unsafe {
            picogp_classify(model, x.pointer(), d, shares.pointer(), classes, &mut class)
        };
        assert!(status != PICOGP_OK || shares.items().iter().all(|&p| p <= shares.items()[class]));
        status
    }

    /// Makes the model that of one of its own targets.
    pub fn narrow(&mut self) -> picogp_status {
        let model = &raw mut self.handles.model;
        unsafe { picogp_model_target(model, self.draw.below(4), model) }
    }

    pub fn save_model(&mut self) -> picogp_status {
        self.save(|handles, buffer, size, written| unsafe {
            picogp_model_save(&handles.model, buffer.cast(), size, written, &mut handles.error)
        })
    }

    pub fn open(&mut self) -> picogp_status {
        let (bytes, len) = self.flash();
        let Handles { model, fixed, error, .. } = &mut *self.handles;
        unsafe {
            match self.draw.below(4) {
                0 => picogp_model_open(bytes, len, model, error),
                1 => picogp_fixed_open(bytes, len, fixed, error),
                2 => picogp_self_test(bytes, len, error),
                _ => picogp_fixed_self_test(bytes, len, error),
            }
        }
    }

    pub fn fixed_mean(&mut self) -> picogp_status {
        let (d, target) = (self.draw.below(4), self.draw.below(3));
        let point = (0..d).map(|_| self.draw.any()).collect();
        let (mut point, mut mean) = (self.lend(point), self.blank(1));
        unsafe {
            picogp_fixed_mean(&self.handles.fixed, point.pointer(), d, target, mean.pointer())
        }
    }
}
