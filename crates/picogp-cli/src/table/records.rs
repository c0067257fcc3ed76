//! Text split into rows of cells.

use std::borrow::Cow;

use csv::ByteRecord;

use super::number;
use super::reading::Separator;
use super::source::Text;

/// What a spreadsheet shows for a failed formula, which is no comment.
const SPREADSHEET_ERRORS: [&str; 7] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];

/// A reader, positioned at a row.
pub struct Records {
    reader: csv::Reader<Text>,
    separator: Separator,
    row: ByteRecord,
    /// The row split at every space, before its pieces are put together.
    pieces: ByteRecord,
    /// The line that the row starts on.
    pub line: u64,
    /// The empty lines just before it.
    pub empty_lines: u64,
}

impl Records {
    pub fn new(text: Text, separator: Separator) -> Self {
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).buffer_capacity(1 << 16);
        let reader = builder.delimiter(separator.byte()).from_reader(text);
        let (row, pieces) = Default::default();
        Self { reader, separator, row, pieces, line: 0, empty_lines: 0 }
    }

    /// Moves to the next line that is not just white space, if there is one.
    pub fn advance(&mut self) -> csv::Result<bool> {
        let next_line = self.reader.position().line();
        loop {
            if !self.reader.read_byte_record(&mut self.row)? {
                return Ok(false);
            }
            let is_spaces = self.is_blank() && (self.row.len() == 1 || self.splits_at_spaces());
            let is_quoted_nothing = self.row.len() == 1 && self.row[0].is_empty();
            if !is_spaces || is_quoted_nothing {
                break;
            }
        }
        let breaks = self.row.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        // A quote that is never closed takes in the last line's end too.
        self.line =
            (self.reader.position().line() - 1).saturating_sub(breaks as u64).max(next_line);
        self.empty_lines = self.line - next_line;
        if self.splits_at_spaces() && (self.row.len() > 1 || self.row[0].contains(&b'\t')) {
            self.join_pieces();
        }
        Ok(true)
    }

    fn splits_at_spaces(&self) -> bool {
        self.separator.byte() == b' '
    }

    fn join_pieces(&mut self) {
        std::mem::swap(&mut self.row, &mut self.pieces);
        self.row.clear();
        let (mut cell, mut after_gap) = (Vec::new(), true);
        let pieces =
            self.pieces.iter().flat_map(|run| run.split(|&byte| byte == b'\t').enumerate());
        for (tabs, piece) in pieces {
            if !piece.is_empty() {
                let is_next_number = || {
                    let is_offset = cell.contains(&b':')
                        && piece.len() == "+0100".len()
                        && b"+-".contains(&piece[0]);
                    !is_offset
                        && cell.last().is_some_and(u8::is_ascii_digit)
                        && number::is_number(&String::from_utf8_lossy(piece))
                };
                if self.separator == Separator::Aligned
                    && !after_gap
                    && tabs == 0
                    && !is_next_number()
                {
                    cell.push(b' ');
                } else if !cell.is_empty() {
                    self.row.push_field(&cell);
                    cell.clear();
                }
                cell.extend(piece);
            }
            after_gap = piece.is_empty();
        }
        self.row.push_field(&cell);
    }

    pub fn width(&self) -> usize {
        self.row.len()
    }

    /// A cell without what surrounds it; empty past the end of the row.
    pub fn cell(&self, index: usize) -> Cow<'_, str> {
        let bytes = self.row.get(index).unwrap_or_default();
        match std::str::from_utf8(bytes) {
            Ok(text) => unwrapped(text).into(),
            Err(_) => unwrapped(&String::from_utf8_lossy(bytes)).to_owned().into(),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.width()).map(|index| self.cell(index))
    }

    pub fn is_blank(&self) -> bool {
        self.row.as_slice().trim_ascii().is_empty()
    }

    /// Whether it starts with a `#` that is not a cell of its own or a spreadsheet's error.
    pub fn is_comment(&self) -> bool {
        self.row[0].trim_ascii_start().starts_with(b"#")
            && !SPREADSHEET_ERRORS.contains(&&*self.cell(0))
            && (self.cell(0) != "#" || self.width() == 1 || self.splits_at_spaces())
    }

    /// Whether a stray quote has run on over later rows of about this width.
    pub fn runs_on(&self, width: usize) -> bool {
        let separators = |line: &[u8]| line.iter().filter(|&&c| c == self.separator.byte()).count();
        let is_row = |line| separators(line) + 1 >= width.max(2);
        self.row.as_slice().contains(&b'\n')
            && self.row.iter().any(|cell| cell.split(|&c| c == b'\n').skip(1).any(is_row))
    }

    /// The bytes of text that have been read.
    pub fn position(&self) -> u64 {
        self.reader.position().byte()
    }
}

/// A cell without its padding, or the quotes that the reader leaves after a space.
fn unwrapped(cell: &str) -> &str {
    let is_padding = |c: char| c.is_whitespace() || c == '\0' || c == '\u{feff}';
    let cell = cell.trim_matches(is_padding);
    cell.strip_prefix('"').and_then(|cell| cell.strip_suffix('"')).map_or(cell, str::trim)
}
