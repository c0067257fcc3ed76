//! A model that `include_model!` checked at compile time.

use core::ops::Deref;

use super::self_test::check_vectors;
use crate::classify::Classifier;
use crate::gp::{Error, Layout, Model, Summary, VarianceMethod, borrow_scratch, next_part};
use crate::kernel::{CG, Coordinate, Mode, PRODUCTS, Shape, TARGETS, TRENDS};
use crate::linalg::Cg;
use crate::num::{Real, SCRATCH_LIMIT, Simd};

/// What `picogp_macros::include_model!` makes of a file. It dereferences to a [`Model`] in flash,
/// or to a [`Classifier`] if the file holds one, which links only the
/// [set of kernels](crate::ALL_KERNELS) `K`.
#[derive(Clone, Debug)]
pub struct Included<T: Real, const K: u32, const IS_CLASSIFIER: bool = false> {
    /// The sharpness is unused in a regression.
    inner: Classifier<T, &'static [T], K>,
    vectors: &'static [T],
    names: [&'static [&'static str]; 2],
}

impl<T: Real, const K: u32> Deref for Included<T, K, false> {
    type Target = Model<T, &'static [T], K>;

    fn deref(&self) -> &Self::Target {
        &self.inner.model
    }
}

impl<T: Real, const K: u32> Deref for Included<T, K, true> {
    type Target = Classifier<T, &'static [T], K>;

    fn deref(&self) -> &Self::Target {
        &self.inner
    }
}

impl<T: Real, const K: u32, const IS_CLASSIFIER: bool> Included<T, K, IS_CLASSIFIER> {
    /// The set `K`, for naming the type of a model or a learner.
    pub const fn kernels(&self) -> u32 {
        K
    }

    /// The inputs' names, in order; none if the file has no names.
    pub const fn input_names(&self) -> &'static [&'static str] {
        self.names[0]
    }

    /// The targets' names, or a classifier's labels, in order; none if the file has no names.
    pub const fn target_names(&self) -> &'static [&'static str] {
        self.names[1]
    }
}

impl<T: Real + Coordinate, const K: u32, const IS_CLASSIFIER: bool> Included<T, K, IS_CLASSIFIER> {
    /// Checks the answers at the file's test vectors, as [`ModelFile`](super::ModelFile::self_test) does.
    pub fn self_test(&self) -> Result<(), Error> {
        borrow_scratch(self.inner.model.scratch_len(), |scratch| self.self_test_in(scratch))
    }

    /// [`self_test`](Self::self_test), with [`scratch_len`](Model::scratch_len) numbers of your own
    /// in place of the stack.
    pub fn self_test_in(&self, scratch: &mut [T]) -> Result<(), Error> {
        check_vectors(&self.inner.model, self.vectors, scratch)
    }
}

/// The least set that runs a model.
pub(super) fn kernels_of<T: Real>(model: &Model<T, &[T]>) -> u32 {
    let needs_cg = matches!(model.variance_method(), VarianceMethod::Iteration(_));
    let has_trend = model
        .posterior()
        .priors()
        .iter()
        .any(|prior| !prior.trend.is_empty() || !prior.profile.0.is_empty())
        || model.is_log();
    let needs = [(needs_cg, CG), (model.targets() > 1, TARGETS), (has_trend, TRENDS)];
    let set = needs.iter().fold(0, |set, &(needed, bit)| if needed { set | bit } else { set });
    model.posterior().program.steps().fold(set, |set, step| {
        let is_summed = step.slot() == 0 && step.mode() != Mode::Multiply;
        let kind = step.kind().map_or(PRODUCTS, |kind| 1 << kind as u32);
        set | kind | if is_summed { 0 } else { PRODUCTS }
    })
}

// The rest is for the macro alone. It trusts its input, and changes with any release.

/// A model's counts, the lengths of its arrays, its flags, and its method's number and settings.
type Words = ([usize; 8], [usize; 5], [bool; 4], [u64; 3]);

