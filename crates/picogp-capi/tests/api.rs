//! The C functions as a careless caller uses them. `firmware/c` checks their answers from C.

#![allow(unsafe_code, reason = "these are C's functions; every pointer here is to a live local")]

use std::ffi::CStr;
use std::mem::zeroed;
use std::ptr::{null, null_mut};

use picogp::file::{Aligned, Contents, ModelFile};
use picogp_capi::picogp_status::*;
use picogp_capi::*;

const X: [f32; 3] = [0.0, 1.0, 2.0];
const Y: [f32; 3] = [1.0, 3.0, 2.0];

/// Handles stay where they were opened, so this lives in a box.
struct Bench {
    kernel: picogp_kernel,
    model: picogp_model,
    learner: picogp_learner,
    error: picogp_error,
    memory: [[f32; 1024]; 2],
    flash: Aligned<[u8; 4096]>,
}

impl Bench {
    fn fitted() -> Box<Self> {
        let mut b: Box<Self> = Box::new(unsafe { zeroed() });
        assert_eq!(b.parse(b"rbf(l=0.05) + white(v=1)"), PICOGP_OK);
        assert_eq!(b.fit(&Y, PICOGP_ZERO_MEAN, (0, 1024)), PICOGP_OK);
        b
    }

    fn parse(&mut self, text: &[u8]) -> picogp_status {
        unsafe {
            picogp_kernel_parse(text.as_ptr().cast(), text.len(), &mut self.kernel, &mut self.error)
        }
    }

    fn fit(&mut self, y: &[f32; 3], flags: u32, (which, len): (usize, usize)) -> picogp_status {
        let Self { kernel, model, error, memory, .. } = self;
        let memory = memory[which].as_mut_ptr();
        unsafe {
            picogp_fit(kernel, X.as_ptr(), y.as_ptr(), 3, 1, flags, memory, len, model, error)
        }
    }

    fn start(&mut self, which: usize, len: usize) -> picogp_status {
        let Self { model, learner, error, memory, .. } = self;
        unsafe { picogp_window_start(model, 4, 0, memory[which].as_mut_ptr(), len, learner, error) }
    }

    fn mean(&self, at: f32) -> Result<f32, picogp_status> {
        let mut mean = f32::NAN;
        match unsafe { picogp_mean(&self.model, &at, 1, &mut mean) } {
            PICOGP_OK => Ok(mean),
            refusal => Err(refusal),
        }
    }

    fn learn(&mut self, at: f32, reading: f32) -> picogp_status {
        unsafe { picogp_learn(&mut self.learner, &at, 1, &reading, 1, null_mut()) }
    }

    fn save_model(&mut self, size: usize) -> (picogp_status, usize) {
        let (flash, mut len) = (self.flash.0.as_mut_ptr().cast(), 0);
        (unsafe { picogp_model_save(&self.model, flash, size, &mut len, &mut self.error) }, len)
    }

    fn message(&self, size: usize) -> String {
        let mut text = [1; 200];
        let found =
            unsafe { CStr::from_ptr(picogp_error_message(&self.error, text.as_mut_ptr(), size)) };
        found.to_str().unwrap().into()
    }

    fn needed(&self) -> usize {
        unsafe { picogp_error_needed(&self.error) }
    }
}

fn assert_near(found: f32, expected: f32) {
    assert!((found - expected).abs() < 1e-4 * expected.abs().max(1.0), "{found} is not {expected}");
}

// The points are too far apart to see each other, so each is one reading of noise 1 under a prior of 1.
#[test]
fn predictions_and_gradients_are_the_textbook_ones() {
    let (b, mut at_one, mut slopes) = (Bench::fitted(), picogp_prediction::default(), [0.0; 2]);
    assert_eq!(unsafe { picogp_predict(&b.model, &1.0, 1, &mut at_one, 1) }, PICOGP_OK);
    assert_near(at_one.mean, 1.5);
    assert_near(at_one.sd, 0.5f32.sqrt());
    assert_near(at_one.sd_obs, 1.5f32.sqrt());

    let [of_mean, of_variance] = &mut slopes;
    assert_eq!(unsafe { picogp_gradient_f64(&b.model, &1.05, 1, of_mean, of_variance) }, PICOGP_OK);
    let k = (-0.5f32).exp();
    assert_near(slopes[0], -1.5 * k / 0.05);
    assert_near(slopes[1], k * k / 0.05);
}

