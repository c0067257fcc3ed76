//! The mean in integer arithmetic, for chips with no FPU.
//!
//! `picogp export --precision fixed` writes the file. Opening it and predicting use no float code,
//! give the same bits on every chip, and cannot overflow for any input.
//!
//! ```
//! use picogp::export::{Arithmetic, Export};
//! use picogp::file::{Contents, IntegerFile, TrainingData};
//! use picogp::{Gp, Kernel};
//!
//! let (inputs, targets) = (&[0.0, 25.0, 50.0], &[0.3, 0.1, -0.2]);
//! let exact = Gp::new(&Kernel::parse("rbf(l=20) + white(v=1e-3)")?).fit(inputs, targets)?;
//! let contents = Contents::new(&exact).training_data(TrainingData { inputs, targets });
//! let exported = Export::new(contents).arithmetic(Arithmetic::Fixed).run()?;
//!
//! let model = IntegerFile::open(exported.bytes())?.model();
//! let (celsius, offset) = (model.input_scales().next().unwrap(), model.target_scales().next().unwrap());
//! let mean = model.mean(&[25 << celsius.fraction_bits])?;
//! assert!((offset.decode(mean) - 0.1).abs() < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod arithmetic;
pub(crate) mod factor;
mod term;
mod words;

use term::Term;
use words::Words;

use crate::{Error, PointError};

/// The most points in a model, which keeps a sum over them below 2⁴⁷.
pub(crate) const MAX_POINTS: usize = 1 << 16;
/// The bits that such a sum gains before it is shifted down to a target's scale.
pub(crate) const HEADROOM: u32 = 15;

/// What an integer stands for: `offset + integer / 2^fraction_bits`, in the column's own units.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    /// Zero, unless the column lies far from zero beside its range, as timestamps do.
    pub offset: i64,
    /// The bits after the binary point. They are negative for very large values.
    pub fraction_bits: i32,
}

impl Scale {
    /// The nearest integer for a value, if an `i32` holds it. This uses floats.
    pub fn encode(self, value: f64) -> Option<i32> {
        let integer = libm::round(libm::ldexp(value - self.offset as f64, self.fraction_bits));
        (integer == f64::from(integer as i32)).then_some(integer as i32)
    }

    /// The value of an integer. This uses floats.
    pub fn decode(self, integer: i32) -> f64 {
        self.offset as f64 + libm::ldexp(integer.into(), self.fraction_bits.saturating_neg())
    }

    fn read(&[low, high, fraction_bits]: &[i32; 3]) -> Self {
        Self { offset: i64::from(high) << 32 | i64::from(low as u32), fraction_bits }
    }
}

/// A posterior mean in fixed point, read in place from an [`IntegerFile`](crate::file::IntegerFile).
///
/// Inputs and means are integers, each column with a [`Scale`] of its own. A mean too large for
/// its scale, as on a trend far from the data, stops at the nearest `i32`.
#[derive(Clone, Copy, Debug)]
pub struct IntegerModel<'a> {
    points: usize,
    input_scales: &'a [[i32; 3]],
    target_scales: &'a [[i32; 3]],
    /// For each target, a constant and the columns of its trend.
    priors: &'a [i32],
    prior_len: usize,
    terms: Words<'a>,
}

impl<'a> IntegerModel<'a> {
    /// Checks words from outside. Any that pass are safe to evaluate.
    pub(crate) fn validate(
        words: &'a [i32],
        [points, inputs, targets]: [usize; 3],
    ) -> Option<Self> {
        let mut words = Words(words);
        let (input_scales, target_scales) = (words.records(inputs)?, words.records(targets)?);
        let prior_len = words.count()?.checked_mul(5)?.checked_add(1)?;
        let priors = words.take(prior_len.checked_mul(targets)?)?;
        let model = Self { points, input_scales, target_scales, priors, prior_len, terms: words };

        let mut is_valid = (1..=MAX_POINTS).contains(&points)
            && (0..targets).all(|target| factor::all_read(model.prior(target).1, inputs));
        while !words.0.is_empty() {
            is_valid &= Term::read(&mut words, points, targets)?.is_valid(inputs);
        }
        is_valid.then_some(model)
    }

    /// How many points it keeps.
    pub fn points(&self) -> usize {
        self.points
    }

    /// How many inputs a point has.
    pub fn inputs(&self) -> usize {
        self.input_scales.len()
    }

    /// How many targets it predicts.
    pub fn targets(&self) -> usize {
        self.target_scales.len()
    }

    /// What each input's integer stands for.
    pub fn input_scales(&self) -> impl ExactSizeIterator<Item = Scale> + Clone + use<'a> {
        self.input_scales.iter().map(Scale::read)
    }

    /// What each target's integer stands for.
    pub fn target_scales(&self) -> impl ExactSizeIterator<Item = Scale> + Clone + use<'a> {
        self.target_scales.iter().map(Scale::read)
    }

    /// The mean at a point, for a model of one target.
    pub fn mean(&self, point: &[i32]) -> Result<i32, Error> {
        match self.targets() {
            1 => self.mean_of(0, point),
            several => Err(Error::SeveralTargets(several)),
        }
    }

    /// The mean of one target at a point.
    pub fn mean_of(&self, target: usize, point: &[i32]) -> Result<i32, Error> {
        if point.len() != self.inputs() {
            let cause = PointError::Dimension { expected: self.inputs(), found: point.len() };
            return Err(Error::Point { index: 0, cause });
        }
        if target >= self.targets() {
            return Err(Error::Index { of: "target", count: self.targets() });
        }
        let (constant, trend) = self.prior(target);
        let mut mean = i64::from(constant);
        for column in trend {
            mean = mean.saturating_add(factor::read_column(column, point));
        }
        let mut words = self.terms;
        while let Some(term) = Term::read(&mut words, self.points, self.targets()) {
            mean = mean.saturating_add(term.sum(target, point));
        }
        Ok(mean.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }

    /// A classifier's likeliest class: the first target with the largest mean.
    pub fn classify(&self, point: &[i32]) -> Result<usize, Error> {
        let mut best = (0, i32::MIN);
        for class in 0..self.targets() {
            let score = self.mean_of(class, point)?;
            if score > best.1 {
                best = (class, score);
            }
        }
        Ok(best.0)
    }

    fn prior(&self, target: usize) -> (i32, &'a [factor::Column]) {
        match words::nth_run(self.priors, target, self.prior_len) {
            [constant, trend @ ..] => (*constant, trend.as_chunks().0),
            [] => (0, &[]),
        }
    }
}
