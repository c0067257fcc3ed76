//! A running `time-*` program, and its best time so far.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

/// Long enough to warm the caches, short enough to fit between interruptions.
const BATCH_MICROS: f64 = 10_000.0;

pub struct Contender {
    pub name: &'static str,
    pub answer: Vec<f64>,
    pub micros: f64,
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Contender {
    pub fn start(name: &'static str, problem: &str) -> Result<Self> {
        let mut process = Command::new(format!("time-{name}"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .with_context(|| format!("cannot start time-{name}; run benches/compare"))?;
        let replies = BufReader::new(process.stdout.take().context("stdout is not piped")?);
        let mut this = Self { name, answer: Vec::new(), micros: f64::INFINITY, process, replies };
        this.answer = this.ask(problem)?;
        Ok(this)
    }

    pub fn time_batch(&mut self) -> Result<()> {
        let repetitions = (BATCH_MICROS / self.micros) as u32 + 1;
        let seconds: f64 = self.ask(&repetitions.to_string())?;
        self.micros = self.micros.min(1e6 * seconds / f64::from(repetitions));
        Ok(())
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &str) -> Result<T> {
        writeln!(self.process.stdin.as_ref().context("stdin is not piped")?, "{request}")?;
        let mut reply = String::new();
        self.replies.read_line(&mut reply)?;
        serde_json::from_str(&reply).with_context(|| format!("no usable reply from {}", self.name))
    }
}

impl Drop for Contender {
    fn drop(&mut self) {
        // Waiting closes the contender's input, which ends it.
        let _ = self.process.wait();
    }
}