#[test]
fn doubles_keep_the_last_digits_of_timestamps() {
    let mut b = Bench::fitted();
    let (times, mut mean) = (X.map(|x| 1.7e9 + f64::from(x)), 0.0);
    let (mut found, mut update) = (picogp_prediction::default(), picogp_update::default());
    let Bench { kernel, model, memory, .. } = &mut *b;
    let (x, memory) = (times.as_ptr(), memory[0].as_mut_ptr());
    unsafe {
        let fit = picogp_fit_f64(kernel, x, Y.as_ptr(), 3, 1, 0, memory, 1024, model, null_mut());
        assert_eq!([fit, picogp_mean_f64(model, &times[1], 1, &mut mean)], [PICOGP_OK; 2]);
        assert_near(mean, 2.5);
        assert_eq!(picogp_predict_f64(model, &times[0], 1, &mut found, 1), PICOGP_OK);
        assert_near(found.mean, 1.5);

        let later = times[2] + 1.0;
        assert_eq!(b.start(1, 1024), PICOGP_OK);
        assert_eq!(picogp_learn_f64(&mut b.learner, &later, 1, &4.0, 1, &mut update), PICOGP_OK);
        assert_eq!(picogp_learner_predict_f64(&b.learner, &later, 1, &mut found, 1), PICOGP_OK);
    }
    assert_near(update.surprise, 2f32.sqrt());
    assert_near(found.mean, 3.0);
}

#[test]
fn bad_pointers_and_counts_are_refused() {
    let (mut b, mut floats, mut class) = (Bench::fitted(), [0.0f32; 4], 0);
    let out = floats.as_mut_ptr();
    unsafe {
        assert_eq!(picogp_mean(null(), &0.0, 1, out), PICOGP_NULL);
        assert_eq!(picogp_mean(&b.model, null(), 1, out), PICOGP_NULL);
        assert_eq!(picogp_mean(&b.model, &0.0, 1, null_mut()), PICOGP_NULL);
        assert_eq!(picogp_mean((&raw const b.model).byte_add(4), &0.0, 1, out), PICOGP_MISALIGNED);
        assert_eq!(picogp_mean(&b.model, out.byte_add(1), 1, out), PICOGP_MISALIGNED);
        assert_eq!(picogp_mean(&b.model, &0.0, 1, out.byte_add(2)), PICOGP_MISALIGNED);
        for inputs in [0, 2, usize::MAX] {
            assert_eq!(picogp_mean(&b.model, X.as_ptr(), inputs, out), PICOGP_COUNT);
        }
        assert_eq!(picogp_predict(&b.model, &0.0, 1, out.cast(), 0), PICOGP_COUNT);
        assert_eq!(picogp_gradient(&b.model, out, 1, out, null_mut()), PICOGP_OVERLAP);
        assert_eq!(picogp_gradient(&b.model, &0.0, 1, out, out), PICOGP_OVERLAP);
        assert_eq!(picogp_classify(&b.model, &0.0, 1, out, 1, &mut class), PICOGP_UNSUPPORTED);
    }
    assert_eq!(b.mean(f32::NAN), Err(PICOGP_NOT_FINITE));
    assert_eq!(b.start(0, 1024), PICOGP_OVERLAP);
    assert_eq!(b.fit(&Y, PICOGP_ZERO_MEAN | PICOGP_LINEAR_MEAN, (0, 1024)), PICOGP_BAD_SETTING);
    assert_eq!(floats, [0.0; 4]);
    assert_near(b.mean(1.0).unwrap(), 1.5);
}

#[test]
fn only_open_handles_are_used() {
    let (mut b, mut sizes) = (Bench::fitted(), picogp_sizes::default());
    assert_eq!(b.learn(0.0, 1.0), PICOGP_NOT_OPEN);
    unsafe {
        let mut copy = (&raw const b.model).read();
        assert_eq!(picogp_model_sizes(&copy, &mut sizes), PICOGP_NOT_OPEN);
        (&raw mut copy).write_bytes(0xa5, 1);
        assert_eq!(picogp_model_sizes(&copy, &mut sizes), PICOGP_NOT_OPEN);
        assert_eq!(picogp_model_sizes((&raw const b.kernel).cast(), &mut sizes), PICOGP_NOT_OPEN);

        assert_eq!(picogp_model_target(&b.model, 1, &mut copy), PICOGP_COUNT);
        assert_eq!(picogp_model_target(&b.model, 0, &mut copy), PICOGP_OK);
        assert_eq!(picogp_model_sizes(&copy, &mut sizes), PICOGP_OK);
    }
    assert_eq!(sizes, picogp_sizes { points: 3, inputs: 1, targets: 1 });
}

