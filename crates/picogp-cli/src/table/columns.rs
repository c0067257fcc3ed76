//! A table's columns, and finding them by name.

use anyhow::{Result, bail, ensure};

use super::layout::Layout;
use super::names::{find_name, find_names};
use super::sample::Content;
use super::{Kind, Table};
use crate::output::{note, quoted};

/// The most dates, and the most times of day, that can be joined with each other.
const MOST_JOINED: usize = 8;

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
    /// The columns that are not blank, and after them one named `Date+Time` for each such pair.
    pub fn all(layout: &Layout) -> Vec<Self> {
        let column = |name, cell, clock| Self { name, cell, clock, kind: None, missing: 0 };
        let mut all = Vec::new();
        for (cell, &content) in layout.contents.iter().enumerate() {
            let name =
                layout.names.as_ref().map(|names| names.get(cell).cloned().unwrap_or_default());
            if content != Content::Nothing || name.as_ref().is_some_and(|name| !name.is_empty()) {
                all.push(column(name.unwrap_or_else(|| format!("column{}", cell + 1)), cell, None));
            }
        }
        let holding = |content| {
            all.iter().filter(move |own| layout.contents[own.cell] == content).take(MOST_JOINED)
        };
        let joined = holding(Content::Dates).flat_map(|date| {
            let join = |time: &Self| {
                column(format!("{}+{}", date.name, time.name), date.cell, Some(time.cell))
            };
            holding(Content::Clocks).map(join)
        });
        all.extend(joined.collect::<Vec<_>>());
        all
    }
}

impl Table {
    /// The one column with this name, or else with this name in another case or spacing.
    pub fn column(&self, name: &str) -> Result<usize> {
        find_name(&self.all_names, name, &self.title, "column")
    }

    /// The columns in lists from the command line.
    pub fn listed_columns(&self, lists: &[String]) -> Result<Vec<usize>> {
        find_names(&self.all_names, lists, &self.title, "column")
    }

    /// The columns with these names; or all, if the table has no names and just as many columns.
    pub fn columns(&self, names: &[impl AsRef<str>]) -> Result<Vec<usize>> {
        let by_name: Result<Vec<_>> = names.iter().map(|name| self.column(name.as_ref())).collect();
        if by_name.is_err() && !self.has_header && names.len() == self.names.len() {
            return Ok((0..names.len()).collect());
        }
        let (columns, mut users) = (by_name?, vec![None; self.columns.len()]);
        for (&column, name) in columns.iter().zip(names.iter().map(AsRef::as_ref)) {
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
                "note: {}: left out the unnamed first column, which counts rows",
                self.title
            ));
        }
        (usize::from(has_index)..self.names.len()).collect()
    }

    /// Whether a column has nothing but its name.
    pub fn is_empty(&mut self, column: usize) -> Result<bool> {
        Ok(self.content(column) == Content::Nothing
            && self.habits.is_empty(self.columns[column].cell, &self.layout)?)
    }

    /// The name of a column that is to be used, which must have one of its own.
    pub fn name_of(&self, column: usize) -> Result<String> {
        let Column { name, cell, .. } = &self.columns[column];
        ensure!(
            !name.is_empty(),
            "column {} of {} has no name; name it, choose others with `--inputs`, or pass `--header LINE`",
            cell + 1,
            self.title
        );
        self.column(name).map(|_| name.clone())
    }

    /// What a column's first rows hold.
    pub fn content(&self, column: usize) -> Content {
        self.layout.contents[self.columns[column].cell]
    }

    /// The line and the text of a column's first cell that is no value.
    pub fn first_text(&self, column: usize) -> (u64, &str) {
        let (line, text) = &self.layout.first_texts[self.columns[column].cell];
        (*line, text)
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
