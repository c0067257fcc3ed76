//! The options that settle what a file leaves open.

use clap::{Args, ValueEnum};
use encoding_rs::Encoding;
use jiff::tz::Offset;

use super::number::Decimal;
use super::time::{self, DateOrder, TimeUnit};
use crate::output::name_of;

/// Cells that stand for no number, in the programs that write tables.
pub const USUAL_MARKERS: [&str; 7] = ["NA", "N/A", "#N/A", "NaN", "-NaN", "null", "None"];

/// How to read a table.
#[derive(Args, Clone)]
#[command(next_help_heading = "Reading tables")]
pub struct Reading {
    /// A marker for a missing cell, such as -200; empty cells, NA and NaN always are
    #[arg(long, value_name = "VALUE", allow_hyphen_values = true)]
    pub(super) missing: Vec<String>,
    /// Whether the first row names the columns, or which line does [default: found]
    #[arg(long, value_name = "yes|no|LINE", value_parser = header)]
    pub(super) header: Option<Header>,
    /// What separates cells [default: found]
    #[arg(long, ignore_case = true)]
    pub(super) separator: Option<Separator>,
    /// The decimal mark [default: found]
    #[arg(long, ignore_case = true)]
    pub(super) decimal: Option<Decimal>,
    /// The order of day, month and year in a date such as 01/02/2024 [default: found]
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    pub(super) date_order: Option<DateOrder>,
    /// What dates and times are counted in; a model keeps its own
    #[arg(long, value_name = "UNIT", default_value = "days", ignore_case = true)]
    pub(super) time_unit: TimeUnit,
    /// The offset from UTC of times that give none, such as +01:00
    #[arg(long, value_name = "OFFSET", allow_hyphen_values = true, value_parser = offset)]
    pub(super) utc_offset: Option<Offset>,
    /// The encoding of a file with no byte-order mark, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub(super) encoding: Option<&'static Encoding>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Header {
    Yes,
    No,
    Line(u64),
}

/// In the order that they are preferred when several would do.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Separator {
    #[value(alias = ";")]
    Semicolon,
    #[value(alias = "\t")]
    Tab,
    #[value(alias = "|")]
    Bar,
    #[value(alias = ",")]
    Comma,
    // Two spaces or more, or one between numbers.
    Aligned,
    #[value(alias = " ")]
    Space,
}

fn header(text: &str) -> Result<Header, &'static str> {
    match &*text.to_lowercase() {
        "yes" | "true" => Ok(Header::Yes),
        "no" | "false" => Ok(Header::No),
        line => (line.parse().ok().filter(|&line| line > 0).map(Header::Line))
            .ok_or("expected yes, no, or a line counted from 1"),
    }
}

fn offset(text: &str) -> Result<Offset, &'static str> {
    time::offset(text).ok_or("expected an offset such as +01:00, -0500 or Z")
}

fn encoding(name: &str) -> Result<&'static Encoding, &'static str> {
    Encoding::for_label(name.as_bytes()).ok_or("expected a name such as windows-1252 or utf-16le")
}

impl Reading {
    /// Whether a cell is empty or one of the user's markers.
    pub(super) fn marks_missing(&self, cell: &str) -> bool {
        cell.is_empty()
            || self.missing.iter().any(|marker| marker.trim().eq_ignore_ascii_case(cell))
    }

    /// Whether a cell among numbers or times has none.
    pub(super) fn lacks_a_value(&self, cell: &str) -> bool {
        // A spreadsheet fills a narrow cell with `#`, and a person puts one before a bad reading.
        let is_hidden = matches!(cell.as_bytes(), [b'#', b'#' | b'-' | b'0'..=b'9', ..]);
        let is_usual = || USUAL_MARKERS.iter().any(|na| na.eq_ignore_ascii_case(cell));
        self.marks_missing(cell) || is_usual() || is_hidden && !cell.contains("# ")
    }
}

impl Separator {
    /// What messages call it.
    pub(super) fn noun(self) -> String {
        if self == Self::Aligned { "gap".into() } else { name_of(&self) }
    }

    pub(super) fn is_blank(self) -> bool {
        self.byte() == b' '
    }

    pub(super) fn byte(self) -> u8 {
        b";\t|,  "[self as usize]
    }
}
