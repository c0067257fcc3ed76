//! The labels of classes and of categories, and when two spellings are the same.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use picogp::classify::MAX_CLASSES;
use unicode_normalization::UnicodeNormalization;

use super::names::ENCODING;
use super::reading::USUAL_MARKERS;
use crate::output::{listed, note, quoted};

/// More values than this are names or remarks, and no category.
const MOST_CATEGORIES: usize = 64;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    Input,
    #[default]
    Target,
}

/// The classes that a column's cells fall into.
#[derive(Clone, Default)]
pub struct Labels {
    names: Vec<String>,
    classes: HashMap<String, usize>,
    role: Role,
    /// Whether they are a model's, which knows no others.
    is_closed: bool,
}

impl Labels {
    pub fn of_input() -> Self {
        Self { role: Role::Input, ..Self::default() }
    }

    pub fn of_model(names: Vec<String>, role: Role) -> Self {
        Self { classes: names.iter().cloned().zip(0..).collect(), names, role, is_closed: true }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The labels that some rows use, as numbers rise or else by alphabet. Renumbers the rows.
    pub fn sort(self, rows: &mut [f64]) -> Vec<String> {
        let mut used = vec![false; self.names.len()];
        rows.iter().for_each(|&class| used[class as usize] = true);
        let mut order: Vec<usize> = (0..used.len()).filter(|&class| used[class]).collect();
        let number = |class: usize| self.names[class].parse().unwrap_or(f64::INFINITY);
        order.sort_by(|&a, &b| {
            number(a).total_cmp(&number(b)).then(self.names[a].cmp(&self.names[b]))
        });
        let mut places = vec![0.0; used.len()];
        (0..).zip(&order).for_each(|(place, &class)| places[class] = f64::from(place));
        rows.iter_mut().for_each(|class| *class = places[*class as usize]);

        let labels: Vec<String> = order.iter().map(|&class| self.names[class].clone()).collect();
        let mut spellings = HashMap::new();
        for label in &labels {
            let spelling = label.trim_end_matches('.').nfkc().flat_map(char::to_lowercase);
            if let Some(alike) = spellings.insert(spelling.collect::<String>(), label) {
                note(format_args!("note: {} and {} are two classes", quoted(alike), quoted(label)));
            } else if USUAL_MARKERS.contains(&&**label) {
                note(format_args!(
                    "note: {} is a class; `--missing` would skip its rows",
                    quoted(label)
                ));
            }
        }
        labels
    }

    /// The class of a cell, which may be a `number`: 1 and 1.0 are one class.
    pub(super) fn class(&mut self, cell: &str, number: Option<f64>) -> Result<usize> {
        if let Some(&class) = self.classes.get(cell) {
            return Ok(class);
        }
        ensure!(!cell.contains('�'), "{} is not UTF-8; {ENCODING}", quoted(cell));
        let name = match number {
            // Longer numbers would lose digits.
            Some(number) if number.abs() < 1e15 => (number + 0.0).to_string(),
            _ => cell.nfc().map(|c| if c.is_whitespace() { ' ' } else { c }).collect(),
        };
        if let Some(&class) = self.classes.get(&name) {
            return Ok(class);
        }
        if self.is_closed {
            let mut alike =
                (0..).zip(&self.names).filter(|(_, own)| own.to_lowercase() == name.to_lowercase());
            if let (Some((class, _)), None) = (alike.next(), alike.next()) {
                return Ok(class);
            }
            ensure!(
                self.role == Role::Input,
                "the model has no class {}; it has {}",
                quoted(cell),
                listed(&self.names)
            );
            note(format_args!(
                "note: the model has not seen {}, so its error bars are wider there",
                quoted(cell)
            ));
        }
        match self.role {
            Role::Input => ensure!(
                self.names.len() < if self.is_closed { MAX_CLASSES } else { MOST_CATEGORIES },
                "it holds text, with too many values for a category; correct it, or leave it out with `--ignore`"
            ),
            Role::Target => ensure!(
                self.names.len() < MAX_CLASSES,
                "there are over {MAX_CLASSES} classes; check `--target`, or leave out `--classify`"
            ),
        }
        self.classes.insert(name.clone(), self.names.len());
        self.names.push(name);
        Ok(self.names.len() - 1)
    }
}
