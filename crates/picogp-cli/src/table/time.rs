//! Dates and times of day, and the units that they are counted in.

use std::fmt;

use clap::ValueEnum;
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime, Time};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::{Disambiguation, Offset};

const DAY: f64 = 86_400.0;
const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);

/// Dates that can be read in one way only.
const PLAIN_DATES: &str =
    "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%d %b %Y|%d %B %Y|%d-%b-%Y|%d-%b-%y|%b %d, %Y|%B %d, %Y|%b %d %Y";
/// The longest first, since each is tried on the start of the text.
const CLOCKS: [&str; 5] = ["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "%H.%M.%S"];

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
    Ymd,
}

/// What a cell says of the time.
#[derive(Clone, Copy, PartialEq)]
pub struct Moment {
    /// On the wall clock: since 1970, or with no date since midnight.
    pub seconds: f64,
    pub offset: Option<Offset>,
    pub has_clock: bool,
    pub has_short_year: bool,
}

impl Moment {
    fn at(date: Date, time: Option<Time>, offset: Option<Offset>) -> Self {
        let wall = date.to_datetime(time.unwrap_or(Time::MIN));
        let seconds = wall.duration_since(EPOCH).as_secs_f64();
        Self { seconds, offset, has_clock: time.is_some(), has_short_year: false }
    }

    /// This date, at a time of day.
    pub fn and(self, clock: Self) -> Self {
        Self { seconds: self.seconds + clock.seconds, has_short_year: self.has_short_year, ..clock }
    }
}

/// The date in a cell, with any time after it. `order` matters only if the cell leaves it open.
pub fn date(cell: &str, order: DateOrder) -> Option<Moment> {
    let first_digits = cell.bytes().take_while(u8::is_ascii_digit).count();
    let mark = cell[first_digits..].chars().next()?;
    // Most cells are plain numbers, which is far quicker to see than to try every format.
    if cell.bytes().filter(u8::is_ascii_digit).count() < 3 || cell.parse::<f64>().is_ok() {
        return None;
    }
    if (first_digits, mark) == (4, '-') {
        let month = || Pieces::parse(&format!("{cell}-01")).map(Pieces::into_owned);
        if let Ok(iso) = Pieces::parse(cell).or_else(|_| month()) {
            let mut offset = iso.to_numeric_offset();
            if offset.is_none() && iso.time_zone_annotation().is_some() {
                let parser = DateTimeParser::new().disambiguation(Disambiguation::Reject);
                offset = Some(parser.parse_zoned_datetime(cell).ok()?.offset());
            }
            return Some(Moment::at(iso.date(), iso.time(), offset));
        }
    }
    let is_all_digits = || cell[first_digits + 1..].starts_with(|c: char| c.is_ascii_digit());
    if !((1..=2).contains(&first_digits) && "/.-".contains(mark) && is_all_digits()) {
        let cell = cell.to_uppercase().replace("SEPTEMBER", "SEP").replace("SEPT", "SEP");
        return PLAIN_DATES.split('|').find_map(|format| date_as(format, &cell));
    }
    let fields = [["%d", "%m", "%Y"], ["%m", "%d", "%Y"], ["%Y", "%m", "%d"]][order as usize];
    let format = fields.join(&cell[first_digits..][..1]);
    let short = || date_as(&format.replace('Y', "y"), cell);
    date_as(&format, cell).or_else(|| Some(Moment { has_short_year: true, ..short()? }))
}

fn date_as(format: &str, cell: &str) -> Option<Moment> {
    let (fields, end) = BrokenDownTime::parse_prefix(format, cell).ok()?;
    // `%Y` would take 24 for a year of the first century.
    let date = fields.to_date().ok().filter(|date| date.year() >= 1000)?;
    let (day, rest) = (Moment::at(date, None, None), cell.get(end..)?);
    if rest.is_empty() {
        return Some(day);
    }
    Some(day.and(clock(rest.strip_prefix([' ', 'T', ',', '_'])?.trim_start())?))
}

