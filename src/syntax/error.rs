//! What can be wrong with kernel text, and how it is shown.

use core::fmt::{self, Display, Write};
use core::ops::Range;

use super::{Kind, MAX_NESTING, MAX_TEXT_LEN};
use crate::num::{Precision, SCRATCH_LIMIT};

/// A run of bytes in kernel text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span as a range, for indexing the text.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A mistake in kernel text, or a mismatch between it and the data.
///
/// ```
/// let text = "2 * rfb(l=1)";
/// let error = picogp::Kernel::parse(text).unwrap_err();
/// assert_eq!(
///     error.in_text(text).to_string(),
///     "unknown kernel; did you mean `rbf`?\n  2 * rfb(l=1)\n      ^^^",
/// );
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct SyntaxError {
    /// Where it is.
    pub span: Span,
    /// What it is.
    pub cause: Cause,
}

/// The kinds of [`SyntaxError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Cause {
    /// Something else belongs here.
    Expected(&'static str),
    /// A subtraction or a negative number.
    Minus,
    /// A division.
    Division,
    /// No kernel has this name.
    UnknownKernel {
        /// The nearest name.
        suggestion: Option<&'static str>,
    },
    /// The kernel has no argument of this name.
    UnknownArgument {
        /// The kernel.
        kind: Kind,
        /// The nearest name.
        suggestion: Option<&'static str>,
    },
    /// One of these words belongs here.
    UnknownWord(&'static [&'static str]),
    /// This word was probably meant.
    Misspelt(&'static str),
    /// A kernel's arguments do not go together, for this reason.
    Conflict(&'static str),
    /// An argument of this kernel has no name.
    Unnamed(Kind),
    /// This argument is given twice.
    Repeated(&'static str),
    /// `dims` lists an input twice.
    RepeatedInput,
    /// This argument must be above zero.
    Zero(&'static str),
    /// A whole number in a range belongs here.
    NotWhole {
        /// The least.
        min: u32,
        /// The most.
        max: u32,
    },
    /// A number too large or too small for f64.
    NumberOutOfRange,
    /// A `bounded` value outside its bounds.
    OutsideBounds,
    /// `white` inside a product or a power.
    NestedWhite,
    /// Text longer than [`MAX_TEXT_LEN`].
    TooLong,
    /// Parentheses deeper than [`MAX_NESTING`].
    TooDeep,
    /// More nodes than the [`Kernel`](super::Kernel) has room for.
    Full {
        /// Its capacity.
        nodes: usize,
    },
    /// A list without one value for each input that its kernel sees.
    ListLength {
        /// The values in the list.
        values: u32,
        /// The inputs that the kernel sees.
        inputs: u32,
    },
    /// `dims` names an input that the data does not have.
    NoSuchInput {
        /// How many the data has.
        inputs: u32,
    },
    /// A network's shape does not suit the inputs that it sees.
    InputCount {
        /// The fewest that it takes.
        least: u32,
        /// How many more a further step takes; 0 for an image.
        step: u32,
        /// How many it sees.
        inputs: u32,
    },
    /// `act=custom` has not been [given its function](super::Kernel::with_activation).
    NoActivation,
    /// An image needs more scratch than the stack is asked for, and there is no heap.
    Scratch {
        /// The numbers needed.
        needed: u32,
    },
    /// The numbers of a term do not fit this precision.
    Overflow(Precision),
}

impl Cause {
    pub(super) fn at(self, span: Span) -> SyntaxError {
        SyntaxError { span, cause: self }
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Expected(wanted) => write!(f, "expected {wanted}"),
            Self::Minus => f.write_str(
                "there is no subtraction or negative number, which could make a variance negative",
            ),
            Self::Division => f.write_str("there is no division; multiply by the reciprocal"),
            Self::UnknownKernel { suggestion: Some(name) } => {
                write!(f, "unknown kernel; did you mean `{name}`?")
            }
            Self::UnknownKernel { suggestion: None } => {
                f.write_str("unknown kernel; the kernels are ")?;
                list(f, Kind::ALL.iter().map(|kind| kind.name()))
            }
            Self::UnknownArgument { kind, suggestion: Some(name) } => {
                write!(f, "`{}` has no such argument; did you mean `{name}`?", kind.name())
            }
            Self::UnknownArgument { kind, suggestion: None } => {
                write!(f, "`{}` has no such argument; it takes ", kind.name())?;
                list_arguments(f, kind)
            }
            Self::UnknownWord(choices) => {
                f.write_str("expected one of ")?;
                list(f, choices.iter().copied())
            }
            Self::Misspelt(word) => write!(f, "unknown word; did you mean `{word}`?"),
            Self::Conflict(reason) => f.write_str(reason),
            Self::Unnamed(kind) => {
                write!(f, "arguments are written `name=value`; `{}` takes ", kind.name())?;
                list_arguments(f, kind)
            }
            Self::Repeated(name) => write!(f, "`{name}` is given twice"),
            Self::RepeatedInput => f.write_str("`dims` lists this input twice"),
            Self::Zero(name) => write!(f, "`{name}` must be above zero"),
            Self::NotWhole { min, max } => write!(f, "expected a whole number from {min} to {max}"),
            Self::NumberOutOfRange => f.write_str("this number is too large or too small for f64"),
            Self::OutsideBounds => {
                f.write_str("`bounded(value, low, high)` needs low <= value <= high")
            }
            Self::NestedWhite => {
                f.write_str("`white` can only be a top-level term; give its size as `white(v=...)`")
            }
            Self::TooLong => write!(f, "kernel text is limited to {MAX_TEXT_LEN} bytes"),
            Self::TooDeep => write!(f, "parentheses are limited to {MAX_NESTING} levels"),
            Self::Full { nodes } => {
                write!(f, "the kernel has more than the {nodes} nodes that there is room for")
            }
            Self::ListLength { values, inputs } => write!(
                f,
                "the list needs one value for each input that the kernel sees: {inputs}, not {values}"
            ),
            Self::NoSuchInput { inputs } => {
                write!(f, "`dims` counts from 0, and must be below the number of inputs, {inputs}")
            }
            Self::InputCount { least, step: 0, inputs } => {
                write!(f, "this `shape` takes {least} inputs, and the kernel sees {inputs}")
            }
            Self::InputCount { least, step, inputs } => write!(
                f,
                "the sequence takes {least} inputs, and {step} more for each further step; \
                 the kernel sees {inputs}"
            ),
            Self::NoActivation => f.write_str(
                "`act=custom` needs a function, which Rust gives by `Kernel::with_activation`",
            ),
            Self::Scratch { needed } => write!(
                f,
                "the image needs {needed} numbers of scratch; with no heap the limit is {SCRATCH_LIMIT}"
            ),
            Self::Overflow(precision) => write!(f, "the numbers of this term overflow {precision}"),
        }
    }
}

fn list_arguments(f: &mut fmt::Formatter<'_>, kind: Kind) -> fmt::Result {
    list(f, kind.arguments().iter().map(|argument| argument.name).chain(["dims"]))
}

fn list<'a>(f: &mut fmt::Formatter<'_>, names: impl Iterator<Item = &'a str>) -> fmt::Result {
    names
        .enumerate()
        .try_for_each(|(i, name)| write!(f, "{}`{name}`", if i > 0 { ", " } else { "" }))
}

impl Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at byte {} of the kernel: {}", self.span.start, self.cause)
    }
}

