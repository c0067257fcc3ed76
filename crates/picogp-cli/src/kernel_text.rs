//! Kernel text from the user, kept so that errors can point into it.

use anyhow::{Result, anyhow};
use picogp::syntax::SyntaxError;
pub use picogp::workflow::NODES;
use picogp::{Error, Kernel};

use crate::config::Config;

pub struct KernelText {
    text: String,
    config: Option<Config>,
    pub kernel: Box<Kernel<NODES>>,
}

impl KernelText {
    pub fn parse(text: &str) -> Result<Self> {
        Self::parse_from(text, None)
    }

    /// Parses text that may have come from a config.
    pub fn parse_from(text: &str, config: Option<&Config>) -> Result<Self> {
        let kernel = text.parse().map_err(|error| underline(error, text, config))?;
        Ok(Self { text: text.into(), config: config.cloned(), kernel: Box::new(kernel) })
    }

    /// The error, underlined in the text if that is where its cause lies.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            Error::Kernel(error) => underline(error, &self.text, self.config.as_ref()),
            Error::Point { cause, .. } => cause.into(),
            other => other.into(),
        }
    }
}

fn underline(error: SyntaxError, text: &str, config: Option<&Config>) -> anyhow::Error {
    let in_config =
        config.and_then(|config| config.kernel_error(text, error.span.range(), error.cause));
    in_config.unwrap_or_else(|| anyhow!("{}", error.in_text(text)))
}
