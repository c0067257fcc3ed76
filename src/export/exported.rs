//! The result of an export.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{Arithmetic, Refusal};
use crate::file::Description;
use crate::fixed::Scale;

/// The share of the promised error that probes may show. The rest is for the places between them,
/// and for chips that round differently.
const MARGIN: f64 = 0.7;

/// What became of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    /// It has all its points.
    Whole,
    /// It is [compressed](crate::Model::compress) to fewer.
    Basis,
    /// Its mean is a [`Grid`](crate::grid::Grid), which answers only within the box of the promise.
    Grid,
}

/// What an export did because the device could not hold the model as it was fitted.
/// [`Accuracy`] says what that cost.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cure {
    /// The same process was fitted in `f32`, which gives weights that suit its rounding.
    Refitted,
    /// The basis has fewer points than the budget has room for, since close points have weights
    /// that cancel.
    FewerPoints,
    /// The kernel was trained again within what `f32` can hold, and given the weights that best
    /// reproduce the fitted model's mean over the box of the promise.
    StandIn {
        /// The new kernel's text.
        kernel: String,
        /// Whether it has a linear trend that the fitted model had not.
        adds_trend: bool,
    },
}

impl fmt::Display for Cure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Refitted => "the same model, fitted in f32",
            Self::FewerPoints => "fewer points than there is room for",
            Self::StandIn { adds_trend: false, .. } => "a stand-in with a retrained kernel",
            Self::StandIn { .. } => "a stand-in with a retrained kernel and a linear trend",
        })
    }
}

/// How one target's answers on the device compare, in its own units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Accuracy {
    /// The largest error of a mean or an sd at any probe, against the `f64` model, or
    /// against the same basis or stand-in in `f64`.
    pub max_error: f64,
    /// The largest share of the [promised](crate::Model#accuracy) bound that such an error takes.
    pub share: f64,
    /// The root mean square distance from the exact model's mean, at the training rows.
    pub lost_rms: f64,
    /// The largest such distance.
    pub lost_max: f64,
    /// The root mean square distance from the training rows' targets.
    pub training_rmse: f64,
    /// The exact model's root mean square distance from them.
    pub exact_training_rmse: f64,
    /// The error to expect on new readings, as a multiple of the exact model's, supposing that the
    /// exact model's error bars are right.
    pub rmse_factor: f64,
    /// How many times as wide as the exact model's its error bars typically are.
    pub sd_factor: f64,
    /// What `rmse_factor` would be if the device did not round.
    pub(super) unrounded_rmse_factor: f64,
    /// Whether its typical distance from the exact model's mean is within the promised bound.
    pub(super) is_within_promise: bool,
}

/// A checked file, and what is known about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exported {
    /// What the device computes in.
    pub arithmetic: Arithmetic,
    /// What became of the model.
    pub form: Form,
    /// What had to be done because the device could not hold the model as it was fitted.
    pub cure: Option<Cure>,
    /// The points that it keeps.
    pub points: usize,
    /// Whether it gives variances.
    pub has_variance: bool,
    /// The numbers of scratch that a prediction needs.
    pub scratch: usize,
    /// For each target.
    pub accuracy: Vec<Accuracy>,
    /// In fixed point, each input's scale and then each target's.
    pub scales: Vec<Scale>,
    pub(super) columns: Columns,
    pub(super) file: File,
}

impl Exported {
    /// The model file, on an 8-byte boundary.
    pub fn bytes(&self) -> &[u8] {
        self.file.bytes()
    }

    /// The bytes in its [`scratch`](Self::scratch).
    pub fn ram(&self) -> usize {
        self.scratch * self.arithmetic.number_size()
    }

    /// The largest [`Accuracy::share`].
    pub fn share(&self) -> f64 {
        self.accuracy.iter().fold(0.0, |most, own| own.share.max(most))
    }

    /// The largest [`Accuracy::rmse_factor`].
    pub fn rmse_factor(&self) -> f64 {
        self.accuracy.iter().fold(1.0, |most, own| own.rmse_factor.max(most))
    }

    pub(super) fn is_accurate(&self) -> bool {
        self.share() <= MARGIN
    }
}

impl Arithmetic {
    pub(super) fn number_size(self) -> usize {
        if self == Self::F64 { 8 } else { 4 }
    }

    /// For numbers that it cannot hold at all.
    pub(super) fn out_of_range(self) -> Refusal {
        Refusal::Inaccurate { arithmetic: self, share: f64::INFINITY }
    }
}

/// A model file on the heap.
#[derive(Clone, Debug)]
pub struct File(Vec<u64>);

impl File {
    pub fn new(bytes: &[u8]) -> Self {
        Self(bytemuck::pod_collect_to_vec(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

/// What source code says about a model's columns.
#[derive(Clone, Debug)]
pub struct Columns {
    pub inputs: usize,
    pub input_names: Vec<String>,
    pub input_units: Vec<String>,
    /// For each input that is a category, its place and its labels.
    pub labels: Vec<(usize, Vec<String>)>,
    pub target_names: Vec<String>,
}

impl From<Description<'_>> for Columns {
    fn from(file: Description<'_>) -> Self {
        Self {
            inputs: file.inputs(),
            input_names: file.input_names().map(String::from).collect(),
            input_units: file
                .input_units()
                .map(|unit| unit.lines().next().unwrap_or_default().into())
                .collect(),
            labels: (0..file.inputs())
                .filter_map(|input| {
                    Some((input, file.input_labels(input)?.map(String::from).collect()))
                })
                .collect(),
            target_names: file.target_names().map(String::from).collect(),
        }
    }
}
