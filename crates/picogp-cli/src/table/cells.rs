//! Turning the current row's cells into numbers.

use anyhow::{Context, Result, bail, ensure};

use super::labels::Labels;
use super::reading::{DateOrder, Decimal};
use super::shape::{Content, Field};
use super::time::{self, Moment, Origin, TimeScale};
use super::{Table, number};
use crate::output::{note, quoted};

/// What a column is read as.
#[derive(Clone)]
pub enum Kind {
    Number,
    Time(TimeScale),
    /// Its numbers count classes.
    Label(Labels),
}

impl Kind {
    /// The kind of an input with this unit.
    pub fn of_unit(unit: &str) -> Self {
        TimeScale::from_text(unit).map_or(Self::Number, Self::Time)
    }

    /// A value from the command line: a plain number, or for a time ISO 8601.
    pub fn parse(&self, text: &str) -> Option<f64> {
        let Some(scale) = self.time_scale() else { return number::parse(text, Decimal::Point) };
        let moment = match scale.origin {
            Origin::Midnight => time::clock(text)?,
            _ => time::date(text, DateOrder::Ymd).filter(|date| !date.has_short_year)?,
        };
        let offset = moment
            .offset
            .filter(|_| scale.origin == Origin::Utc)
            .map_or(0, |offset| offset.seconds());
        Some((moment.seconds - f64::from(offset)) / scale.seconds())
    }

    pub fn time_scale(&self) -> Option<TimeScale> {
        if let Self::Time(scale) = self { Some(*scale) } else { None }
    }
}

impl Table {
    /// Adds the numbers in these columns, with NaN for a missing one.
    pub(super) fn read_cells(&mut self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        let line = self.records.line;
        if self.records.width() != self.names.len()
            || self.layout.shape.fields.len() != self.names.len()
        {
            self.refuse_extra_cells().with_context(|| format!("{}, line {line}", self.title))?;
        }
        for &column in columns {
            let value = self.value(column).with_context(|| {
                format!(
                    "{}, line {line}, column {}",
                    self.title,
                    quoted(&self.columns[column].name)
                )
            })?;
            numbers.push(value.unwrap_or(f64::NAN));
            self.columns[column].missing += usize::from(value.is_none());
        }
        Ok(())
    }

    fn refuse_extra_cells(&self) -> Result<()> {
        let (mut own, found) = (self.columns.iter().peekable(), self.records.width());
        let mut extra = (0..found).filter(|&cell| own.next_if(|own| own.cell == cell).is_none());
        let Some(cell) = extra.find(|&cell| !self.reading.lacks_a_value(&self.records.cell(cell)))
        else {
            return Ok(());
        };
        let (mark, text) = (self.layout.separator.noun(), quoted(&self.records.cell(cell)));
        bail!(
            "found {found} cells, split at each {mark}, and {text} is in no column; correct the row, name the column, or pass `--separator` or `--header`"
        )
    }

    /// The number in a column, or `None` if it is missing.
    #[inline]
    fn value(&mut self, column: usize) -> Result<Option<f64>> {
        let index = self.columns[column].cell;
        let cell = self.records.cell(index);
        let kind = &mut self.columns[column].kind;
        let Field { content, ref affix, .. } = self.layout.shape.fields[index];
        let is_text = matches!(content, Content::Text | Content::Nothing);
        if let (Some(Kind::Label(labels)), true) = (&mut *kind, is_text || !affix.is_empty()) {
            let class = (!self.reading.marks_missing(&cell)).then(|| labels.class(&cell, None));
            return Ok(class.transpose()?.map(|class| class as f64));
        }
        let bare = affix.strip(&cell);
        if self.reading.lacks_a_value(bare.unwrap_or(&cell)) {
            return Ok(None);
        }
        let Some(bare) = bare else {
            bail!(not_a(&cell, "number with its column's unit or label"))
        };
        if kind.is_none() && (content == Content::Numbers || is_text && number::is_number(&cell)) {
            *kind = Some(Kind::Number);
        }
        let Some(kind @ (Kind::Number | Kind::Label(_))) = kind else {
            return self.time(column);
        };
        match (self.habits.number(bare, index)?, kind) {
            (Some(number), _) if self.markers.contains(&number) => Ok(None),
            (number, Kind::Label(labels)) => Ok(Some(labels.class(&cell, number)? as f64)),
            (Some(number), _) => Ok(Some(number)),
            (None, _) => bail!(not_a(&cell, "finite number such as -1.5 or 2e-3")),
        }
    }

