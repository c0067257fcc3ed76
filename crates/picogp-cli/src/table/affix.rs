//! Text that a column's cells share, and that is no part of their numbers.

use super::number::is_number;

/// The bytes in the longest number that is looked for before a unit.
const LONGEST: usize = 32;

/// What stands before each number, such as `raw:` or `$`, and after it, such as `%` or `kPa`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Affix(String, String);

impl Affix {
    /// That of a cell. Letters alone are no label, since `s12` is a name.
    pub fn of(cell: &str) -> Option<Self> {
        let label = cell.find([':', '=']).filter(|_| cell.starts_with(char::is_alphabetic));
        let rest = cell[label.map_or(0, |end| end + 1)..].trim_start_matches([' ', '(', '[']);
        let rest = rest.trim_start_matches(['$', '€', '£', '¥', ' ']);
        let is_whole = |text: &str| !text.ends_with([',', '.']) && is_number(text);
        let len = (1..=rest.len().min(LONGEST)).rfind(|&n| rest.get(..n).is_some_and(is_whole))?;
        let (before, after) = (cell[..cell.len() - rest.len()].trim(), rest[len..].trim());
        let is_unit = after.starts_with(|c: char| c.is_alphabetic() || "%*‰°℃$€£¥)]�".contains(c))
            && !after.contains([',', ';', '|', '\t', ':', '='])
            && after.matches(|c: char| c.is_ascii_digit()).count() < 2;
        // In accounts, brackets are a minus sign.
        let is_signed = before.starts_with('(') && after.ends_with(')');
        (after.is_empty() || is_unit && !is_signed).then(|| Self(before.into(), after.into()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty() && self.1.is_empty()
    }

    /// The name that a label gives its column; empty with none.
    pub fn label(&self) -> &str {
        self.0.split_once([':', '=']).map_or("", |(label, _)| label.trim())
    }

    /// What is left of a cell, if it has this text around it.
    #[inline]
    pub fn strip<'a>(&self, cell: &'a str) -> Option<&'a str> {
        if self.is_empty() {
            return Some(cell);
        }
        Some(cell.strip_prefix(&self.0)?.strip_suffix(&self.1)?.trim())
    }
}
