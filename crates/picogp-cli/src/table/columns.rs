//! A table's columns, and finding them by name.

use anyhow::{Result, bail, ensure};

use super::layout::{Layout, even_steps};
use super::names::{self, ENCODING, find_name};
use super::shape::{Content, Line};
use super::{Kind, Table};
use crate::output::{note, quoted};

#[derive(Default)]
pub(super) struct Column {
    pub name: String,
    /// Its place in a row.
    pub cell: usize,
    /// The place of a time of day that is added to its date.
    pub clock: Option<usize>,
    /// Unless it is set, its first value decides.
    pub kind: Option<Kind>,
    pub missing: usize,
}

impl Column {
    /// The columns of a layout that are not blank, under these names if there are any.
    pub fn all(layout: &Layout, names: Option<&[String]>) -> Vec<Self> {
        let columns = layout.shape.fields.iter().enumerate().filter_map(|(cell, field)| {
            let name = names.map(|all| all.get(cell).cloned().unwrap_or_default());
            let is_named = name.as_ref().is_some_and(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| format!("column{}", cell + 1));
            (is_named || field.content != Content::Nothing).then(|| Self {
                name,
                cell,
                ..Self::default()
            })
        });
        columns.collect()
    }
}

impl Table {
    /// The one column with this name, in any case or spacing, or a new one for `Date+Time`.
    pub fn column(&mut self, name: &str) -> Result<usize> {
        self.refuse_twins(name)?;
        let found = names::matches(&self.names, name).pop();
        let found = found.or_else(|| self.placed(name)).or_else(|| self.joined(name));
        found.map_or_else(|| find_name(&self.names, name, &self.title, "column"), Ok)
    }

    /// The column that a name such as `temp column3` stands for, which a model keeps for a twin.
    fn placed(&mut self, name: &str) -> Option<usize> {
        let column = (0..self.names.len()).find(|&column| self.full_name(column) == name)?;
        self.columns[column].name = name.into();
        Some(column)
    }

    fn full_name(&self, column: usize) -> String {
        format!("{} column{}", self.names[column], self.columns[column].cell + 1).trim().into()
    }

    fn joined(&mut self, name: &str) -> Option<usize> {
        let find = |name, content| {
            find_name(&self.names, name, "", "").ok().filter(|&own| self.content(own) == content)
        };
        let (date, time) = name.match_indices('+').find_map(|(at, _)| {
            find(&name[..at], Content::Dates).zip(find(&name[at + 1..], Content::Clocks))
        })?;
        let name = format!("{}+{}", self.names[date], self.names[time]);
        let (cell, clock) = (self.columns[date].cell, Some(self.columns[time].cell));
        self.columns.iter().position(|own| own.name == name).or_else(|| {
            self.columns.push(Column { name, cell, clock, ..Column::default() });
            Some(self.columns.len() - 1)
        })
    }

    /// The columns in lists from the command line, where `column3` is the third.
    pub fn listed_columns(&mut self, lists: &[String]) -> Result<Vec<usize>> {
        let names = names::split(&self.names, lists).into_iter();
        let find = |name: &str| {
            let place = name.trim().strip_prefix("column").and_then(|place| place.parse().ok());
            let placed = self.columns.iter().position(|own| Some(own.cell + 1) == place);
            match placed.filter(|_| names::matches(&self.names, name).is_empty()) {
                Some(column) if self.name_of(column).is_ok() => Ok(column),
                Some(column) => self.column(&self.full_name(column)),
                None => self.column(name),
            }
        };
        names.map(find).collect()
    }

    /// The columns with these names; or all, if the table has no names and just as many columns.
    pub fn columns(&mut self, names: &[String]) -> Result<Vec<usize>> {
        let columns: Vec<usize> = match names.iter().map(|name| self.column(name)).collect() {
            Err(_) if !self.has_header && names.len() == self.names.len() => {
                (0..names.len()).collect()
            }
            by_name => by_name?,
        };
        let (mut users, title) = (vec![None; self.columns.len()], &self.title);
        for (&column, name) in columns.iter().zip(names) {
            if let Some(other) = users[column].replace(name).filter(|&other| other != name) {
                bail!("{title} has one column for both {} and {}", quoted(other), quoted(name));
            }
        }
        Ok(columns)
    }

    /// Every column but one that only numbers the rows, as pandas and R write first.
    pub fn data_columns(&self) -> Vec<usize> {
        let firsts: Vec<&str> = self.layout.rows.iter().map(|row| &*row.texts[0]).collect();
        let (counts, title) = (matches!(even_steps(&firsts), Some((0 | 1, 1))), &self.title);
        let has_index = counts && self.names.first().is_some_and(String::is_empty);
        if has_index {
            note(format_args!("note: {title}: left out the unnamed column that counts rows"));
        }
        (usize::from(has_index)..self.names.len()).collect()
    }

    /// Whether a column has nothing but its name.
    pub fn is_empty(&mut self, column: usize) -> Result<bool> {
        let (cell, is_blank) =
            (self.columns[column].cell, self.content(column) == Content::Nothing);
        Ok(is_blank && !self.layout.look_ahead(cell, &mut self.scout, |own, _| own.is_filled)?)
    }

    /// The name of a column that is to be used, which must have one of its own.
    pub fn name_of(&self, column: usize) -> Result<String> {
        let (own, title) = (&self.columns[column], &self.title);
        let (name, place) = (&own.name, own.cell + 1);
        ensure!(
            !name.is_empty(),
            "column {place} of {title} has no name; name it, choose it as `column{place}`, or pass `--header LINE`"
        );
        ensure!(!name.contains('�'), "{title}: the name {} is not UTF-8; {ENCODING}", quoted(name));
        self.refuse_twins(name).map(|()| name.clone())
    }

    fn refuse_twins(&self, name: &str) -> Result<()> {
        let [a, b, ..] = names::matches(&self.names, name)[..] else { return Ok(()) };
        let ([a, b], name) = ([a, b].map(|own| self.columns[own].cell + 1), quoted(name));
        bail!(
            "{} has two columns named {name}; choose by position, as `column{a}` or `column{b}`",
            self.title
        )
    }

    /// What a column's first rows hold.
    pub fn content(&self, column: usize) -> Content {
        self.layout.shape.fields[self.columns[column].cell].content
    }

    /// Stops at a column of text, which the user can `cure`.
    pub fn refuse_text(&self, column: usize, cure: &str) -> Result<()> {
        let Column { name, cell, .. } = &self.columns[column];
        let is_text = |row: &&Line| row.contents.get(*cell) == Some(&Content::Text);
        let row = self.layout.rows.iter().find(is_text);
        let Some(row) = row.filter(|_| self.content(column) == Content::Text) else {
            return Ok(());
        };
        let (title, line, name, text) =
            (&self.title, row.number, quoted(name), quoted(&row.texts[*cell]));
        bail!(
            "{title}, line {line}: column {name} holds text such as {text}; {cure}, or if that marks a gap pass `--missing`"
        )
    }

    /// What a column is read as, which for one that was not set is known after reading it.
    pub fn kind(&self, column: usize) -> Kind {
        self.columns[column].kind.clone().unwrap_or(Kind::Number)
    }

    pub fn set_kind(&mut self, column: usize, kind: Kind) {
        self.columns[column].kind = Some(kind);
    }

    /// The name of the column with the most missing cells so far.
    pub fn most_missing(&self) -> &str {
        let worst = self.columns.iter().max_by_key(|column| column.missing);
        worst.map_or("", |column| &column.name)
    }
}
