//! How each column writes its decimals and dates, which may not show until far down the file.
//!
//! Where a cell could be read in two ways, a second reader goes ahead as a `scout`.

use anyhow::{Result, bail, ensure};

use super::layout::Layout;
use super::number::{self, Decimal};
use super::reading::Separator;
use super::records::Records;
use super::shape::{Content, Field};
use super::time::{self, DateOrder, Moment};
use crate::output::{name_of, quoted};

/// How far a comma-separated file is searched for a sign that its points are not decimal.
const NEARBY_LINES: u64 = 400;
const MARKS: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
const ORDERS: [DateOrder; 2] = [DateOrder::Dmy, DateOrder::Mdy];

impl Field {
    /// Takes up what a cell shows, unless that is settled.
    fn learn(&mut self, cell: &str, content: Content) {
        self.is_filled |= !cell.is_empty();
        if self.decimal.is_none() && matches!(content, Content::Numbers | Content::Nothing) {
            self.decimal = the_only(MARKS, |mark| number::parse(cell, mark).is_some());
        }
        if self.order.is_none() && matches!(content, Content::Dates | Content::Nothing) {
            self.order = the_only(ORDERS, |order| time::date(cell, order).is_some());
        }
    }
}

/// The one of two ways that suits, unless both or neither do.
fn the_only<W: Copy>(ways: [W; 2], suits: impl Fn(W) -> bool) -> Option<W> {
    let [first, second] = ways.map(suits);
    (first != second).then(|| ways[usize::from(second)])
}

impl Layout {
    /// The number in the cell `at` some place; `None` if it is no number at all.
    #[inline]
    pub fn number(&mut self, cell: &str, at: usize, scout: &mut Records) -> Result<Option<f64>> {
        let settled = self.shape.fields[at].decimal;
        match number::parse(cell, settled.unwrap_or(Decimal::Point)) {
            Some(number) if settled.is_some() || !cell.contains(['.', ',']) => Ok(Some(number)),
            _ if !number::is_number(cell) => Ok(None),
            _ if let Some(mark) = settled.as_ref().map(name_of) => bail!(
                "{} does not suit the column's decimal {mark}; correct it, or pass `--decimal`",
                quoted(cell)
            ),
            _ => self.settle_decimal(cell, at, scout).and_then(|()| self.number(cell, at, scout)),
        }
    }

    /// Finds the decimal mark for a cell like 1.234, from its own column or else from the others.
    fn settle_decimal(&mut self, cell: &str, at: usize, scout: &mut Records) -> Result<()> {
        self.shape.fields[at].learn(cell, Content::Numbers);
        let is_usual = cell.contains('.') && self.separator == Separator::Comma;
        let last_line = if is_usual { self.first_line + NEARBY_LINES } else { u64::MAX };
        self.look_ahead(at, scout, |own, line| own.decimal.is_some() || line >= last_line)?;
        let fields = &mut self.shape.fields;
        let is_used = |mark| fields.iter().any(|field| field.decimal == Some(mark));
        fields[at].decimal = match (fields[at].decimal, MARKS.map(is_used)) {
            (Some(own), _) => Some(own),
            (None, [true, false]) => Some(Decimal::Point),
            (None, [false, true]) if !is_usual => Some(Decimal::Comma),
            (None, [false, false])
                if cell.contains('.') && self.separator != Separator::Semicolon =>
            {
                Some(Decimal::Point)
            }
            _ => bail!(
                "the mark in {} could be for decimals or for thousands; pass `--decimal point` or \
                 `--decimal comma`",
                quoted(cell)
            ),
        };
        Ok(())
    }

    /// The date in the cell `at` some place; `None` if it is no date at all.
    pub fn date(&mut self, cell: &str, at: usize, scout: &mut Records) -> Result<Option<Moment>> {
        let settled = self.shape.fields[at].order;
        if let Some(date) = settled.and_then(|order| time::date(cell, order)) {
            return Ok(Some(date));
        }
        let [day_first, month_first] = ORDERS.map(|order| time::date(cell, order));
        if day_first == month_first {
            return Ok(day_first);
        }
        let shown = quoted(cell);
        if let Some(own) = settled.as_ref().map(name_of) {
            bail!(
                "{shown} is no date in the column's order, {own}; correct it, or pass `--date-order`"
            );
        }
        self.shape.fields[at].learn(cell, Content::Dates);
        ensure!(
            self.look_ahead(at, scout, |own, _| own.order.is_some())?,
            "{shown} could have its day or its month first, and no other row settles it; pass \
             `--date-order dmy` or `--date-order mdy`"
        );
        self.date(cell, at, scout)
    }

    /// Learns from further rows until one field, or the line reached, is enough. Says whether it is.
    pub fn look_ahead(
        &mut self,
        at: usize,
        scout: &mut Records,
        is_enough: impl Fn(&Field, u64) -> bool,
    ) -> Result<bool> {
        let fields = &mut self.shape.fields;
        while !is_enough(&fields[at], scout.line) && scout.advance()? {
            let is_row = !scout.is_comment() || scout.width() == fields.len();
            for (field, cell) in fields.iter_mut().zip(scout.cells()).filter(|_| is_row) {
                field.learn(field.affix.strip(&cell).unwrap_or(&cell), field.content);
            }
        }
        Ok(is_enough(&fields[at], scout.line))
    }
}
