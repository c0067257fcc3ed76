//! Numbers as spreadsheets print them.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Decimal {
    #[value(alias = ".")]
    Point,
    #[value(alias = ",")]
    Comma,
}

/// What may separate thousands, whatever the decimal mark.
const GROUP_MARKS: [char; 5] = ['\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// The finite number that a cell holds, if it has this decimal mark.
pub fn parse(cell: &str, decimal: Decimal) -> Option<f64> {
    let direct = if decimal == Decimal::Point { cell.parse().ok() } else { None };
    let hex = || u64::from_str_radix(cell.strip_prefix("0x").or(cell.strip_prefix("0X"))?, 16).ok();
    let number = direct.or_else(|| plain(cell, decimal)?.parse().ok());
    number.or_else(|| Some(hex()? as f64)).filter(|number| number.is_finite())
}

pub fn either(cell: &str) -> Option<f64> {
    parse(cell, Decimal::Point).or_else(|| parse(cell, Decimal::Comma))
}

pub fn is_number(cell: &str) -> bool {
    either(cell).is_some()
}

/// Parses an option's value.
pub fn option(text: &str) -> Result<f64, &'static str> {
    parse(text, Decimal::Point).ok_or("expected a number")
}

/// The cell as Rust writes numbers, unless its thousands are out of step.
fn plain(cell: &str, decimal: Decimal) -> Option<String> {
    let (mark, group) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == mark) {
        return None;
    }
    let (whole, fraction) = unsigned.split_once(mark).unzip();
    let mut groups = whole.unwrap_or(unsigned).split(|c| c == group || GROUP_MARKS.contains(&c));
    let first = groups.next()?;
    let is_digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());

    let mut text = String::with_capacity(cell.len());
    text.extend(cell.starts_with(['-', '−']).then_some('-'));
    text += first;
    for group in groups {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0') && is_digits(first);
        if !(leads && group.len() == 3 && is_digits(group)) {
            return None;
        }
        text += group;
    }
    text.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    Some(text)
}