    fn time(&mut self, column: usize) -> Result<Option<f64>> {
        let Some((moment, has_date)) = self.moment(column)? else { return Ok(None) };
        let (own, local) = (&mut self.columns[column], self.reading.utc_offset);
        let scale = own.kind.as_ref().and_then(Kind::time_scale).unwrap_or_else(|| {
            let origin = match moment.offset.or(local) {
                _ if !has_date => Origin::Midnight,
                Some(_) => Origin::Utc,
                None => Origin::Local,
            };
            let scale = TimeScale { unit: self.reading.time_unit, origin };
            note(format_args!(
                "note: {} is counted in {scale}, and so are the kernel's lengths and periods; \
                 `--time-unit` changes that",
                quoted(&own.name)
            ));
            own.kind = Some(Kind::Time(scale));
            scale
        });
        let shift = match (scale.origin, moment.offset, local) {
            (Origin::Utc, Some(offset), _) | (Origin::Utc, None, Some(offset)) => -offset.seconds(),
            (Origin::Local, Some(offset), Some(local)) => local.seconds() - offset.seconds(),
            (Origin::Midnight, Some(offset), _) => {
                let in_utc = moment.seconds - f64::from(offset.seconds());
                return Ok(Some(in_utc.rem_euclid(86_400.0) / scale.seconds()));
            }
            (Origin::Local | Origin::Midnight, None, _) => 0,
            (Origin::Utc | Origin::Local, ..) => bail!(
                "times with and without an offset from UTC cannot be compared; give the offset of \
                 those without, as in `--utc-offset +01:00` or `--utc-offset Z`"
            ),
        };
        Ok(Some((moment.seconds + f64::from(shift)) / scale.seconds()))
    }

    /// What a column says of the time and whether that has a date, unless it is missing.
    fn moment(&mut self, column: usize) -> Result<Option<(Moment, bool)>> {
        let own = &self.columns[column];
        let (cell, scale) =
            (self.records.cell(own.cell), own.kind.as_ref().and_then(Kind::time_scale));
        let clock = |cell: &str| match time::clock(cell) {
            None => bail!(not_a(cell, "time of day such as 18:30:00")),
            Some(clock) => Ok(clock),
        };
        let content = self.layout.shape.fields[own.cell].content;
        if scale.map_or(content == Content::Clocks, |scale| scale.origin == Origin::Midnight) {
            return Ok(Some((clock(&cell)?, false)));
        }
        let Some(mut date) = self.habits.date(&cell, own.cell)? else {
            bail!(not_a(
                &cell,
                match scale.is_some() || content == Content::Dates {
                    _ if cell.ends_with(']') => "time that occurs just once in a known zone",
                    true => "date such as 2024-01-31 18:30",
                    false => "finite number or a date",
                }
            ))
        };
        ensure!(
            !date.has_short_year || self.reading.date_order.is_some(),
            "{} does not show which part is the year; pass `--date-order dmy`, `mdy` or `ymd`",
            quoted(&cell)
        );
        if let Some(time_of_day) = own.clock.map(|index| self.records.cell(index)) {
            if self.reading.lacks_a_value(&time_of_day) {
                return Ok(None);
            }
            ensure!(!date.has_clock, "{} has a time already; use that column alone", quoted(&cell));
            date = date.and(clock(&time_of_day)?);
        }
        Ok(Some((date, true)))
    }
}

fn not_a(cell: &str, what: &str) -> String {
    format!("{} is not a {what}; correct it, or if it marks a gap pass `--missing`", quoted(cell))
}
