//! Guessing which name was meant.

/// Longer names than this are compared by their start.
const LONGEST: usize = 24;

/// The name that `typed` is closest to, itself or through one of its other names, if any is close.
/// `names` gives each by its place.
#[inline(never)]
pub fn nearest(
    typed: &str,
    names: &dyn Fn(usize) -> Option<(&'static str, &'static str)>,
) -> Option<&'static str> {
    let (mut least, mut nearest) = (typed.len().min(LONGEST) / 3 + 1, None);
    for (name, others) in (0..).map_while(names) {
        for other in others.as_bytes().split(|&c| c == b' ').chain([name.as_bytes()]) {
            let edits = distance(typed.as_bytes(), other);
            if edits < least && !other.is_empty() {
                (least, nearest) = (edits, Some(name));
            }
        }
    }
    nearest
}

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case and underscores.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let (a, b) = (letters(a), letters(b));
    let mut row: [u8; LONGEST + 1] = core::array::from_fn(|j| j as u8);
    let mut above = row;
    for i in 0..a.len() {
        let two_above = core::mem::replace(&mut above, row);
        row[0] = i as u8 + 1;
        for j in 0..b.len() {
            let mut edits = (above[j] + u8::from(a[i] != b[j])).min(row[j].min(above[j + 1]) + 1);
            if i > 0 && j > 0 && a[i] == b[j - 1] && a[i - 1] == b[j] {
                edits = edits.min(two_above[j - 1] + 1);
            }
            row[j + 1] = edits;
        }
    }
    row[b.len()].into()
}

fn letters(name: &[u8]) -> heapless::Vec<u8, LONGEST> {
    name.iter().filter(|&&c| c != b'_').map(u8::to_ascii_lowercase).take(LONGEST).collect()
}

/// The place of a word among some choices.
pub fn choose(typed: &str, choices: &'static [&'static str]) -> Result<usize, super::Cause> {
    choices.iter().position(|choice| choice.eq_ignore_ascii_case(typed)).ok_or_else(|| {
        let nearest = nearest(typed, &|place| Some((*choices.get(place)?, "")));
        nearest.map_or(super::Cause::UnknownWord(choices), super::Cause::Misspelt)
    })
}
