//! Guessing which name was meant.

/// Longer names than this are compared by their start.
const LONGEST: usize = 24;

/// The name that `typed` is closest to, itself or through one of its other names, if any is close.
#[inline(never)]
pub fn nearest(
    typed: &str,
    names: &mut dyn Iterator<Item = (&'static str, &'static [&'static str])>,
) -> Option<&'static str> {
    let closest = |(name, others): (&'static str, &[&str])| {
        let to_others = others.iter().map(|other| distance(typed, other));
        (to_others.fold(distance(typed, name), usize::min), name)
    };
    let (edits, name) = names.map(closest).min_by_key(|&(edits, _)| edits)?;
    (3 * edits <= typed.len().min(LONGEST)).then_some(name)
}

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case and underscores.
fn distance(a: &str, b: &str) -> usize {
    let letters = |name: &str| -> heapless::Vec<u8, LONGEST> {
        name.bytes().filter(|&c| c != b'_').map(|c| c.to_ascii_lowercase()).take(LONGEST).collect()
    };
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
