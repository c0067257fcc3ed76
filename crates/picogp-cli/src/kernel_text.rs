//! Kernel text from the user, kept so that errors can point into it.

use anyhow::{Result, anyhow};
use picogp::{Error, Kernel};

/// Room for several lists with a value for each of a thousand inputs.
pub const NODES: usize = 4096;

pub struct KernelText {
    text: String,
    pub kernel: Box<Kernel<NODES>>,
}

impl KernelText {
    pub fn parse(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(kernel) => Ok(Self { text: text.into(), kernel: Box::new(kernel) }),
            Err(error) => Err(anyhow!("{}", error.in_text(text))),
        }
    }

    /// The error, underlined in the text if that is where its cause lies.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            Error::Kernel(error) => anyhow!("{}", error.in_text(&self.text)),
            Error::Point { cause, .. } => cause.into(),
            other => other.into(),
        }
    }
}