impl core::error::Error for SyntaxError {}

impl SyntaxError {
    /// The cause, then its line of `text` with the place underlined.
    pub fn in_text(self, text: &str) -> impl Display {
        Underlined { error: self, text }
    }
}

struct Underlined<'a> {
    error: SyntaxError,
    text: &'a str,
}

impl Display for Underlined<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const CONTEXT: usize = 60;
        let SyntaxError { span, cause } = self.error;
        let Some((before, after)) = self.text.split_at_checked(span.start as usize) else {
            return self.error.fmt(f);
        };
        write!(f, "{cause}")?;
        if self.text.trim_end().contains('\n') {
            write!(f, " (line {})", before.matches('\n').count() + 1)?;
        }
        let in_line = |c: &char| *c != '\n' && *c != '\r';
        let lead = before.chars().rev().take_while(in_line).take(CONTEXT).count();
        let tail = after.chars().take_while(in_line).take(CONTEXT);
        let marked = after.char_indices().take_while(|(i, _)| *i < span.range().len()).count();

        f.write_str("\n  ")?;
        for c in before.chars().skip(before.chars().count() - lead).chain(tail.clone()) {
            f.write_char(if c.is_control() { ' ' } else { c })?;
        }
        write!(f, "\n  {:lead$}{:^<2$}", "", "", marked.min(tail.count()).max(1))
    }
}
