//! Panels that compare predictions with what was observed.

use anyhow::{Context, Result, anyhow};
use picogp::{Prediction, Real};

use super::{Known, Source, Subject};
use crate::chart::{Axis, GREY, Marks, Panel, Scale, colour, ends};
use crate::model_file::target_names;
use crate::output::rounded;

/// The groups of rows, by confidence, whose accuracy is drawn.
const GROUPS: usize = 10;

impl<T: Real> Subject<'_, T> {
    pub fn observed(&self) -> Result<Vec<Panel>> {
        let model = self.file.model();
        let known = self.known.last().context("the model file holds no data; give DATA.csv")?;
        let (means, rows) = if known.source == Source::Training {
            (self.left_out()?.iter().map(|at| at.mean).collect(), "each row from the others")
        } else {
            (model.means(known.inputs.chunks_exact(model.inputs()))?, "new rows")
        };
        if self.file.classifier().is_some() {
            return Ok(vec![self.reliability(means, known, rows)]);
        }
        let names = target_names(self.file);
        let panel = |&target: &usize| {
            let pairs = known.targets.iter().zip(&means).skip(target).step_by(names.len());
            let dots: Vec<[f64; 2]> = pairs
                .filter(|own| !own.0.is_nan())
                .map(|(&reading, mean)| [reading, mean.to_f64()])
                .collect();
            let squares: f64 = dots.iter().map(|[reading, mean]| (reading - mean).powi(2)).sum();
            let title = format!("{rows}: rmse {}", rounded((squares / dots.len() as f64).sqrt()));
            let [x, y] = ["observed", "predicted"]
                .map(|what| Axis::new(format!("{what} {}", names[target]), Scale::Linear));
            let diagonal = ends(dots.concat()).map(|end| [end; 2]);
            let mut panel = Panel::new(title, x, y);
            panel.add("", colour(0), Marks::Dots(dots));
            panel.add("a perfect prediction", GREY, Marks::Dashes(diagonal.into()));
            panel
        };
        Ok(self.targets.iter().map(panel).collect())
    }

    /// What a fit to the other rows predicts for each of the model's own.
    pub fn left_out(&self) -> Result<Vec<Prediction<T>>> {
        let found = self.file.left_out().map_err(|error| anyhow!("{error}; give DATA.csv"))?;
        let own = |at: &Prediction<f64>| {
            let [mean, variance, noise] = [at.mean, at.variance, at.noise].map(T::from_f64);
            Prediction { mean, variance, noise }
        };
        Ok(found.iter().map(own).collect())
    }

    /// How often a classifier is right against how sure it is.
    fn reliability(&self, scores: Vec<T>, known: &Known, rows: &str) -> Panel {
        let (probabilities, chosen) = self.decide(scores);
        let each =
            probabilities.chunks(self.file.model().targets()).zip(chosen).zip(&known.targets);
        let outcomes = each.map(|((own, chosen), &class)| {
            [own[chosen].to_f64(), f64::from(chosen == class as usize)]
        });
        let mut outcomes: Vec<[f64; 2]> = outcomes.collect();
        outcomes.sort_by(|a, b| a[0].total_cmp(&b[0]));
        let average = |group: &[[f64; 2]]| {
            [0, 1].map(|i| group.iter().map(|own| own[i]).sum::<f64>() / group.len() as f64)
        };
        let groups: Vec<[f64; 2]> =
            outcomes.chunks(outcomes.len().div_ceil(GROUPS)).map(average).collect();

        let title = format!("{rows}: accuracy {}", rounded(average(&outcomes)[1]));
        let [x, y] = ["probability of the predicted class", "share that is right"]
            .map(|name| Axis::new(name, Scale::Linear));
        let mut panel = Panel::new(title, x, y);
        panel.add(
            "honest probabilities",
            GREY,
            Marks::Dashes(vec![[groups[0][0].min(0.5); 2], [1.0; 2]]),
        );
        panel.add("", colour(0), Marks::Line(groups.clone()));
        panel.add("a tenth of the rows", colour(0), Marks::Dots(groups));
        panel
    }
}
