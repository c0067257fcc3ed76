//! Finding a name as people retype it.

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use crate::output::{listed, quoted};

/// The place of the one name that is the same, or else the same but for case and spacing.
/// Messages say that the `owner` has no such `thing`.
pub fn find_name(names: &[String], name: &str, owner: &str, thing: &str) -> Result<usize> {
    let mut found: Vec<usize> = (0..names.len()).filter(|&i| names[i] == name.trim()).collect();
    if found.is_empty() {
        found.extend((0..names.len()).filter(|&i| loosely(&names[i]).eq(loosely(name))));
    }
    match found[..] {
        [place] => Ok(place),
        [] => {
            let is_garbled = names.iter().any(|own| own.contains(char::REPLACEMENT_CHARACTER));
            let cure = if is_garbled {
                "; name its encoding, as in `--encoding windows-1252`"
            } else {
                ""
            };
            bail!("{owner} has no {thing} {}; it has {}{cure}", quoted(name), listed(names))
        }
        _ => bail!("{owner} has two {thing}s named {}; rename one", quoted(name)),
    }
}

/// The same for lists whose names are separated by commas, unless a comma is part of a name.
pub fn find_names(
    names: &[String],
    lists: &[String],
    owner: &str,
    thing: &str,
) -> Result<Vec<usize>> {
    let find = |name| find_name(names, name, owner, thing);
    let wanted = lists.iter().flat_map(|list| {
        if find(list).is_ok() { vec![&**list] } else { list.split(',').collect() }
    });
    wanted.map(find).collect()
}

/// A name's characters in one case and form, without what separates its words.
fn loosely(name: &str) -> impl Iterator<Item = char> {
    // A hyphen at either end is a sign.
    let (signed, ends_signed) = (name.trim().starts_with('-'), name.trim().ends_with('-'));
    let letters = name.nfkc().filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    let letters = letters.flat_map(char::to_lowercase);
    signed.then_some('-').into_iter().chain(letters).chain(ends_signed.then_some('-'))
}
