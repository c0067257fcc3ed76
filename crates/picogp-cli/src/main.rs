//! The `picogp` program.

mod chart;
mod commands;
mod config;
mod dataset;
mod destination;
mod kernel_text;
mod markers;
mod model_file;
mod output;
mod progress;
mod queries;
mod table;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use config::Config;

/// Exact Gaussian-process regression and classification, from a CSV file to a model that fits in firmware.
#[derive(Parser)]
#[command(name = "picogp", version)]
#[command(
    after_help = "Example:\n  picogp fit bench.csv -o sensor.pgp\n  picogp plot sensor.pgp -o sensor.svg\n  \
                        picogp predict sensor.pgp readings.csv"
)]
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
    Plot(commands::Plot),
    Sample(commands::Sample),
    Replay(commands::Replay),
    Export(commands::Export),
    Dynamics(commands::Dynamics),
    Spectrum(commands::Spectrum),
    Limit(commands::Limit),
    Info(commands::Info),
    Completions(commands::Completions),
}

/// The command line, with any config's settings added to it.
fn parse() -> Result<(Cli, Option<Config>)> {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    let matches = Cli::command().get_matches_from(&arguments);
    let (Some(fit), Some(given)) =
        (Cli::command().find_subcommand("fit").cloned(), matches.subcommand_matches("fit"))
    else {
        return Ok((Cli::from_arg_matches(&matches)?, None));
    };
    let config = given.get_one::<PathBuf>("config").map(|path| Config::read(path, &fit, given));
    let (config, settings) = config.transpose()?.unzip();
    arguments.splice(2..2, settings.unwrap_or_default());
    Ok((Cli::parse_from(arguments), config))
}

fn run() -> Result<()> {
    let (cli, config) = parse()?;
    match cli.command {
        Command::Check(check) => check.run(),
        Command::Gram(gram) => gram.run(),
        Command::Fit(fit) => fit.run(config.as_ref()),
        Command::Predict(predict) => predict.run(),
        Command::Score(score) => score.run(),
        Command::Plot(plot) => plot.run(),
        Command::Sample(sample) => sample.run(),
        Command::Replay(replay) => replay.run(),
        Command::Export(export) => export.run(),
        Command::Dynamics(dynamics) => dynamics.run(),
        Command::Spectrum(spectrum) => spectrum.run(),
        Command::Limit(limit) => limit.run(),
        Command::Info(info) => info.run(),
        Command::Completions(completions) => completions.run(Cli::command()),
    }
}

fn main() -> ExitCode {
    match run() {
        Err(error) if !output::is_closed_pipe(&error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}
