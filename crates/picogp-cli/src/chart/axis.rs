//! An axis: where values fall along it, and the round ones to mark.

use jiff::civil::{DateTime, date};

use crate::table::{Kind, Origin, TimeScale};

const MINUTE: f64 = 60.0;
const HOUR: f64 = 60.0 * MINUTE;
const DAY: f64 = 24.0 * HOUR;
const MONTH: f64 = 30.436_875 * DAY;

#[derive(Clone, Copy)]
pub enum Scale {
    Linear,
    /// Linear, and marked at whole numbers only.
    Count,
    Log,
    Time(TimeScale),
}

#[derive(Clone)]
pub struct Axis {
    pub(super) name: String,
    scale: Scale,
    /// The values at its ends, unless the marks decide them.
    ends: Option<[f64; 2]>,
}

impl Axis {
    pub fn new(name: impl Into<String>, scale: Scale) -> Self {
        Self { name: name.into(), scale, ends: None }
    }

    /// The axis for an input.
    pub fn of_input(name: &str, kind: &Kind) -> Self {
        Self::new(name, kind.time_scale().map_or(Scale::Linear, Scale::Time))
    }

    pub fn between(self, ends: [f64; 2]) -> Self {
        Self { ends: Some(ends), ..self }
    }

    /// The axis laid out to show some values.
    pub(super) fn showing(&self, values: impl Iterator<Item = f64>) -> Ruler {
        let (mut low, mut high) = (f64::MAX, f64::MIN);
        let straight = |value: f64| if let Scale::Log = self.scale { value.log10() } else { value };
        let values: Vec<f64> = self.ends.map_or_else(|| values.collect(), Vec::from);
        for value in values.into_iter().map(straight).filter(|value| value.is_finite()) {
            (low, high) = (low.min(value), high.max(value));
        }
        if low > high {
            (low, high) = (0.0, 1.0);
        }
        let size = low.abs().max(high.abs()).max(matches!(self.scale, Scale::Log).into());
        let margin = match self.ends {
            _ if high - low <= 1e-13 * size => {
                if size > 0.0 {
                    0.05 * size
                } else {
                    1.0
                }
            }
            Some(_) => 0.0,
            None => 0.04 * (high - low),
        };
        Ruler { scale: self.scale, low: low - margin, high: high + margin }
    }
}

pub(super) struct Ruler {
    scale: Scale,
    /// On a log scale, these are logarithms.
    low: f64,
    high: f64,
}

impl Ruler {
    /// How far along a value is, from 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        let straight = if let Scale::Log = self.scale { value.log10() } else { value };
        (straight - self.low) / (self.high - self.low)
    }

    /// About so many round values or fewer, with their labels.
    pub fn ticks(&self, most: f64) -> Vec<(f64, String)> {
        let (low, high) = (self.low, self.high);
        let least_step = (high - low) / most;
        let ticks = match self.scale {
            Scale::Linear => numbers(low, high, round_step(least_step)),
            Scale::Count => numbers(low, high, round_step(least_step).max(1.0)),
            Scale::Log if high - low < 1.0 => {
                let [low, high] = [low, high].map(|log| 10f64.powf(log));
                numbers(low, high, round_step((high - low) / most))
            }
            Scale::Log => {
                let digits: &[f64] = if least_step < 0.4 { &[1.0, 2.0, 5.0] } else { &[1.0] };
                let powers = multiples(low - 1.0, high, round_step(least_step).max(1.0));
                let values = powers
                    .flat_map(|power| digits.iter().map(move |digit| digit * 10f64.powf(power)));
                values.map(|value| (value, label(value, value, value))).collect()
            }
            Scale::Time(scale) => times(low, high, least_step, scale)
                .unwrap_or_else(|| numbers(low, high, round_step(least_step))),
        };
        ticks
            .into_iter()
            .filter(|(value, _)| (-1e-9..=1.0 + 1e-9).contains(&self.place(*value)))
            .collect()
    }
}

/// The next of 1, 2, 5, 10, ….
fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|&step| step >= least)
        .unwrap_or(10.0 * power)
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let all = (0..100).map(move |i| ((low / step).ceil() + f64::from(i)) * step);
    all.take_while(move |&value| value <= high + 1e-9 * step)
}

fn numbers(low: f64, high: f64, step: f64) -> Vec<(f64, String)> {
    let size = low.abs().max(high.abs());
    multiples(low, high, step).map(|value| (value, label(value + 0.0, step, size))).collect()
}

/// A value with just the digits that its step needs, among others of this size.
fn label(value: f64, step: f64, size: f64) -> String {
    let order = |number: f64| (number.log10() + 1e-9).floor();
    if (1e-3..1e6).contains(&size) {
        format!("{value:.*}", -order(step) as usize)
    } else if value == 0.0 {
        "0".into()
    } else {
        format!("{value:.*e}", (order(value.abs()) - order(step)) as usize)
    }
}

/// Ticks on the calendar or the clock, if the span is one that those suit.
fn times(low: f64, high: f64, least_step: f64, scale: TimeScale) -> Option<Vec<(f64, String)>> {
    // Their labels are wider than numbers.
    let least = 1.1 * least_step * scale.seconds();
    let tick = |time: DateTime, format| (scale.count(time), time.strftime(format).to_string());
    if least > 14.0 * DAY {
        let months = [1.0, 2.0, 3.0, 6.0].into_iter().find(|months| months * MONTH >= least);
        let step = months.unwrap_or_else(|| 12.0 * round_step(least / MONTH / 12.0).max(1.0));
        let month = |count| {
            scale
                .time(count)
                .map(|time| 12.0 * f64::from(time.year()) + f64::from(time.month() - 1))
        };
        let start =
            |month: f64| date(month.div_euclid(12.0) as i16, month.rem_euclid(12.0) as i8 + 1, 1);
        let format = if months.is_some() { "%b %Y" } else { "%Y" };
        return Some(
            multiples(month(low)?, month(high)?, step)
                .map(|month| tick(start(month).into(), format))
                .collect(),
        );
    }
    let sixtieths = [1.0, 2.0, 5.0, 10.0, 15.0, 30.0];
    let steps = [
        (1.0, &sixtieths[..]),
        (MINUTE, &sixtieths),
        (HOUR, &[1.0, 2.0, 3.0, 6.0, 12.0]),
        (DAY, &[1.0, 2.0, 4.0, 7.0, 14.0]),
    ];
    let mut steps =
        steps.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| count * unit));
    let step = if least < 0.5 { round_step(least) } else { steps.find(|&step| step >= least)? };
    let ticks = multiples(low, high, step / scale.seconds()).map(|count| {
        let time = scale.time(count)?;
        Some(tick(
            time,
            match step {
                _ if scale.origin != Origin::Midnight && time == time.start_of_day() => "%F",
                ..1.0 => "%T%.f",
                ..MINUTE => "%T",
                _ => "%R",
            },
        ))
    });
    ticks.collect()
}
