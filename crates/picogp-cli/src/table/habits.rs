//! How each column writes its decimals and dates, which may not show until far down the file.

use std::rc::Rc;

use anyhow::{Result, bail, ensure};

use super::layout::Layout;
use super::reading::{DateOrder, Decimal, Reading, Separator};
use super::records::Records;
use super::shape::Content;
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
    let [first, second] = ways.map(|way| read(way).is_some());
    (first != second).then(|| ways[usize::from(second)])
}

pub struct Habits {
    /// For each cell of a row.
    known: Vec<Habit>,
    source: Source,
    layout: Rc<Layout>,
    /// A second reader, which goes ahead when a cell could be read in two ways.
    scout: Option<Records>,
}

impl Habits {
    pub fn new(source: Source, layout: Rc<Layout>, reading: &Reading) -> Self {
        let given = Habit { decimal: reading.decimal, order: reading.date_order, is_filled: false };
        Self { known: vec![given; layout.shape.fields.len()], source, layout, scout: None }
    }

    /// The number in a cell; `None` if it is no number at all.
    #[inline]
    pub fn number(&mut self, cell: &str, index: usize) -> Result<Option<f64>> {
        let settled = self.known[index].decimal;
        match number::parse(cell, settled.unwrap_or(Decimal::Point)) {
            Some(number) if settled.is_some() || !cell.contains(['.', ',']) => Ok(Some(number)),
            _ if !number::is_number(cell) => Ok(None),
            _ if let Some(mark) = settled => {
                let (cell, mark) = (quoted(cell), name_of(&mark));
                bail!(
                    "{cell} does not suit the column's decimal {mark}; correct it, or pass `--decimal`"
                )
            }
            _ => {
                self.known[index].decimal = Some(self.decimal_for(cell, index)?);
                self.number(cell, index)
            }
        }
    }

    /// The decimal mark for a cell like 1.234, from its own column or else from the others.
    fn decimal_for(&mut self, cell: &str, index: usize) -> Result<Decimal> {
        self.known[index].learn(cell, Content::Numbers);
        let (has_point, separator) = (cell.contains('.'), self.layout.separator);
        let is_usual = has_point && separator == Separator::Comma;
        let last_line = if is_usual { self.layout.first_line + NEARBY_LINES } else { u64::MAX };
        self.look_ahead(last_line, |known| known[index].decimal.is_some())?;
        let is_used = |mark| self.known.iter().any(|habit| habit.decimal == Some(mark));
        match (self.known[index].decimal, is_used(Decimal::Point), is_used(Decimal::Comma)) {
            (Some(own), ..) => Ok(own),
            (None, true, false) => Ok(Decimal::Point),
            (None, false, true) if !is_usual => Ok(Decimal::Comma),
            (None, false, false) if has_point && separator != Separator::Semicolon => {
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
    pub fn date(&mut self, cell: &str, index: usize) -> Result<Option<Moment>> {
        let settled = self.known[index].order;
        if let Some(date) = settled.and_then(|order| time::date(cell, order)) {
            return Ok(Some(date));
        }
        let [day_first, month_first] =
            [DateOrder::Dmy, DateOrder::Mdy].map(|order| time::date(cell, order));
        if day_first == month_first {
            return Ok(day_first);
        }
        let shown = quoted(cell);
        if let Some(order) = settled.as_ref().map(name_of) {
            bail!(
                "{shown} is no date in the column's order, {order}; correct it, or pass `--date-order`"
            );
        }
        self.known[index].learn(cell, Content::Dates);
        self.look_ahead(u64::MAX, |known| known[index].order.is_some())?;
        ensure!(
            self.known[index].order.is_some(),
            "{shown} could have its day or its month first, and no other row settles it; pass \
             `--date-order dmy` or `--date-order mdy`"
        );
        self.date(cell, index)
    }

    /// Whether a cell is empty in every row, as far as can be seen ahead.
    pub fn is_empty(&mut self, index: usize) -> Result<bool> {
        self.look_ahead(u64::MAX, |known| known[index].is_filled)?;
        Ok(!self.known[index].is_filled)
    }

    fn look_ahead(&mut self, last_line: u64, is_done: impl Fn(&[Habit]) -> bool) -> Result<()> {
        if is_done(&self.known) {
            return Ok(());
        }
        let scout = match &mut self.scout {
            Some(scout) => scout,
            none => none.insert(Records::new(self.source.again()?, self.layout.separator)),
        };
        while !is_done(&self.known) && scout.line < last_line && scout.advance()? {
            let (fields, is_row) =
                (&self.layout.shape.fields, scout.line >= self.layout.first_line);
            let is_comment = scout.is_comment() && scout.width() != fields.len();
            let cells = self.known.iter_mut().zip(scout.cells()).zip(fields);
            for ((habit, cell), field) in cells.filter(|_| is_row && !is_comment) {
                habit.learn(field.affix.strip(&cell).unwrap_or(&cell), field.content);
            }
        }
        Ok(())
    }
}
