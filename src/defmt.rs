//! Errors and small values for `defmt`, by the names of their variants and fields.
//!
//! None goes through `Display`, which would link its text and `core::fmt`'s printing of floats.

use defmt::{Format, Formatter};

use crate::file::FileError;
use crate::grid::GridError;
use crate::online::{Effect, Gate, Held, Update};
use crate::syntax::{Cause, Kind, Span, SyntaxError};
use crate::{
    Error, Footprint, NotConverged, NotPositiveDefinite, PointError, Precision, Prediction,
};

macro_rules! formats {
    ($($name:ident $(<$T:ident>)? { $($pattern:pat => $text:literal $(, $value:expr)*;)* })*) => {$(
        impl$(<$T: Format>)? Format for $name$(<$T>)? {
            fn format(&self, f: Formatter<'_>) {
                match self {
                    $($pattern => defmt::write!(f, $text $(, $value)*),)*
                }
            }
        }
    )*};
}

formats! {
    Error {
        Self::Kernel(inner) => "Kernel({})", inner;
        Self::NoPoints => "NoPoints";
        Self::InputCount(inner) => "InputCount({})", inner;
        Self::Point { index, cause } => "Point(index: {}, cause: {})", index, cause;
        Self::Length { of, expected, found } =>
            "Length(of: {}, expected: {}, found: {})", of, expected, found;
        Self::Target(inner) => "Target({})", inner;
        Self::Noise(inner) => "Noise({})", inner;
        Self::SeveralTargets(inner) => "SeveralTargets({})", inner;
        Self::NeedsFactor => "NeedsFactor";
        Self::NotStarted => "NotStarted";
        Self::Index { of, count } => "Index(of: {}, count: {})", of, count;
        Self::Mean => "Mean";
        Self::CgTolerance => "CgTolerance";
        Self::Memory { needed, available } =>
            "Memory(needed: {}, available: {})", needed, available;
        Self::NotPositiveDefinite(inner) => "NotPositiveDefinite({})", inner;
        Self::NotConverged(inner) => "NotConverged({})", inner;
        Self::IllConditioned(inner) => "IllConditioned({})", inner;
        Self::InputRange(inner) => "InputRange({})", inner;
        Self::TargetRange(inner) => "TargetRange({})", inner;
        Self::Implausible { surprise } => "Implausible(surprise: {})", surprise;
        Self::AllPinned => "AllPinned";
        Self::Forgetting => "Forgetting";
        Self::Term => "Term";
        Self::MeanOnly => "MeanOnly";
        Self::NoTestVectors => "NoTestVectors";
        Self::SelfTest { vector } => "SelfTest(vector: {})", vector;
    }
    PointError {
        Self::Dimension { expected, found } =>
            "Dimension(expected: {}, found: {})", expected, found;
        Self::NotFinite { input } => "NotFinite(input: {})", input;
        Self::Steps { input, most } => "Steps(input: {}, most: {})", input, most;
        Self::Overflow(inner) => "Overflow({})", inner;
    }
    FileError {
        Self::NotAModel => "NotAModel";
        Self::Version(inner) => "Version({})", inner;
        Self::Precision(inner) => "Precision({})", inner;
        Self::FixedPoint => "FixedPoint";
        Self::Grid => "Grid";
        Self::TooShort { needed, available } =>
            "TooShort(needed: {}, available: {})", needed, available;
        Self::Misaligned => "Misaligned";
        Self::Checksum => "Checksum";
        Self::UnknownSection(tag) => "UnknownSection({=[u8; 4]:a})", tag;
        Self::Section(tag) => "Section({=[u8; 4]:a})", tag;
        Self::Names => "Names";
        Self::Term => "Term";
        Self::TrainingData => "TrainingData";
        Self::Basis => "Basis";
        Self::NotALearner => "NotALearner";
        Self::NotLinked => "NotLinked";
        Self::Memory { needed } => "Memory(needed: {})", needed;
    }
    GridError {
        Self::Malformed => "Malformed";
        Self::Point(inner) => "Point({})", inner;
        Self::Outside { input } => "Outside(input: {})", input;
        Self::Targets(inner) => "Targets({})", inner;
    }
    Cause {
        Self::Expected(inner) => "Expected({})", inner;
        Self::Minus => "Minus";
        Self::Division => "Division";
        Self::UnknownKernel { suggestion } => "UnknownKernel(suggestion: {})", suggestion;
        Self::UnknownArgument { kind, suggestion } =>
            "UnknownArgument(kind: {}, suggestion: {})", kind, suggestion;
        Self::UnknownWord(inner) => "UnknownWord({})", inner;
        Self::Misspelt(inner) => "Misspelt({})", inner;
        Self::Conflict(inner) => "Conflict({})", inner;
        Self::Unnamed(inner) => "Unnamed({})", inner;
        Self::Repeated(inner) => "Repeated({})", inner;
        Self::RepeatedInput => "RepeatedInput";
        Self::Zero(inner) => "Zero({})", inner;
        Self::NotWhole { min, max } => "NotWhole(min: {}, max: {})", min, max;
        Self::NumberOutOfRange => "NumberOutOfRange";
        Self::OutsideBounds => "OutsideBounds";
        Self::NestedWhite => "NestedWhite";
        Self::TooLong => "TooLong";
        Self::TooDeep => "TooDeep";
        Self::Full { nodes } => "Full(nodes: {})", nodes;
        Self::ListLength { values, inputs } => "ListLength(values: {}, inputs: {})", values, inputs;
        Self::NoSuchInput { inputs } => "NoSuchInput(inputs: {})", inputs;
        Self::InputCount { least, step, inputs } =>
            "InputCount(least: {}, step: {}, inputs: {})", least, step, inputs;
        Self::NoActivation => "NoActivation";
        Self::Scratch { needed } => "Scratch(needed: {})", needed;
        Self::Overflow(inner) => "Overflow({})", inner;
    }
    SyntaxError {
        Self { span, cause } => "SyntaxError(span: {}, cause: {})", span, cause;
    }
    Span {
        Self { start, end } => "{}..{}", start, end;
    }
    Kind {
        kind => "{=str}", kind.name();
    }
    Precision {
        Self::F32 => "f32";
        Self::F64 => "f64";
    }
    NotConverged {
        Self { iterations, residual } =>
            "NotConverged(iterations: {}, residual: {})", iterations, residual;
    }
    NotPositiveDefinite {
        Self { row, pivot } => "NotPositiveDefinite(row: {}, pivot: {})", row, pivot;
    }
    Prediction<T> {
        Self { mean, variance, noise } =>
            "Prediction(mean: {}, variance: {}, noise: {})", mean, variance, noise;
    }
    Update<T> {
        Self { surprise, is_lasting_change, effect } =>
            "Update(surprise: {}, is_lasting_change: {}, effect: {})",
            surprise, is_lasting_change, effect;
    }
    Effect {
        Self::Added => "Added";
        Self::Replaced(inner) => "Replaced({})", inner;
        Self::Merged(inner) => "Merged({})", inner;
        Self::Absorbed => "Absorbed";
        Self::Restarted => "Restarted";
    }
    Held<T> {
        Self { noise, is_pinned } => "Held(noise: {}, is_pinned: {})", noise, is_pinned;
    }
    Gate {
        Self { limit, patience } => "Gate(limit: {}, patience: {})", limit, patience;
    }
    Footprint {
        Self { features, scratch, model, firmware, memory } =>
            "Footprint(features: {}, scratch: {}, model: {}, firmware: {}, memory: {})",
            features, scratch, model, firmware, memory;
    }
}
