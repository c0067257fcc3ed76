//! Finding a file's sections, and checking those that make a model.

use core::range::Range;

use bytemuck::{Pod, try_cast_slice};

use super::*;
use crate::gp::{Layout, Model, Prior, Priors, Summary, VarianceMethod, prior_len};
use crate::kernel::{Column, MAX_INPUTS, Program, padded};
use crate::linalg::{Cg, Factor, packed_len};
use crate::num::{Real, Simd};

pub(super) fn require(tag: Tag, holds: bool) -> Result<(), FileError> {
    holds.ok_or(FileError::Section(tag))
}

/// Where the known sections of a file are.
pub(super) struct Sections<'a> {
    file: &'a [u8],
    places: [Option<Range<usize>>; KNOWN.len()],
}

impl<'a> Sections<'a> {
    pub(super) fn find(file: &'a [u8]) -> Result<Self, FileError> {
        let mut places = [None; KNOWN.len()];
        container::for_each_section(file, |tag, place| {
            match KNOWN.iter().zip(&mut places).find(|(known, _)| **known == tag) {
                Some((_, slot)) => require(tag, slot.replace(place).is_none()),
                None if tag[0].is_ascii_lowercase() => Ok(()),
                None => Err(FileError::UnknownSection(tag)),
            }
        })?;
        Ok(Self { file, places })
    }

    fn place(&self, tag: Tag) -> Result<Range<usize>, FileError> {
        let place = KNOWN.iter().zip(&self.places).find(|(known, _)| **known == tag);
        place.and_then(|(_, &place)| place).ok_or(FileError::Section(tag))
    }

    pub(super) fn has(&self, tag: Tag) -> bool {
        self.place(tag).is_ok()
    }

