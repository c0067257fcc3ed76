//! Text split into rows of cells.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader};

use csv::ByteRecord;

use super::reading::{Reading, Separator};
use super::shape::{Content, Line, is_word};
use super::source::{END, Text};
use super::{number, time};

/// A reader, positioned at a row.
pub struct Records {
    reader: csv::Reader<BufReader<Text>>,
    separator: Separator,
    /// The lines before those that the reader counts.
    above: u64,
    row: ByteRecord,
    /// The row split at every space, before its pieces are put together.
    pieces: ByteRecord,
    /// The line that the row starts on.
    pub line: u64,
    /// The empty lines just before it.
    pub empty_lines: u64,
    /// Whether the text stops before this row's line has ended.
    pub is_cut: bool,
}

impl Records {
    /// Starts at a line, counted from 1. A quote in the lines above it means nothing.
    pub fn new(text: Text, separator: Separator, first_line: u64) -> io::Result<Self> {
        let (mut text, above) = (BufReader::new(text), first_line - 1);
        (0..above).zip((&mut text).split(b'\n')).try_for_each(|(_, line)| line.map(drop))?;
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).buffer_capacity(1 << 16);
        let reader = builder.delimiter(separator.byte()).from_reader(text);
        let (row, pieces) = Default::default();
        Ok(Self { reader, separator, above, row, pieces, line: 0, empty_lines: 0, is_cut: false })
    }

    fn next_line(&self) -> u64 {
        self.above + self.reader.position().line()
    }

    /// Moves to the next line that is not just white space, if there is one.
    pub fn advance(&mut self) -> csv::Result<bool> {
        let next_line = self.next_line();
        loop {
            if !self.reader.read_byte_record(&mut self.row)? {
                return Ok(false);
            }
            self.is_cut = self.row.as_slice().last() == Some(&END);
            if self.is_cut {
                self.row = self.row.iter().map(|cell| cell.trim_suffix(&[END])).collect();
            }
            self.drop_clock();
            let is_blank = self.row.as_slice().trim_ascii().is_empty();
            let is_spaces = is_blank && (self.row.len() == 1 || self.separator.is_blank());
            let is_quoted_nothing = self.row.len() == 1 && self.row[0].is_empty() && !self.is_cut;
            if !is_spaces || is_quoted_nothing {
                break;
            }
        }
        let breaks = self.row.as_slice().iter().filter(|&&byte| byte == b'\n').count();
        // A quote that is never closed takes in the last line's end too.
        self.line = (self.next_line() - 1).saturating_sub(breaks as u64).max(next_line);
        self.empty_lines = self.line - next_line;
        if self.separator.is_blank() && (self.row.len() > 1 || self.row[0].contains(&b'\t')) {
            self.join_pieces();
        }
        Ok(true)
    }

    /// Sets aside the time that a terminal puts before a line, as `12:00:01 -> ` or `[12:00:01] `.
    fn drop_clock(&mut self) {
        let (bytes, mark) = (self.row.as_slice(), self.separator.byte());
        if bytes.starts_with(b"[") || bytes.contains(&b'>') {
            let line = self.row.iter().collect::<Vec<_>>().join(&mark);
            let end = line.iter().position(|byte| b"]>".contains(byte)).unwrap_or(0);
            let stamp = String::from_utf8_lossy(&line[..end]);
            let clock = stamp.trim_end_matches([' ', '-']).rsplit([' ', '[', 'T']).next();
            let rest = line[end + 1..].strip_prefix(b" ");
            if let Some(rest) = rest.filter(|_| clock.and_then(time::clock).is_some()) {
                self.row = rest.split(|&byte| byte == mark).collect();
            }
        }
    }

    fn join_pieces(&mut self) {
        std::mem::swap(&mut self.row, &mut self.pieces);
        self.row.clear();
        let (mut cell, mut after_gap) = (Vec::new(), true);
        let pieces =
            self.pieces.iter().flat_map(|run| run.split(|&byte| byte == b'\t').enumerate());
        for (tabs, piece) in pieces {
            if !piece.is_empty() {
                let is_offset = cell.contains(&b':') && matches!(piece, [b'+' | b'-', _, _, _, _]);
                let is_number = || !is_offset && number::is_number(&String::from_utf8_lossy(piece));
                let ends_in_digit = cell.last().is_some_and(u8::is_ascii_digit);
                let is_near = self.separator == Separator::Aligned && !after_gap && tabs == 0;
                if is_near && !(ends_in_digit && (piece.ends_with(b":") || is_number())) {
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

    /// A cell as it is written; empty past the end of the row.
    pub fn bytes(&self, index: usize) -> &[u8] {
        self.row.get(index).unwrap_or_default().trim_ascii()
    }

    /// A cell without what surrounds it.
    pub fn cell(&self, index: usize) -> Cow<'_, str> {
        match std::str::from_utf8(self.bytes(index)) {
            Ok(text) => unwrapped(text).into(),
            Err(_) => unwrapped(&String::from_utf8_lossy(self.bytes(index))).to_owned().into(),
        }
    }

    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.width()).map(|index| self.cell(index))
    }

    pub fn to_line(&self, reading: &Reading) -> Line {
        let texts: Vec<String> = self.cells().map(String::from).collect();
        let contents = texts.iter().map(|cell| Content::of(cell, reading)).collect();
        Line { number: self.line, next: self.next_line(), texts, contents }
    }

    /// The letters of the row's first word, which numbered samples have in common.
    pub fn name(&self) -> String {
        let word = self.cells().find(|cell| is_word(cell)).unwrap_or_default();
        word.matches(char::is_alphabetic).collect()
    }

    pub fn is_blank(&self) -> bool {
        self.row.as_slice().iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
    }

    /// Whether NULs stand in for the rest of the line, as they do after a loss of power.
    pub fn is_damaged(&self) -> bool {
        let bytes = self.row.as_slice();
        let written = || bytes.iter().skip_while(|&&byte| byte == 0);
        bytes.contains(&0) && (self.is_blank() || written().filter(|&&byte| byte == 0).count() > 1)
    }

    /// Whether it starts with a `#` that is not a cell of its own or a spreadsheet's error.
    pub fn is_comment(&self) -> bool {
        match self.bytes(0) {
            [b'#'] => self.width() == 1 || self.separator.is_blank(),
            [b'#', b'A'..=b'Z', .., b'!' | b'?'] => self.bytes(0).contains(&b' '),
            first => first.starts_with(b"#") && first != b"#N/A",
        }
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
