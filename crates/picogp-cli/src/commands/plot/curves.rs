//! Panels that show a model along a slice.

use anyhow::Result;
use clap::Args;
use picogp::workflow::Z_95;
use picogp::{Belief, Model, Prediction, Real};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::SeedableRng;

use super::Subject;
use super::slices::Slice;
use crate::chart::{Axis, Marks, Panel, Scale, colour};
use crate::kernel_text::KernelText;
use crate::model_file::{label_column, target_names};

const FEW_ROWS: usize = 1000;

#[derive(Args)]
#[command(next_help_heading = "Samples")]
pub struct Draws {
    /// How many draws
    #[arg(short = 'n', long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u16).range(1..=200))]
    count: u16,
    /// The same seed gives the same draws
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Draw from the prior, before the training data
    #[arg(long)]
    prior: bool,
}

impl<T: Real> Subject<'_, T> {
    pub fn fit(&self, target: usize, slice: &Slice) -> Result<Panel> {
        let (whole, mut panel) = (self.file.model(), self.panel(&slice.title, target, slice));
        let model = whole.target(target)?;
        add_bands(&mut panel, &model, slice, true)?;
        let mean = curve(slice, &model.means(slice.points())?);
        // A few dots would be lost under the line, and many would bury it.
        if self.known.iter().all(|known| known.inputs.len() <= FEW_ROWS * model.inputs()) {
            panel.add("mean", colour(0), mean);
            self.add_data(&mut panel, target, slice)?;
        } else {
            self.add_data(&mut panel, target, slice)?;
            panel.add("mean", colour(0), mean);
        }
        Ok(panel)
    }

    pub fn term(&self, target: usize, term: usize, slice: &Slice) -> Result<Panel> {
        let text = self.file.kernel_text().map(KernelText::parse).transpose()?;
        let text =
            text.and_then(|text| text.kernel.terms().nth(term).map(|term| format!(": {term}")));
        let mut panel =
            self.panel(&format!("term {}{}", term + 1, text.unwrap_or_default()), target, slice);
        let whole = self.file.model();
        let own = whole.target(target)?;
        let model = own.term(term)?;
        add_bands(&mut panel, &model, slice, false)?;
        panel.add("mean", colour(0), curve(slice, &model.means(slice.points())?));
        Ok(panel)
    }

    pub fn samples(&self, target: usize, slice: &Slice, draws: &Draws) -> Result<Panel> {
        let (whole, mut panel) = (self.file.model(), self.panel(&slice.title, target, slice));
        let (model, points) = (whole.target(target)?, slice.points().len());
        let belief = if draws.prior { Belief::Prior } else { Belief::Posterior };
        let mut drawn = vec![T::ZERO; points * usize::from(draws.count)];
        model.sample(
            belief,
            slice.points(),
            &mut Xoshiro256PlusPlus::seed_from_u64(draws.seed),
            &mut drawn,
        )?;
        for (i, draw) in drawn.chunks(points).enumerate() {
            panel.add("", colour(i), curve(slice, draw));
        }
        if !draws.prior {
            self.add_data(&mut panel, target, slice)?;
        }
        Ok(panel)
    }

    /// A classifier's probabilities. With one input, each row is a dot above them in its class's colour.
    pub fn probabilities(&self, slice: &Slice) -> Result<Panel> {
        let (model, labels) = (self.file.model(), target_names(self.file));
        let y = Axis::new(format!("probability of {}", label_column(self.file)), Scale::Linear);
        let mut panel = Panel::new(&slice.title, slice.axis.clone(), y.between([-0.03, 1.08]));
        let probabilities = self.decide(model.means(slice.points())?).0;
        for (class, label) in labels.iter().enumerate() {
            let own: Vec<T> =
                probabilities[class..].iter().step_by(labels.len()).copied().collect();
            panel.add(label, colour(class), curve(slice, &own));
            if model.inputs() == 1 {
                let rows =
                    self.known.iter().flat_map(|known| known.inputs.iter().zip(&known.targets));
                let dots = rows.filter(|&(_, &own)| own as usize == class).map(|(&x, _)| [x, 1.04]);
                panel.add("", colour(class), Marks::Dots(dots.collect()));
            }
        }
        Ok(panel)
    }

    /// A classifier's probabilities, from its scores, and the likeliest class of each row.
    pub fn decide(&self, mut scores: Vec<T>) -> (Vec<T>, Vec<usize>) {
        let Some(classifier) = self.file.classifier() else { return (scores, Vec::new()) };
        let classes =
            scores.chunks_mut(classifier.classes()).map(|row| classifier.decide(row)).collect();
        (scores, classes)
    }

    fn panel(&self, title: &str, target: usize, slice: &Slice) -> Panel {
        Panel::new(
            title,
            slice.axis.clone(),
            Axis::new(&target_names(self.file)[target], Scale::Linear),
        )
    }

    /// Rows off the slice are moved onto it, each keeping its distance from the model's mean.
    fn add_data(&self, panel: &mut Panel, target: usize, slice: &Slice) -> Result<()> {
        let whole = self.file.model();
        let (model, inputs) = (whole.target(target)?, whole.inputs());
        for known in &self.known {
            let xs = || known.inputs.chunks(inputs).map(|row| row[slice.along]);
            let readings = known.targets.chunks(whole.targets()).map(|row| row[target]);
            let mut dots: Vec<[f64; 2]> = xs().zip(readings).map(Into::into).collect();
            let (name, colour) = known.source.style();
            let mut name = name.to_string();
            if inputs > 1 {
                let own = model.means(known.inputs.chunks_exact(inputs))?;
                let moved = model.means(slice.at(xs()).chunks_exact(inputs))?;
                for (dot, (own, moved)) in dots.iter_mut().zip(own.iter().zip(moved)) {
                    let (own, moved) = (own.to_f64(), moved.to_f64());
                    dot[1] =
                        if model.is_log() { dot[1] * moved / own } else { dot[1] + moved - own };
                }
                name += ", moved onto the slice";
            }
            panel.add(name, colour, Marks::dots(dots));
        }
        Ok(())
    }
}

fn curve<T: Real>(slice: &Slice, values: &[T]) -> Marks {
    Marks::Line(slice.xs().zip(values).map(|(x, y)| [x, y.to_f64()]).collect())
}

fn add_bands<T: Real>(
    panel: &mut Panel,
    model: &Model<T, &[T]>,
    slice: &Slice,
    with_noise: bool,
) -> Result<()> {
    // Under CG each point takes a whole solve.
    let stride = if model.variance_method().has_factor() { 1 } else { slice.points().len() / 50 };
    let points: Vec<f64> = slice.points().step_by(stride).flatten().copied().collect();
    let predictions = model.predictions(points.chunks_exact(model.inputs()))?;
    let band = |sd: fn(Prediction<T>) -> T| {
        let spans = slice.xs().step_by(stride).zip(&predictions).map(|(x, &at)| {
            let (mean, reach) = (at.mean.to_f64(), Z_95 * sd(at).to_f64());
            let end = |reach: f64| {
                if model.is_log() { mean * (reach / mean).exp() } else { mean + reach }
            };
            [x, end(-reach), end(reach)]
        });
        Marks::Band(spans.collect())
    };
    if with_noise {
        panel.add("95% of readings", colour(5), band(Prediction::sd_obs));
    }
    panel.add("95% for the function", colour(0), band(Prediction::sd));
    Ok(())
}
