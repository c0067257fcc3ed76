//! `picogp sample`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use picogp::file::ModelFile;
use picogp::{Belief, Real};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use crate::model_file::{WithModel, open_table, run_on_model, target_names};
use crate::output::Csv;
use crate::progress;
use crate::table::{Reading, explain_at_line};

/// The most points, since a rough kernel takes time as their cube.
const MOST_POINTS: usize = 8192;
/// The most numbers to draw, in 2 GiB.
const MOST_NUMBERS: usize = 1 << 28;

/// Print random draws of the function at each row of a table, as CSV with a column for each draw
#[derive(Args)]
#[command(after_help = "Example:\n  picogp sample sensor.pgp grid.csv --count 10 --seed 7")]
pub struct Sample {
    /// A model file
    model: PathBuf,
    /// The points; columns are found by name, and `-` is standard input
    #[arg(value_name = "POINTS.csv")]
    points: PathBuf,
    /// How many draws
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// The same seed gives the same draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw from the prior, before the training data
    #[arg(long)]
    prior: bool,
    #[command(flatten)]
    reading: Reading,
}

impl Sample {
    pub fn run(self) -> Result<()> {
        run_on_model(&self.model, &self)
    }
}

impl WithModel for Sample {
    fn run_on<T: Real>(&self, file: &ModelFile<'_, T>) -> Result<()> {
        ensure!(file.classifier().is_none(), "a classifier has no function to draw; use `predict`");
        let (model, (mut table, columns)) =
            (file.model(), open_table(file, &self.points, &self.reading, false)?);
        table.keeps_blank_rows = true;
        let rows = table.read_all(&columns)?;
        let (points, count) = (rows.lines.len(), self.count as usize);
        ensure!(
            points <= MOST_POINTS,
            "a joint draw is limited to {MOST_POINTS} points, and {} has {points}",
            table.title
        );
        let numbers = (points + 8).saturating_mul(count).saturating_mul(model.targets());
        ensure!(
            numbers <= MOST_NUMBERS,
            "that is too many numbers to draw at once; lower `--count`"
        );

        let belief = if self.prior { Belief::Prior } else { Belief::Posterior };
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.seed);
        let mut draws = vec![T::ZERO; points * count * model.targets()];
        for (target, draws) in draws.chunks_mut(points * count).enumerate() {
            let own = model.target(target)?;
            let drawn =
                progress::during("drawing", || own.sample(belief, rows.points(), &mut rng, draws));
            drawn.map_err(|error| explain_at_line(error, &table.title, &rows.lines))?;
        }

        let names = target_names(file)
            .into_iter()
            .flat_map(|y| (1..=count).map(move |i| format!("{y}_sample{i}")));
        let names: Vec<String> = names.collect();
        let (mut csv, mut point) = (Csv::new(), 0);
        csv.header(&names)?;
        for is_complete in rows.completeness() {
            if is_complete {
                csv.cells(&draws[point..].iter().step_by(points).copied().collect::<Vec<T>>())?;
                csv.end_row()?;
                point += 1;
            } else {
                csv.empty_row(names.len())?;
            }
        }
        csv.finish()
    }
}
