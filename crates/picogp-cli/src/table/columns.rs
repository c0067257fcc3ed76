//! A table's columns, and finding them by name.

use anyhow::{Result, bail, ensure};

use super::layout::Layout;
use super::names::{self, ENCODING, find_name};
use super::shape::{Content, Field};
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
    /// The columns that are not blank.
    pub fn all(layout: &Layout) -> Vec<Self> {
        let columns = layout.shape.fields.iter().enumerate().filter_map(|(cell, field)| {
            let name = layout.names.as_ref().map(|all| all.get(cell).cloned().unwrap_or_default());
            let is_blank =
                field.content == Content::Nothing && name.as_ref().is_none_or(String::is_empty);
            let name = name.unwrap_or_else(|| format!("column{}", cell + 1));
            (!is_blank).then(|| Self { name, cell, ..Self::default() })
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
        let columns = match names.iter().map(|name| self.column(name)).collect::<Result<Vec<_>>>() {
            Err(_) if !self.has_header && names.len() == self.names.len() => {
                (0..names.len()).collect()
            }
            by_name => by_name?,
        };
        let mut users = vec![None; self.columns.len()];
        for (&column, name) in columns.iter().zip(names) {
            if let Some(other) = users[column].replace(name).filter(|&other| other != name) {
                bail!(
                    "{} has one column for both {} and {}",
                    self.title,
                    quoted(other),
                    quoted(name)
                );
            }
        }
        Ok(columns)
    }

    /// Every column but one that only numbers the rows, as pandas and R write first.
    pub fn data_columns(&self) -> Vec<usize> {
        let has_index =
            self.layout.starts_with_index && self.names.first().is_some_and(String::is_empty);
        if has_index {
            note(format_args!(
                "note: {}: left out the unnamed column that counts rows",
                self.title
            ));
        }
        (usize::from(has_index)..self.names.len()).collect()
    }

    /// Whether a column has nothing but its name.
    pub fn is_empty(&mut self, column: usize) -> Result<bool> {
        Ok(self.content(column) == Content::Nothing
            && self.habits.is_empty(self.columns[column].cell)?)
    }

    /// The name of a column that is to be used, which must have one of its own.
    pub fn name_of(&self, column: usize) -> Result<String> {
        let (name, place, title) =
            (&self.columns[column].name, self.columns[column].cell + 1, &self.title);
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
        let Field { content, first_text: (line, text), .. } = &self.layout.shape.fields[*cell];
        let (title, name, text) = (&self.title, quoted(name), quoted(text));
        ensure!(
            *content != Content::Text,
            "{title}, line {line}: column {name} holds text such as {text}; {cure}, or if that marks a gap pass `--missing`"
        );
        Ok(())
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
