//! The `picogp` program.

mod commands;
mod dataset;
mod judge;
mod kernel_text;
mod model_file;
mod output;
mod scores;
mod table;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Exact Gaussian-process regression, from a CSV file to a model that fits in firmware.
#[derive(Parser)]
#[command(name = "picogp", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(commands::Check),
    Gram(commands::Gram),
    Fit(commands::Fit),
    Predict(commands::Predict),
    Score(commands::Score),
    Sample(commands::Sample),
    Replay(commands::Replay),
    Dynamics(commands::Dynamics),
    Spectrum(commands::Spectrum),
    Limit(commands::Limit),
    Info(commands::Info),
}

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Check(check) => check.run(),
        Command::Gram(gram) => gram.run(),
        Command::Fit(fit) => fit.run(),
        Command::Predict(predict) => predict.run(),
        Command::Score(score) => score.run(),
        Command::Sample(sample) => sample.run(),
        Command::Replay(replay) => replay.run(),
        Command::Dynamics(dynamics) => dynamics.run(),
        Command::Spectrum(spectrum) => spectrum.run(),
        Command::Limit(limit) => limit.run(),
        Command::Info(info) => info.run(),
    };
    match result {
        Err(error) if !output::is_closed_pipe(&error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
