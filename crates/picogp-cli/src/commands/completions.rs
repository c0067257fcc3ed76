//! `picogp completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::{Args, Command};
use clap_complete::Shell;

/// Print a script that makes a shell complete picogp's commands and options
#[derive(Args)]
#[command(after_help = "Example:\n  source <(picogp completions bash)")]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn run(self, mut program: Command) -> Result<()> {
        // The generator panics if it cannot write, as into a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut program, "picogp", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}