/// The time of day in a cell.
pub fn clock(cell: &str) -> Option<Moment> {
    let has_its_marks = cell.starts_with(|c: char| c.is_ascii_digit()) && cell.contains([':', '.']);
    if !has_its_marks || cell.parse::<f64>().is_ok() {
        return None;
    }
    let cell = cell.replace(',', ".");
    // The end of a day, which jiff knows only as the start of the next.
    if let Some(rest) = cell.strip_prefix("24").filter(|rest| rest.starts_with([':', '.'])) {
        let start = clock(&format!("00{rest}")).filter(|start| start.seconds == 0.0)?;
        return Some(Moment { seconds: DAY, ..start });
    }
    let formats = &CLOCKS[if cell.contains(['m', 'M']) { 0 } else { 2 }..];
    formats.iter().find_map(|format| {
        let (fields, end) = BrokenDownTime::parse_prefix(format, &cell).ok()?;
        let zone = cell.get(end..)?.trim_start();
        let offset = if zone.is_empty() { None } else { Some(offset(zone)?) };
        Some(Moment::at(EPOCH.date(), Some(fields.to_time().ok()?), offset))
    })
}

pub fn offset(text: &str) -> Option<Offset> {
    if ["Z", "UTC", "GMT"].iter().any(|utc| utc.eq_ignore_ascii_case(text)) {
        return Some(Offset::UTC);
    }
    ["%:::z", "%z"].iter().find_map(|format| BrokenDownTime::parse(format, text).ok()?.offset())
}

/// Each is numbered by its milliseconds. A year is the Gregorian calendar's average.
#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[repr(u64)]
pub enum TimeUnit {
    #[value(alias = "ms")]
    Milliseconds = 1,
    #[value(aliases = ["s", "second"])]
    Seconds = 1000,
    #[value(aliases = ["min", "minute"])]
    Minutes = 60_000,
    #[value(aliases = ["h", "hour"])]
    Hours = 3_600_000,
    #[value(aliases = ["d", "day"])]
    Days = 86_400_000,
    #[value(alias = "week")]
    Weeks = 604_800_000,
    #[value(alias = "year")]
    Years = 31_556_952_000,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// The start of 1970 on the clock that the times were written by.
    Local,
    /// The start of 1970 in UTC.
    Utc,
    Midnight,
}

/// How times become numbers. Its text is the unit that a model file keeps.
#[derive(Clone, Copy, PartialEq)]
pub struct TimeScale {
    pub unit: TimeUnit,
    pub origin: Origin,
}

impl TimeScale {
    pub fn from_text(text: &str) -> Option<Self> {
        let unit = TimeUnit::from_str(text.split(' ').next()?, false).ok()?;
        let origins = [Origin::Local, Origin::Utc, Origin::Midnight].into_iter();
        origins.map(|origin| Self { unit, origin }).find(|scale| scale.to_string() == text)
    }

    /// The seconds in one unit.
    pub fn seconds(self) -> f64 {
        self.unit as u64 as f64 / 1000.0
    }

    /// A moment's count, unless just one of the two has an offset and no `local` one is given.
    pub(super) fn measure(self, moment: Moment, local: Option<Offset>) -> Option<f64> {
        let in_utc = |offset: Offset| moment.seconds - f64::from(offset.seconds());
        let seconds = match (self.origin, moment.offset) {
            (Origin::Local | Origin::Midnight, None) => moment.seconds,
            (Origin::Local, Some(own)) => {
                moment.seconds + f64::from(local?.seconds() - own.seconds())
            }
            (Origin::Midnight, Some(own)) => in_utc(own).rem_euclid(DAY),
            (Origin::Utc, own) => in_utc(own.or(local)?),
        };
        Some(seconds / self.seconds())
    }

    pub fn count(self, time: DateTime) -> f64 {
        time.duration_since(EPOCH).as_secs_f64() / self.seconds()
    }

    /// The time that a count stands for, to the microsecond, which is all that a count holds.
    pub fn time(self, count: f64) -> Option<DateTime> {
        let micros = (count * self.seconds() * 1e6).round();
        EPOCH.checked_add(SignedDuration::from_micros(micros as i64)).ok()
    }

    /// A count as ISO 8601, which reads back as it.
    pub fn format(self, count: f64) -> String {
        match (self.time(count), self.origin) {
            (None, _) => count.to_string(),
            (Some(time), Origin::Midnight) => time.time().to_string(),
            (Some(time), Origin::Utc) => format!("{time}Z"),
            (Some(time), Origin::Local) if time.time() == Time::MIN => time.date().to_string(),
            (Some(time), Origin::Local) => time.to_string(),
        }
    }
}

impl fmt::Display for TimeScale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let origin = match self.origin {
            Origin::Local => "1970-01-01",
            Origin::Utc => "1970-01-01 UTC",
            Origin::Midnight => "midnight",
        };
        write!(f, "{} since {origin}", crate::output::name_of(&self.unit))
    }
}