/// The noise, the jitter, the likelihood and the sharpness come before the arrays, and the test
/// vectors after them.
const SCALARS: usize = 4;

impl<T: Real, const K: u32, const IS_CLASSIFIER: bool> Included<T, K, IS_CLASSIFIER> {
    #[doc(hidden)]
    pub const fn __from_macro_unchecked(
        memory: &'static [T],
        words: Words,
        names: [&'static [&'static str]; 2],
    ) -> Self {
        let (counts, lens, [is_sum, standardized, is_log, has_likelihood], method) = words;
        let [points, outputs, inputs, features, constants, steps, slots, scratch] = counts;
        assert!(scratch <= SCRATCH_LIMIT, "this network's image needs picogp's `alloc` feature");
        let shape = Shape { features, constants, steps, slots, is_sum, ..Shape::empty(inputs) };

        let end = &mut { SCALARS };
        let layout = Layout {
            points,
            outputs,
            shape,
            priors: next_part(end, lens[0]),
            features: next_part(end, lens[1]),
            weights: next_part(end, lens[2]),
            solver: next_part(end, lens[3]),
            program: next_part(end, lens[4]),
        };
        let method = match method {
            [0, ..] => VarianceMethod::MeanOnly,
            [1, ..] => VarianceMethod::Factor,
            [2, ..] => VarianceMethod::Basis,
            [3, ..] => VarianceMethod::FactorEach,
            [_, cg @ ..] => VarianceMethod::Iteration(Cg::from_words(cg)),
        };
        let (noise, jitter, sharpness) = (memory[0], memory[1], memory[3]);
        let log_likelihood = if has_likelihood { Some(memory[2]) } else { None };
        let summary = Summary { method, noise, jitter, log_likelihood, standardized, is_log };
        // A constant cannot ask the processor what it has.
        let model = Model { memory, layout, summary, simd: Simd::PORTABLE };
        Self { inner: Classifier { model, sharpness }, vectors: memory.split_at(*end).1, names }
    }

    /// A byte string compiles far faster than as many numbers.
    #[doc(hidden)]
    pub const fn __numbers<const BYTES: usize, const N: usize>(bytes: [u8; BYTES]) -> [T; N] {
        bytemuck::must_cast(bytes)
    }
}

#[cfg(feature = "alloc")]
impl<T: Real> super::ModelFile<'_, T> {
    /// The set that it needs, the bytes of its memory, and the rest.
    #[doc(hidden)]
    pub fn __for_macro(&self) -> (u32, alloc::vec::Vec<u8>, Words) {
        let model = self.model();
        let Layout { points, outputs, shape, .. } = model.layout;
        let Shape { inputs, features, constants, steps, slots, is_sum, .. } = shape;
        let Summary { method, noise, jitter, log_likelihood, standardized, is_log } = model.summary;

        let sharpness = self.classifier().map_or(T::ZERO, |classifier| classifier.sharpness);
        let scalars: [T; SCALARS] = [noise, jitter, log_likelihood.unwrap_or(T::ZERO), sharpness];
        let (mut memory, parts) = (scalars.to_vec(), model.layout.parts());
        parts.iter().for_each(|&part| memory.extend(&model.memory[part]));
        memory.extend(self.vectors);

        let scratch = model.posterior().program.scratch_len();
        let counts = [points, outputs, inputs, features, constants, steps, slots, scratch];
        let flags = [is_sum, standardized, is_log, log_likelihood.is_some()];
        let method = match method {
            VarianceMethod::MeanOnly => [0; 3],
            VarianceMethod::Factor => [1; 3],
            VarianceMethod::Basis => [2; 3],
            VarianceMethod::FactorEach => [3; 3],
            VarianceMethod::Iteration(cg) => [4, cg.to_words()[0], cg.to_words()[1]],
        };
        let words = (counts, parts.map(|part| part.iter().len()), flags, method);
        (kernels_of(&model), bytemuck::cast_slice(&memory).to_vec(), words)
    }
}
