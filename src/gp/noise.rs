//! The noise on the training rows: as a caller gives it, and as a fit uses it.

use super::Error;
use crate::num::Real;

/// The variance of the observations' noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Noise<'a> {
    /// The same for all.
    Same(f64),
    /// One for each point.
    EachF32(&'a [f32]),
    /// One for each point.
    EachF64(&'a [f64]),
}

impl From<f64> for Noise<'_> {
    fn from(variance: f64) -> Self {
        Self::Same(variance)
    }
}

macro_rules! noise_from_lists {
    ($($T:ty => $variant:ident),*) => {$(
        impl<'a> From<&'a [$T]> for Noise<'a> {
            fn from(variances: &'a [$T]) -> Self {
                Self::$variant(variances)
            }
        }

        impl<'a, const N: usize> From<&'a [$T; N]> for Noise<'a> {
            fn from(variances: &'a [$T; N]) -> Self {
                Self::$variant(variances)
            }
        }

        #[cfg(feature = "alloc")]
        impl<'a> From<&'a alloc::vec::Vec<$T>> for Noise<'a> {
            fn from(variances: &'a alloc::vec::Vec<$T>) -> Self {
                Self::$variant(variances)
            }
        }
    )*};
}

noise_from_lists!(f32 => EachF32, f64 => EachF64);

impl Noise<'_> {
    /// How many points it is for, if it says.
    pub(crate) fn points(self) -> Option<usize> {
        match self {
            Self::Same(_) => None,
            Self::EachF32(each) => Some(each.len()),
            Self::EachF64(each) => Some(each.len()),
        }
    }

    pub(crate) fn at<T: Real>(self, point: usize) -> T {
        match self {
            Self::Same(variance) => T::from_f64(variance),
            Self::EachF32(each) => T::from_f32(each[point]),
            Self::EachF64(each) => T::from_f64(each[point]),
        }
    }
}

/// What the workflow has learned about the noise and the targets, beyond what a kernel can say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning<'a> {
    /// What the shared noise is multiplied by in each row, if it varies. Infinity marks a reading
    /// that is missing.
    pub multiples: &'a [f64],
    /// The numbers in each row of `multiples`: 1, or else one for each target.
    pub stride: usize,
    /// Each target's scale, if they are given.
    pub scales: &'a [f64],
    /// What training [widened](crate::train::Trained::widening) the kernel by, which scales that are
    /// found in the fit must not undo.
    pub widening: Option<f64>,
    /// Each target's [profile](super::Profile::encode), if the noise of a new reading varies.
    pub profiles: &'a [f64],
}

/// The noise variances, from the kernel's `white` terms and the settings together.
#[derive(Clone, Copy)]
pub struct Noises<'a, T> {
    /// What every point has.
    pub shared: T,
    /// What each has beside that.
    pub each: Option<Noise<'a>>,
    /// What the shared noise is multiplied by in each row, and the stride between rows.
    multiples: (&'a [f64], usize),
    pub least: T,
    pub average: T,
}

impl<'a, T: Real> Noises<'a, T> {
    /// From what the kernel's `white` terms add up to, and any noise that was `given` beside them.
    pub fn new(
        white: T,
        given: Option<Noise<'a>>,
        tuning: Tuning<'a>,
        points: usize,
    ) -> Result<Self, Error> {
        let noise = given.unwrap_or(Noise::Same(0.0));
        let given = noise.points();
        Error::check_length("noise variances", points, given.unwrap_or(points))?;
        let count = given.unwrap_or(1);
        let (mut least, mut average) = (T::MAX, T::ZERO);
        for point in 0..count {
            let variance: T = noise.at(point);
            if variance < T::ZERO || !(variance + white).is_finite() {
                return Err(Error::Noise(point));
            }
            least = least.at_most(variance);
            average += variance / T::from_count(count);
        }
        let (least, average) = (least + white, average + white);
        let (shared, each) = (if given.is_some() { white } else { average }, given.map(|_| noise));
        let mut noises =
            Self { shared, each, multiples: (tuning.multiples, tuning.stride), least, average };
        if !tuning.multiples.is_empty() {
            noises.least = (0..points).map(|point| noises.at(point)).fold(T::MAX, T::at_most);
        }
        Ok(noises)
    }

    #[inline]
    pub fn at(&self, point: usize) -> T {
        let own = self.each.map_or(T::ZERO, |each| each.at(point));
        // This much noise gives a reading no weight, and leaves room for sums.
        let most = T::MAX * T::from_f64(1e-6);
        own + match self.multiples.0.get(point * self.multiples.1) {
            None => self.shared,
            // Where it can, it stays within an `f32`, so that the factor can be exported.
            Some(&f64::INFINITY) => {
                (self.shared * T::from_f64(1e20)).at_least(T::from_f64(1e30)).at_most(most)
            }
            Some(&multiple) => {
                (self.shared * T::from_f64(multiple)).at_least(T::ZERO).at_most(most)
            }
        }
    }
}
