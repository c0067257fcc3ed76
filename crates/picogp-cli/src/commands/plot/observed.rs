//! Panels that compare predictions with what was observed.

use anyhow::{Context, Result, ensure};
use picogp::Real;

use super::{Known, Subject};
use crate::chart::{Axis, GREY, Marks, Panel, Scale, colour, ends};
use crate::kernel_text::KernelText;
use crate::model_file::target_names;
use crate::output::rounded;

/// The groups of rows, by confidence, whose accuracy is drawn.
const GROUPS: usize = 10;

impl<T: Real> Subject<'_, T> {
    pub fn observed(&self) -> Result<Vec<Panel>> {
        let model = self.file.model();
        let known = self.known.last().context("the model file holds no data; give DATA.csv")?;
        let (means, rows) = if known.is_training {
            (self.left_out()?, "each row from the others")
        } else {
            (model.means(known.inputs.chunks_exact(model.inputs()))?, "new rows")
        };
        if self.file.classifier().is_some() {
            return Ok(vec![self.reliability(means, known, rows)]);
        }
        let names = target_names(self.file);
        let panel = |&target: &usize| {
            let pairs = known.targets.iter().zip(&means).skip(target).step_by(names.len());
            let dots: Vec<[f64; 2]> =
                pairs.map(|(&reading, mean)| [reading, mean.to_f64()]).collect();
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

    /// The means for each training row from a fit to the others, by the recipe that `fit` saved.
    fn left_out(&self) -> Result<Vec<T>> {
        let (model, cannot) = (
            self.file.model(),
            "this model cannot be fitted again without each row; give DATA.csv",
        );
        ensure!(model.variance_method().has_factor(), cannot);
        let (text, data) =
            self.file.kernel_text().zip(self.file.training_data()).context(cannot)?;
        let text = KernelText::parse(text)?;
        let left_out = self.file.gp(&text.kernel).leave_one_out::<f64>(
            data.inputs.chunks_exact(model.inputs()),
            data.targets.chunks_exact(model.targets()),
        )?;
        Ok(left_out.iter().map(|row| T::from_f64(row.mean)).collect())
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
