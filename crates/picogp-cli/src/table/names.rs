//! Finding a name as people retype it.

use std::collections::HashSet;

use anyhow::{Result, bail};
use unicode_normalization::UnicodeNormalization;

use super::shape::is_word;
use crate::output::{listed, quoted};

/// How to read a name that did not decode.
pub const ENCODING: &str = "name the file's encoding, as in `--encoding windows-1252`";

/// Counts the cells of a line that some lists of names ask for.
pub fn counter(lists: &[String]) -> impl Fn(&[String]) -> usize + use<> {
    let plain = |names: &str| String::from_iter(loosely(&format!(",{},", names.replace('+', ","))));
    let wanted = plain(&lists.join(","));
    move |cells| {
        let names = cells.iter().filter(|cell| is_word(cell)).map(|cell| plain(cell));
        names.filter(|name| wanted.contains(name)).collect::<HashSet<_>>().len()
    }
}

/// The places of the names that equal `name`, or else differ from it only in case and spacing.
pub fn matches(names: &[String], name: &str) -> Vec<usize> {
    let mut found: Vec<usize> = (0..names.len()).filter(|&i| names[i] == name.trim()).collect();
    if found.is_empty() {
        found.extend((0..names.len()).filter(|&i| loosely(&names[i]).eq(loosely(name))));
    }
    // A label such as `Data:` may lead the first name, in this table or in that of a model.
    let leads = |long: &str, short: &str| long.split_once(": ").is_some_and(|it| it.1 == short);
    let is_first = names.first().is_some_and(|first| leads(first, name) || leads(name, first));
    found.extend((found.is_empty() && is_first).then_some(0));
    found
}

/// The place of the one name that matches. Messages say that the `owner` has no such `thing`.
pub fn find_name(names: &[String], name: &str, owner: &str, thing: &str) -> Result<usize> {
    let (is_garbled, shown) = (names.iter().any(|own| own.contains('�')), quoted(name));
    match matches(names, name)[..] {
        [place] => Ok(place),
        [] if is_garbled => bail!("{owner} has no {thing} {shown}; {ENCODING}"),
        [] => bail!("{owner} has no {thing} {shown}; it has {}", listed(names)),
        _ => bail!("{owner} has two {thing}s named {shown}"),
    }
}

/// The place of each name in some comma-separated lists, where each must match just one of `all`.
pub fn find_names(all: &[String], lists: &[String], of: &str, thing: &str) -> Result<Vec<usize>> {
    split(all, lists).into_iter().map(|name| find_name(all, name, of, thing)).collect()
}

/// The names in some lists, which commas separate unless they are part of one of these `names`.
pub fn split<'a>(names: &[String], lists: &'a [String]) -> Vec<&'a str> {
    let most = names.iter().map(|name| name.split(',').count()).max().unwrap_or(1);
    let mut found = Vec::new();
    for mut rest in lists.iter().map(|list| &**list) {
        while !rest.is_empty() {
            let ends = rest.match_indices(',').map(|(at, _)| at).chain([rest.len()]).take(most);
            let is_name = |end: usize| !matches(names, &rest[..end]).is_empty();
            let end = ends.reduce(|best, end| if is_name(end) { end } else { best });
            let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
            found.push(name);
            rest = after.trim_prefix(",");
        }
    }
    found
}

/// A name's characters in one case and form, without what separates its words.
fn loosely(name: &str) -> impl Iterator<Item = char> {
    // A hyphen at either end is a sign.
    let (signed, ends_signed) = (name.trim().starts_with('-'), name.trim().ends_with('-'));
    let letters = name.nfkc().filter(|&c| !c.is_whitespace() && c != '_' && c != '-');
    let letters = letters.flat_map(char::to_lowercase);
    signed.then_some('-').into_iter().chain(letters).chain(ends_signed.then_some('-'))
}
