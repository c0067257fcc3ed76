//! Saving a learner, as a model file with three sections more.

use super::container::{self, Writer};
use super::sections::{Sections, require};
use super::*;
use crate::gp::{Model, VarianceMethod};
use crate::kernel::ALL_KERNELS;
use crate::num::{Real, Simd};
use crate::online::{Gate, Learner, Method, Plan, Watch};

/// The section that holds a method's settings.
const fn settings_tag<A: Method>() -> Tag {
    if A::IS_EXACT { WINDOW } else { BASIS }
}

impl<T: Real, M: AsRef<[T]>, A: Method, const K: u32> Learner<T, M, A, K> {
    /// The bytes that [`save`](Self::save) writes now. Even when it is full, they are at most
    /// [`SAVE_OVERHEAD`] more than those of its memory.
    pub fn file_len(&self) -> usize {
        container::measure(|file| self.write_sections(file))
    }

    /// Writes all that it knows, with its settings, at the start of `buffer`, and returns the length.
    /// [`SavedLearner`] reads it back, and a window's file also opens as a [`ModelFile`].
    pub fn save(&self, buffer: &mut [u8]) -> Result<usize, FileError> {
        container::write(Some(T::PRECISION), buffer, |file| self.write_sections(file))
    }

    fn write_sections(&self, file: &mut Writer<'_>) {
        write::model_sections(&self.model.borrowed().with_all_kernels(), file);
        let Watch { gate: Gate { limit, patience }, strikes } = self.watch;
        let gate = [limit.to_bits().into(), patience.into(), strikes.into()];
        file.section(settings_tag::<A>(), &self.method.to_words());
        file.section(PROGRESS, &[self.revision, self.len as u64, gate[0], gate[1], gate[2]]);
        file.section(LEARNED, &self.model.memory.as_ref()[self.plan.saved(&self.model.layout)]);
    }
}

/// The most bytes by which a saved learner exceeds its memory.
pub const SAVE_OVERHEAD: usize = 352;

/// A validated [save](Learner::save) of a learner whose method is `A`, borrowing its bytes.
///
/// It restores as a learner that links the [set of kernels](ALL_KERNELS) `K`, and a file that needs
/// more is [`FileError::NotLinked`].
///
/// ```
/// use picogp::file::{Aligned, SavedLearner};
/// use picogp::online::Window;
/// use picogp::{Gp, Kernel};
///
/// const MEMORY: usize = Window::capacity(8, 1, 1);
/// let factory = Gp::new(&Kernel::parse("rbf() + white(v=0.01)")?).fit::<f32>([0], [0.5])?;
/// let mut learner = Window::new(8).start(&factory, [0.0f32; MEMORY])?;
/// learner.learn(1, 0.7)?;
///
/// let mut flash = Aligned([0xff; 2048]);
/// learner.save(&mut flash.0)?;
/// let restored = SavedLearner::<f32, Window>::open(&flash.0)?.restore([0.0; MEMORY])?;
/// assert_eq!(restored.predict(2)?, learner.predict(2)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct SavedLearner<'a, T: Real, A, const K: u32 = ALL_KERNELS> {
    model: Model<T, &'a [T]>,
    plan: Plan,
    method: A,
    watch: Watch,
    len: usize,
    revision: u64,
    learned: &'a [T],
}

impl<'a, T: Real, A: Method, const K: u32> SavedLearner<'a, T, A, K> {
    /// Checks all of the file at the start of `bytes`, which must be [`Aligned`]. A write that was
    /// cut short at any byte is an error.
    pub fn open(bytes: &'a [u8]) -> Result<Self, FileError> {
        let (sections, tag) =
            (Sections::find(container::verify::<T>(bytes)?)?, settings_tag::<A>());
        if !sections.has(tag) {
            return Err(FileError::NotALearner);
        }
        let model = sections.model::<T>()?;
        let method = A::from_words(sections.array(tag)?).ok_or(FileError::Section(tag))?;
        let plan = Plan::like(&model.layout, method.points(), method.extra_len());
        let is_plain = model.variance_method() == VarianceMethod::Factor;
        require(tag, is_plain && model.points() <= method.points())?;

        let [revision, len, limit, patience, strikes] = sections.array::<u64, 5>(PROGRESS)?;
        let watch = || {
            let limit = f32::from_bits(limit.try_into().ok()?);
            let gate = Gate { limit, patience: patience.try_into().ok()? };
            Some(Watch { gate, strikes: strikes.try_into().ok()? })
        };
        let watch = watch().ok_or(FileError::Section(PROGRESS))?;
        require(PROGRESS, len.max(1) == model.points() as u64)?;

        if included::kernels_of(&model) & !K != 0 {
            return Err(FileError::NotLinked);
        }

        let (learned, len) = (sections.items::<T>(LEARNED)?, len as usize);
        require(LEARNED, plan.is_sound(learned, len))?;
        Ok(Self { model, plan, method, watch, len, revision, learned })
    }

    /// The learner's [revision](Learner::revision): of two saves, the later has the higher.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many numbers [`restore`](Self::restore) needs.
    pub fn memory_len(&self) -> usize {
        self.plan.memory_len()
    }

    /// Copies the learner into `memory`, where it goes on exactly as it would have.
    pub fn restore<M: AsMut<[T]>>(&self, mut memory: M) -> Result<Learner<T, M, A, K>, FileError> {
        let Self { model: saved, plan, method, watch, len, revision, learned } = self;
        let start = plan.clear(memory.as_mut());
        let start = start.map_err(|_| FileError::Memory { needed: self.memory_len() })?;
        let about = (saved.layout.shape, saved.summary, Simd::best());
        let mut learner = Learner::new((*method, *plan), about, (memory, start), *len);

        let (memory, to) = (learner.model.memory.as_mut(), &learner.model.layout);
        for (to, from) in to.parts().into_iter().zip(saved.layout.parts()) {
            memory[to].copy_from_slice(&saved.memory[from]);
        }
        memory[plan.saved(to)].copy_from_slice(learned);
        Ok(Learner { watch: *watch, revision: *revision, ..learner })
    }
}