    pub(super) fn items<I: Pod>(&self, tag: Tag) -> Result<&'a [I], FileError> {
        try_cast_slice(&self.file[self.place(tag)?]).map_err(|_| FileError::Section(tag))
    }

    pub(super) fn array<I: Pod, const N: usize>(&self, tag: Tag) -> Result<[I; N], FileError> {
        self.items(tag)?.try_into().map_err(|_| FileError::Section(tag))
    }

    /// The items of a section, or none if the file lacks it.
    pub(super) fn optional<I: Pod>(&self, tag: Tag) -> Result<&'a [I], FileError> {
        if self.has(tag) { self.items(tag) } else { Ok(&[]) }
    }

    pub(super) fn text(&self, tag: Tag) -> Result<Option<&'a str>, FileError> {
        let Ok(bytes) = self.items(tag) else { return Ok(None) };
        core::str::from_utf8(bytes).map(Some).map_err(|_| FileError::Section(tag))
    }

    /// A section of so many texts, each ended by a NUL.
    pub(super) fn list(&self, tag: Tag, count: usize) -> Result<Option<&'a str>, FileError> {
        let list = self.text(tag)?;
        let is_whole = |list: &str| {
            list.ends_with('\0') && list.bytes().filter(|&byte| byte == 0).count() == count
        };
        require(tag, list.is_none_or(is_whole)).map(|()| list)
    }

    /// Where a section of finite floats is, counted in floats, if it passes `is_valid`.
    pub(super) fn floats<T: Real>(
        &self,
        tag: Tag,
        is_valid: impl FnOnce(&'a [T]) -> bool,
    ) -> Result<Range<usize>, FileError> {
        let (floats, start) = (self.items::<T>(tag)?, self.place(tag)?.start / size_of::<T>());
        // With no early exit, this is vectorised.
        let are_finite = floats.iter().fold(true, |all, float| all & float.is_finite());
        require(tag, are_finite && is_valid(floats))?;
        Ok((start..start + floats.len()).into())
    }

    /// The points, inputs and targets, and the flags.
    pub(super) fn sizes(&self) -> Result<([usize; 3], u64), FileError> {
        let [points, inputs, outputs, flags] = self.array::<u64, 4>(SIZES)?;
        let plausible =
            [points, outputs].iter().all(|count| (1..=self.file.len() as u64).contains(count));
        require(SIZES, plausible && (1..=MAX_INPUTS as u64).contains(&inputs))?;
        Ok(([points, inputs, outputs].map(|count| count as usize), flags))
    }

    pub(super) fn model<T: Real>(&self) -> Result<Model<T, &'a [T]>, FileError> {
        let ([points, inputs, outputs], flags) = self.sizes()?;
        require(SIZES, flags < 2 * LOGARITHMS)?;

        let (has_trend, has_profile) = (flags & HAS_TREND != 0, flags & HAS_PROFILE != 0);
        let record_len = prior_len(inputs, has_trend, has_profile);
        let priors = self.floats::<T>(PRIORS, |records| {
            let is_valid = |prior: Prior<'_, T>| {
                prior.scale > T::ZERO
                    && Column::all_valid(prior.trend, inputs)
                    && if has_profile {
                        prior.profile.is_valid(inputs)
                    } else {
                        prior.profile.0.is_empty()
                    }
            };
            records.len() == record_len.saturating_mul(outputs)
                && Priors::new::<{ crate::ALL_KERNELS }>(records, outputs).iter().all(is_valid)
        })?;

        let program = self.floats::<T>(PROGRAM, |_| true)?;
        let validated = Program::<T>::validate(self.items(PROGRAM)?, inputs);
        let shape = validated.ok_or(FileError::Section(PROGRAM))?;
        let features = self.floats::<T>(FEATURES, |tiles| {
            tiles.len() == padded(points).saturating_mul(shape.features)
        })?;
        let weights = self.floats::<T>(WEIGHTS, |weights| {
            let mut padding = weights.chunks_exact(padded(points)).flat_map(|own| &own[points..]);
            weights.len() == padded(points).saturating_mul(outputs)
                && padding.all(|&w| w == T::ZERO)
        })?;

        let summary = self.summary(flags)?;
        let len = summary.method.data_len(points, outputs);
        let solver = match summary.method {
            VarianceMethod::MeanOnly => Range::default(),
            VarianceMethod::Factor | VarianceMethod::FactorEach | VarianceMethod::Basis => self
                .floats::<T>(FACTOR, |packed| {
                    packed.len() == len
                        && packed.chunks(packed_len(points).max(1)).all(|packed| {
                            Factor { packed, order: points }
                                .reciprocal_diagonal()
                                .all(|d| d > T::ZERO)
                        })
                })?,
            VarianceMethod::Iteration(_) => self.floats::<T>(NOISES, |noises| {
                noises.len() == len && noises.iter().all(|&v| v >= T::ZERO)
            })?,
        };

        let memory = try_cast_slice(self.file).map_err(|_| FileError::Misaligned)?;
        let layout = Layout { points, outputs, shape, priors, features, weights, solver, program };
        Ok(Model { memory, layout, summary, simd: Simd::best() })
    }

    fn summary<T: Real>(&self, flags: u64) -> Result<Summary<T>, FileError> {
        let [noise, jitter] = self.array::<T, 2>(SCALARS)?;
        self.floats::<T>(SCALARS, |_| noise >= T::ZERO && jitter >= T::ZERO)?;

        let mut log_likelihood = None;
        if self.has(LIKELIHOOD) {
            let [value] = self.array::<T, 1>(LIKELIHOOD)?;
            require(LIKELIHOOD, value.is_finite())?;
            log_likelihood = Some(value);
        }

        let method = if flags & MEAN_ONLY != 0 {
            require(SIZES, ![FACTOR, CG, NOISES].iter().any(|&tag| self.has(tag)))?;
            VarianceMethod::MeanOnly
        } else if self.has(CG) || self.has(NOISES) {
            let words = self.array(CG)?;
            let cg = Cg::from_words(words);
            require(CG, cg.is_valid() && cg.to_words() == words)?;
            require(CG, !self.has(FACTOR) && flags & COMPRESSED == 0)?;
            VarianceMethod::Iteration(cg)
        } else if flags & FACTOR_EACH != 0 {
            VarianceMethod::FactorEach
        } else if flags & COMPRESSED != 0 {
            VarianceMethod::Basis
        } else {
            VarianceMethod::Factor
        };
        Ok(Summary {
            method,
            noise,
            jitter,
            log_likelihood,
            standardized: flags & STANDARDIZED != 0,
            is_log: flags & LOGARITHMS != 0,
        })
    }
}
