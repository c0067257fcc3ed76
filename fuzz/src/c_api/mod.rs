//! The C functions in any order, from a caller that is careless but keeps the API's promise.

#![allow(unsafe_code, reason = "these are C's functions; `Lent` backs every pointer and length")]

mod learner;
mod lent;
mod model;

use std::ffi::CStr;

use picogp_capi::picogp_status::*;
use picogp_capi::*;

use super::draw::Draw;
use super::files::Buffer;
use lent::Lent;

const MOST_CALLS: usize = 40;
const MEMORY: usize = 2048;
const FIXED_POINT: &[u8] = include_bytes!("../../seeds/model_file/fixed");
const FILES: [&[u8]; 4] = [
    FIXED_POINT,
    include_bytes!("../../seeds/model_file/grid"),
    include_bytes!("../../seeds/model_file/classifier"),
    include_bytes!("../../seeds/model_file/basis"),
];

struct Handles {
    kernel: picogp_kernel,
    model: picogp_model,
    fixed: picogp_fixed,
    learner: picogp_learner,
    error: picogp_error,
}

struct Caller<'a> {
    draw: Draw<'a>,
    text: String,
    inputs: usize,
    handles: Box<Handles>,
    /// The last file that was saved or chosen.
    file: Vec<u8>,
    /// Everything that a handle may have been opened on, kept to the end.
    memories: Vec<Lent<f32>>,
    flashes: Vec<Buffer>,
}

/// Each call returns a status, writes only where it may, and gives sound answers or none.
pub fn run(bytes: &[u8]) {
    let (text, mut draw) = Draw::after_text(bytes);
    let (inputs, file) = (1 + draw.below(4), FIXED_POINT.to_vec());
    // SAFETY: a handle is plain words, and closed when they are zero.
    let handles = Box::new(unsafe { std::mem::zeroed() });
    let (memories, flashes) = Default::default();
    let mut caller = Caller { draw, text, inputs, handles, file, memories, flashes };
    let calls = [
        Caller::parse,
        Caller::fit,
        Caller::predict,
        Caller::gradient,
        Caller::classify,
        Caller::narrow,
        Caller::save_model,
        Caller::choose_file,
        Caller::open,
        Caller::fixed_mean,
        Caller::start,
        Caller::learn,
        Caller::learn,
        Caller::adjust,
        Caller::save_learner,
        Caller::restore,
    ];
    for _ in 0..MOST_CALLS {
        if caller.draw.is_empty() {
            break;
        }
        let status = caller.draw.pick(&calls)(&mut caller);
        caller.read_messages(status);
    }
}

impl Caller<'_> {
    /// Usually `right`.
    fn count(&mut self, right: usize) -> usize {
        if self.draw.any::<u8>() < 248 { right } else { self.draw.below(2 * right + 2) }
    }

    fn lend<T: Copy>(&mut self, items: Vec<T>) -> Lent<T> {
        Lent::new(items, self.draw.any())
    }

    fn blank<T: Copy + Default>(&mut self, len: usize) -> Lent<T> {
        self.lend(vec![T::default(); len])
    }

    /// The same numbers, as floats and as doubles.
    fn numbers(&mut self, len: usize) -> (Lent<f32>, Lent<f64>) {
        let doubles = self.draw.rows(1, len).concat();
        (self.lend(doubles.iter().map(|&x| x as f32).collect()), self.lend(doubles))
    }

    /// Memory that stays alive, and may be short.
    fn memory(&mut self) -> (*mut f32, usize) {
        let len = self.count(MEMORY);
        let mut memory = self.lend(vec![f32::NAN; len]);
        let pointer = memory.pointer();
        self.memories.push(memory);
        (pointer, len)
    }

    /// A copy of the file that stays alive, and may have a word changed behind its checksum.
    fn flash(&mut self) -> (*const std::ffi::c_void, usize) {
        let mut bytes = self.file.clone();
        if self.draw.any::<u8>() >= 224 {
            let at = usize::from(self.draw.any::<u16>()) % (bytes.len() / 4) * 4;
            bytes[at..at + 4].copy_from_slice(&self.draw.any::<[u8; 4]>());
        }
        let len = self.count(bytes.len()).min(bytes.len());
        self.flashes.push(Buffer::mended(&bytes));
        (self.flashes.last().unwrap().bytes().as_ptr().cast(), len)
    }

    fn choose_file(&mut self) -> picogp_status {
        self.file = self.draw.pick(&FILES).to_vec();
        PICOGP_OK
    }

    /// Has `write` save into a buffer: first to ask for the size, which must then be enough.
    fn save(
        &mut self,
        write: impl Fn(&mut Handles, *mut u8, usize, &mut usize) -> picogp_status,
    ) -> picogp_status {
        let mut written = 0;
        let status = write(&mut self.handles, std::ptr::null_mut(), 0, &mut written);
        if status != PICOGP_TOO_SHORT {
            return status;
        }
        let needed = unsafe { picogp_error_needed(&self.handles.error) };
        let size = self.count(needed);
        let mut buffer = Lent::new(vec![0xff; size], 0);
        let status = write(&mut self.handles, buffer.pointer(), size, &mut written);
        assert_eq!(status, if size < needed { PICOGP_TOO_SHORT } else { PICOGP_OK });
        if status == PICOGP_OK {
            self.file = buffer.items()[..written].to_vec();
        }
        status
    }

    fn read_messages(&mut self, status: picogp_status) {
        let size = self.draw.below(256);
        let mut room = Lent::new(vec![1; size], 0);
        let [text, message] = unsafe {
            let message = picogp_error_message(&self.handles.error, room.pointer(), size);
            [picogp_status_text(status as i32), message].map(|text| CStr::from_ptr(text))
        };
        assert!(text != c"unknown status" && (size == 0 || message.count_bytes() < size));
    }
}

fn assert_sound(status: picogp_status, predictions: &Lent<picogp_prediction>) {
    for found in predictions.items().iter().filter(|_| status == PICOGP_OK) {
        assert!(found.mean.is_finite() && (0.0..=found.sd_obs).contains(&found.sd), "{found:?}");
    }
}
