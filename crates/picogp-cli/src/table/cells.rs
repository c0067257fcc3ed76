//! Turning the current row's cells into numbers.

use anyhow::{Context, Result, bail, ensure};
use jiff::tz::Offset;

use super::Table;
use super::labels::{Labels, Role};
use super::number::{self, Decimal};
use super::shape::{Content, Field};
use super::time::{self, DateOrder, Origin, TimeScale};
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
        match picogp::file::labels_in(unit) {
            Some(labels) => {
                Self::Label(Labels::of_model(labels.map(String::from).collect(), Role::Input))
            }
            None => TimeScale::from_text(unit).map_or(Self::Number, Self::Time),
        }
    }

    /// A value from the command line: a plain number, a label, or for a time ISO 8601.
    pub fn parse(&self, text: &str) -> Option<f64> {
        if let Self::Label(labels) = self {
            return labels.names().iter().position(|name| name == text).map(|code| code as f64);
        }
        let Some(scale) = self.time_scale() else { return number::parse(text, Decimal::Point) };
        let moment = match scale.origin {
            Origin::Midnight => time::clock(text)?,
            _ => time::date(text, DateOrder::Ymd).filter(|date| !date.has_short_year)?,
        };
        scale.measure(moment, moment.offset.or(Some(Offset::UTC)))
    }

    /// A value as a table would hold it, unless that is a plain number.
    pub fn text(&self, value: f64) -> Option<String> {
        match self {
            Self::Number => None,
            Self::Time(scale) => Some(scale.format(value)),
            Self::Label(labels) => labels.names().get(value as usize).cloned(),
        }
    }

    pub fn time_scale(&self) -> Option<TimeScale> {
        if let Self::Time(scale) = self { Some(*scale) } else { None }
    }
}

impl Table {
    /// Adds the numbers in these columns, with NaN for a missing one.
    pub(super) fn read_cells(&mut self, columns: &[usize], numbers: &mut Vec<f64>) -> Result<()> {
        let (line, named) = (self.records.line, self.names.len());
        if self.records.width() != named || self.layout.shape.fields.len() != named {
            self.refuse_extra_cells().with_context(|| format!("{}, line {line}", self.title))?;
        }
        for &column in columns {
            let value = self.value(column).with_context(|| {
                let name = quoted(&self.columns[column].name);
                format!("{}, line {line}, column {name}", self.title)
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
        let bare = bare.with_context(|| not_a(&cell, "number with its column's unit or label"))?;
        if kind.is_none() && (content == Content::Numbers || is_text && number::is_number(&cell)) {
            *kind = Some(Kind::Number);
        }
        let Some(kind @ (Kind::Number | Kind::Label(_))) = kind else {
            return self.time(column);
        };
        match (self.layout.number(bare, index, &mut self.scout)?, kind) {
            (Some(number), _) if self.markers.contains(&number) => Ok(None),
            (number, Kind::Label(labels)) => Ok(Some(labels.class(&cell, number)? as f64)),
            (Some(number), _) => Ok(Some(number)),
            (None, _) => bail!(not_a(&cell, "finite number such as -1.5 or 2e-3")),
        }
    }

    /// The count of the date or the time of day in a column, or `None` if a part is missing.
    fn time(&mut self, column: usize) -> Result<Option<f64>> {
        let (own, local) = (&mut self.columns[column], self.reading.utc_offset);
        let (cell, content) =
            (self.records.cell(own.cell), self.layout.shape.fields[own.cell].content);
        let scale = own.kind.as_ref().and_then(Kind::time_scale);
        let is_clock = scale.map_or(content == Content::Clocks, |it| it.origin == Origin::Midnight);
        let clock =
            |it: &str| time::clock(it).with_context(|| not_a(it, "time of day such as 18:30:00"));
        let mut moment = match scale.is_some() || content == Content::Dates {
            _ if is_clock => clock(&cell)?,
            _ if let Some(date) = self.layout.date(&cell, own.cell, &mut self.scout)? => date,
            _ if cell.ends_with(']') => {
                bail!(not_a(&cell, "time that occurs just once in a known zone"))
            }
            true => bail!(not_a(&cell, "date such as 2024-01-31 18:30")),
            false => bail!(not_a(&cell, "finite number or a date")),
        };
        ensure!(
            !moment.has_short_year || self.reading.date_order.is_some(),
            "{} does not show which part is the year; pass `--date-order dmy`, `mdy` or `ymd`",
            quoted(&cell)
        );
        if let Some(time_of_day) = own.clock.map(|index| self.records.cell(index)) {
            if self.reading.lacks_a_value(&time_of_day) {
                return Ok(None);
            }
            ensure!(
                !moment.has_clock,
                "{} has a time already; use that column alone",
                quoted(&cell)
            );
            moment = moment.and(clock(&time_of_day)?);
        }
        let scale = scale.unwrap_or_else(|| {
            let dated = moment.offset.or(local).map_or(Origin::Local, |_| Origin::Utc);
            let origin = if is_clock { Origin::Midnight } else { dated };
            let scale = TimeScale { unit: self.reading.time_unit, origin };
            note(format_args!(
                "note: {} is counted in {scale}, and so are the kernel's lengths and periods; \
                 `--time-unit` changes that",
                quoted(&own.name)
            ));
            own.kind = Some(Kind::Time(scale));
            scale
        });
        scale.measure(moment, local).map(Some).context(
            "times with and without an offset from UTC cannot be compared; give the offset of those \
             without, as in `--utc-offset +01:00` or `--utc-offset Z`",
        )
    }
}

fn not_a(cell: &str, what: &str) -> String {
    format!("{} is not a {what}; correct it, or if it marks a gap pass `--missing`", quoted(cell))
}