#[test]
fn a_failed_fit_closes_a_model_only_if_it_was_given_its_memory() {
    let (mut b, bad) = (Bench::fitted(), [1.0, f32::NAN, 2.0]);
    assert_eq!(b.fit(&bad, 0, (1, 1024)), PICOGP_NOT_FINITE);
    assert_eq!(b.message(200), "target 1 is NaN, infinite or too large");
    assert_near(b.mean(1.0).unwrap(), 1.5);
    assert_eq!(b.fit(&bad, 0, (0, 1024)), PICOGP_NOT_FINITE);
    assert_eq!(b.mean(1.0), Err(PICOGP_NOT_OPEN));
}

#[test]
fn a_short_buffer_says_what_would_do() {
    let mut b = Bench::fitted();
    assert_eq!(b.fit(&Y, 0, (0, 0)), PICOGP_TOO_SHORT);
    let floats = b.needed();
    assert_eq!(
        [b.fit(&Y, 0, (0, floats - 1)), b.fit(&Y, 0, (0, floats))],
        [PICOGP_TOO_SHORT, PICOGP_OK]
    );
    assert_eq!(b.start(1, 0), PICOGP_TOO_SHORT);
    let floats = b.needed();
    assert_eq!([b.start(1, floats - 1), b.start(1, floats)], [PICOGP_TOO_SHORT, PICOGP_OK]);
    assert_eq!(b.save_model(10), (PICOGP_TOO_SHORT, 0));
    let bytes = b.needed();
    assert_eq!((b.save_model(bytes), b.needed()), ((PICOGP_OK, bytes), 0));
}

#[test]
fn messages_are_cut_to_fit() {
    let mut b = Bench::fitted();
    assert_eq!(b.parse(b"2 * rfb()"), PICOGP_BAD_KERNEL);
    assert_eq!(b.message(200), "at byte 4 of the kernel: unknown kernel; did you mean `rbf`?");
    assert_eq!([b.message(8), b.message(1)], ["at byte", ""]);
    assert_eq!(b.message(0), "the kernel's text is wrong, or does not suit the data");
    assert_eq!(b.parse(b"rbf(\xff)"), PICOGP_BAD_KERNEL);
    assert_eq!(unsafe { CStr::from_ptr(picogp_status_text(-1)) }, c"unknown status");
}

#[test]
fn a_self_test_fails_on_a_wrong_answer() {
    let mut b = Bench::fitted();
    assert_eq!(b.save_model(4096).0, PICOGP_OK);
    let model = ModelFile::<f32>::open(&b.flash.0).unwrap().model();
    for (mean, status) in [(1.5, PICOGP_OK), (1.6, PICOGP_SELF_TEST)] {
        let (mut file, vectors) = (Aligned([0; 1024]), [1.0, mean, 0.5f32.sqrt(), 0.01]);
        Contents::new(&model).test_vectors(&vectors).write(&mut file.0).unwrap();
        assert_eq!(unsafe { picogp_self_test(file.0.as_ptr().cast(), 1024, null_mut()) }, status);
    }
}

#[test]
fn a_learner_keeps_its_settings_and_outlives_a_torn_save() {
    let (mut b, mut len, mut revision) = (Bench::fitted(), 0, 0);
    assert_eq!([b.start(1, 1024), b.learn(5.0, 100.0)], [PICOGP_OK, PICOGP_IMPLAUSIBLE]);
    unsafe {
        assert_eq!(picogp_learner_set_gate(&mut b.learner, f32::NAN, 4), PICOGP_BAD_SETTING);
        assert_eq!(picogp_learner_set_gate(&mut b.learner, f32::INFINITY, 4), PICOGP_OK);
        assert_eq!(b.learn(5.0, 100.0), PICOGP_OK);
        (0..4).for_each(|index| assert_eq!(picogp_window_pin(&mut b.learner, index), PICOGP_OK));

        let Bench { learner, error, flash, memory, .. } = &mut *b;
        let (flash, memory) = (flash.0.as_mut_ptr().cast(), memory[1].as_mut_ptr());
        assert_eq!(picogp_learner_save(learner, flash, 4096, &mut len, error), PICOGP_OK);
        assert_eq!((picogp_saved_revision(flash, len, &mut revision), revision), (PICOGP_OK, 5));
        for (len, status) in [(len - 1, PICOGP_BAD_FILE), (len, PICOGP_OK)] {
            assert_eq!(picogp_learner_restore(flash, len, memory, 1024, learner, error), status);
            assert_eq!(picogp_learn(learner, &9.0, 1, &100.0, 1, null_mut()), PICOGP_ALL_PINNED);
        }
    }
}
