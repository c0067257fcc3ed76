//! How each column writes its decimals and dates, which may not show until far down the file.

use anyhow::{Result, bail};

use super::layout::Layout;
use super::reading::{DateOrder, Decimal, Reading, Separator};
use super::records::Records;
use super::sample::Content;
use super::source::Source;
use super::time::Moment;
use super::{number, time};
use crate::output::{name_of, quoted};

/// How far a comma-separated file is searched for a sign that its points are not decimal.
const NEARBY_LINES: u64 = 400;

#[derive(Clone, Copy, Default)]
struct Habit {
    decimal: Option<Decimal>,
    order: Option<DateOrder>,
    is_filled: bool,
}

impl Habit {
    /// Takes up what a cell shows, unless that is settled.
    fn learn(&mut self, cell: &str, content: Content) {
        self.is_filled |= !cell.is_empty();
        if self.decimal.is_none() && matches!(content, Content::Numbers | Content::Nothing) {
            self.decimal =
                the_only([Decimal::Point, Decimal::Comma], |mark| number::parse(cell, mark));
        }
        if self.order.is_none() && matches!(content, Content::Dates | Content::Nothing) {
            self.order =
                the_only([DateOrder::Dmy, DateOrder::Mdy], |order| time::date(cell, order));
        }
    }
}

/// The one of two ways in which a cell can be read.
fn the_only<W: Copy, V>(ways: [W; 2], read: impl Fn(W) -> Option<V>) -> Option<W> {
    match ways.map(|way| read(way).is_some()) {
        [true, false] => Some(ways[0]),
        [false, true] => Some(ways[1]),
        _ => None,
    }
}

pub struct Habits {
    /// For each cell of a row.
    known: Vec<Habit>,
    source: Source,
    /// A second reader, which goes ahead when a cell could be read in two ways.
    scout: Option<Records>,
}

impl Habits {
    pub fn new(source: Source, layout: &Layout, reading: &Reading) -> Self {
        let given = Habit { decimal: reading.decimal, order: reading.date_order, is_filled: false };
        Self { known: vec![given; layout.contents.len()], source, scout: None }
    }

    /// The number in a cell; `None` if it is no number at all.
    #[inline]
    pub fn number(&mut self, cell: &str, index: usize, layout: &Layout) -> Result<Option<f64>> {
        let settled = self.known[index].decimal;
        match number::parse(cell, settled.unwrap_or(Decimal::Point)) {
            Some(number) if settled.is_some() || !cell.contains(['.', ',']) => Ok(Some(number)),
            _ => self.doubtful_number(cell, index, layout),
        }
    }

    fn doubtful_number(
        &mut self,
        cell: &str,
        index: usize,
        layout: &Layout,
    ) -> Result<Option<f64>> {
        if !number::is_number(cell) {
            return Ok(None);
        }
        self.known[index].learn(cell, Content::Numbers);
        let mark =
            self.known[index].decimal.map_or_else(|| self.decimal_for(cell, index, layout), Ok)?;
        self.known[index].decimal = Some(mark);
        let Some(number) = number::parse(cell, mark) else {
            bail!(
                "{} does not suit the column's decimal {}; correct it, or pass `--decimal`",
                quoted(cell),
                name_of(&mark)
            )
        };
        Ok(Some(number))
    }

    /// The decimal mark for a cell like 1.234, from its own column or else from the others.
    fn decimal_for(&mut self, cell: &str, index: usize, layout: &Layout) -> Result<Decimal> {
        let has_point = cell.contains('.');
        let is_usual = has_point && layout.separator == Separator::Comma;
        let last_line = if is_usual { layout.first_line + NEARBY_LINES } else { u64::MAX };
        self.look_ahead(layout, last_line, |known| known[index].decimal.is_some())?;
        let is_used = |mark| self.known.iter().any(|habit| habit.decimal == Some(mark));
        match (self.known[index].decimal, is_used(Decimal::Point), is_used(Decimal::Comma)) {
            (Some(own), ..) => Ok(own),
            (None, true, false) => Ok(Decimal::Point),
            (None, false, true) if !is_usual => Ok(Decimal::Comma),
            (None, false, false) if has_point && layout.separator != Separator::Semicolon => {
                Ok(Decimal::Point)
            }
            _ => bail!(
                "the mark in {} could be for decimals or for thousands; pass `--decimal point` or \
                 `--decimal comma`",
                quoted(cell)
            ),
        }
    }

    /// The date in a cell; `None` if it is no date at all.
    pub fn date(&mut self, cell: &str, index: usize, layout: &Layout) -> Result<Option<Moment>> {
        let settled = self.known[index].order;
        if let Some(date) = settled.and_then(|order| time::date(cell, order)) {
            return Ok(Some(date));
        }
        let [day_first, month_first] =
            [DateOrder::Dmy, DateOrder::Mdy].map(|order| time::date(cell, order));
        if day_first == month_first {
            return Ok(day_first);
        }
        self.known[index].learn(cell, Content::Dates);
        self.look_ahead(layout, u64::MAX, |known| known[index].order.is_some())?;
        let Some(order) = self.known[index].order else {
            bail!(
                "{} could have its day or its month first, and no other row settles it; pass \
                 `--date-order dmy` or `--date-order mdy`",
                quoted(cell)
            )
        };
        match time::date(cell, order) {
            None => bail!(
                "{} is no date in the column's order, {}; correct it, or pass `--date-order`",
                quoted(cell),
                name_of(&order)
            ),
            date => Ok(date),
        }
    }

    /// Whether a cell is empty in every row, as far as can be seen ahead.
    pub fn is_empty(&mut self, index: usize, layout: &Layout) -> Result<bool> {
        self.look_ahead(layout, u64::MAX, |known| known[index].is_filled)?;
        Ok(!self.known[index].is_filled)
    }

    fn look_ahead(
        &mut self,
        layout: &Layout,
        last_line: u64,
        is_done: impl Fn(&[Habit]) -> bool,
    ) -> Result<()> {
        if is_done(&self.known) {
            return Ok(());
        }
        let scout = match &mut self.scout {
            Some(scout) => scout,
            none => none.insert(Records::new(self.source.again()?, layout.separator)),
        };
        while !is_done(&self.known) && scout.line < last_line && scout.advance()? {
            if scout.line >= layout.first_line && !layout.is_comment(scout) {
                for ((habit, cell), &content) in
                    self.known.iter_mut().zip(scout.cells()).zip(&layout.contents)
                {
                    habit.learn(&cell, content);
                }
            }
        }
        Ok(())
    }
}
