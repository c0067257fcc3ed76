//! `fit`'s settings from a TOML file. Its keys are the options' names, so one parser checks both.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use encoding_rs_io::DecodeReaderBytes;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::output::quoted;

/// Far more than any config, so that a data file given by mistake is soon refused.
const MOST_BYTES: u64 = 1 << 20;
/// Options that say what to do with the settings, rather than being settings.
const NOT_SETTINGS: [&str; 4] = ["config", "output", "json", "help"];

#[derive(Clone)]
pub struct Config {
    title: String,
    text: String,
    /// Where the kernel's string is, with its quotes, if that is the kernel in use.
    kernel: Option<Range<usize>>,
}

impl Config {
    /// Also returns the arguments that it stands for, without those that were `given` already.
    pub fn read(
        path: &Path,
        command: &Command,
        given: &ArgMatches,
    ) -> Result<(Self, Vec<OsString>)> {
        let (title, mut bytes) = (path.display().to_string(), Vec::new());
        let read = File::open(path).and_then(|file| {
            DecodeReaderBytes::new(file).take(MOST_BYTES + 1).read_to_end(&mut bytes)
        });
        let len = read.with_context(|| format!("cannot read {title}"))?;
        anyhow::ensure!(len as u64 <= MOST_BYTES, "{title} is too large for a config");
        let text = String::from_utf8_lossy(&bytes).into_owned();
        anyhow::ensure!(len > 0, "{title} is empty");
        let mut config = Self { title, text: text.clone(), kernel: None };
        let table = DeTable::parse(&text)
            .map_err(|error| config.error(error.span().unwrap_or(0..0), error.message()))?;

        let is_setting =
            |option: &&Arg| option.get_long().is_some_and(|name| !NOT_SETTINGS.contains(&name));
        let options = || command.get_arguments().filter(is_setting);
        let (mut arguments, mut seen) = (Vec::new(), Vec::new());
        for (key, value) in table.get_ref() {
            let name = key.get_ref().replace('_', "-");
            let Some(option) = options().find(|option| option.get_long() == Some(&name)) else {
                let keys = options()
                    .filter_map(Arg::get_long)
                    .collect::<Vec<_>>()
                    .join(", ")
                    .replace('-', "_");
                let cause = format!("unknown key {}; the keys are {keys}", quoted(key.get_ref()));
                return Err(config.error(key.span(), cause));
            };
            if seen.contains(&option) {
                return Err(config.error(key.span(), "this key is set twice"));
            }
            seen.push(option);
            let own = config.arguments(option, &name, value)?;
            if given.value_source(option.get_id().as_str()) != Some(ValueSource::CommandLine) {
                arguments.extend(own.into_iter().map(OsString::from));
                config.kernel = config.kernel.or((name == "kernel").then(|| value.span()));
            }
        }
        Ok((config, arguments))
    }

    fn arguments(
        &self,
        option: &Arg,
        name: &str,
        value: &Spanned<DeValue<'_>>,
    ) -> Result<Vec<String>> {
        let values = match (option.get_action(), value.get_ref()) {
            (ArgAction::SetTrue, &DeValue::Boolean(is_set)) => {
                return Ok(Vec::from_iter(is_set.then(|| format!("--{name}"))));
            }
            (ArgAction::SetTrue, _) => {
                return Err(self.error(value.span(), "expected true or false"));
            }
            (ArgAction::Append, DeValue::Array(items)) => &items[..],
            _ => std::slice::from_ref(value),
        };
        let argument = |value: &Spanned<DeValue<'_>>| {
            let argument = match value.get_ref() {
                DeValue::String(text) => format!("--{name}={text}"),
                DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                    .map(|number| format!("--{name}={number}"))
                    .map_err(|cause| self.error(value.span(), cause))?,
                DeValue::Float(number) => format!("--{name}={number}"),
                DeValue::Boolean(yes) => format!("--{name}={yes}"),
                _ => return Err(self.error(value.span(), "expected a string or a number")),
            };
            // On its own, so that a refusal can point at it.
            let alone = Command::new("").no_binary_name(true).arg(option.clone());
            if let Err(refusal) = alone.try_get_matches_from([&argument]) {
                let said = refusal.to_string();
                let cause =
                    said.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
                return Err(self.error(value.span(), cause.replace("\n ", "")));
            }
            Ok(argument)
        };
        values.iter().map(argument).collect()
    }

    /// A mistake at some bytes of the `kernel`, underlined in the file if that is where it is from.
    pub fn kernel_error(
        &self,
        kernel: &str,
        bytes: Range<usize>,
        cause: impl std::fmt::Display,
    ) -> Option<anyhow::Error> {
        let string = self.kernel.clone()?;
        // Each character is the next one like it in the file, or else an escape; quotes and the
        // backslashes that join lines are passed over.
        let has_escapes = self.text[string.start..].starts_with('"');
        let (mut at, mut places) = (string.start, Vec::new());
        for (offset, c) in kernel.char_indices() {
            let rest = self.text.get(at..string.end).unwrap_or_default();
            let is_it =
                |&(i, own): &(usize, char)| own == c || has_escapes && escape_len(&rest[i..]) > 0;
            let Some((skipped, own)) = rest.char_indices().find(is_it) else { break };
            at += skipped;
            let len = if own == c { c.len_utf8() } else { escape_len(&self.text[at..]) };
            places.extend(bytes.contains(&offset).then_some(at..at + len));
            at = (at + len).min(string.end);
            if offset + 1 >= bytes.end {
                break;
            }
        }
        let span =
            places.first().zip(places.last()).map_or(at..at, |(first, last)| first.start..last.end);
        Some(self.error(span, cause))
    }

    /// The cause, then its line with the place underlined.
    fn error(&self, span: Range<usize>, cause: impl std::fmt::Display) -> anyhow::Error {
        const CONTEXT: usize = 60;
        let (before, after) = self.text.split_at_checked(span.start).unwrap_or_default();
        let lead: Vec<char> = before.rsplit('\n').next().unwrap_or_default().chars().collect();
        let (line, column) = (before.matches('\n').count() + 1, lead.len() + 1);
        let (lead, tail) =
            (&lead[lead.len().saturating_sub(CONTEXT)..], after.lines().next().unwrap_or_default());
        let marked =
            tail.char_indices().take_while(|(i, _)| *i < span.len()).count().clamp(1, CONTEXT);
        let shown: String = lead.iter().copied().chain(tail.chars().take(CONTEXT)).collect();
        anyhow!(
            "{}, line {line}, column {column}: {cause}\n  {}\n  {}{}",
            self.title,
            shown.replace(char::is_control, " "),
            " ".repeat(lead.len()),
            "^".repeat(marked)
        )
    }
}

/// The bytes in the TOML escape that some text starts with, or 0.
fn escape_len(text: &str) -> usize {
    match text.as_bytes() {
        [b'\\', b'x', ..] => 4,
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        [b'\\', b'b' | b'e' | b'f' | b'n' | b'r' | b't', ..] => 2,
        _ => 0,
    }
}
