//! Whether a fit with default settings can be believed.

mod cases;
mod drawn;

use picogp::Prediction;
use picogp::file::{AnyFile, ModelFile};
use picogp::workflow::{Fitted, Recipe, Report, Samples};

use crate::support::Rows;

fn samples(points: &Rows, targets: &Rows) -> Samples {
    let names = |stem: &str, rows: &Rows| {
        (0..rows[0].len()).map(|i| format!("{stem}{i}")).collect::<Vec<_>>()
    };
    Samples::new(&names("x", points), points.concat(), &names("y", targets), targets.concat())
        .unwrap()
}

fn with_kernel(text: &str) -> Recipe {
    Recipe { kernel: Some(Box::new(text.parse().unwrap())), ..Recipe::default() }
}

/// A fit, with its file in aligned memory.
struct Saved {
    report: Report,
    words: Vec<u64>,
}

impl Saved {
    fn new(recipe: &Recipe, samples: &Samples) -> Self {
        let Fitted { report, file, .. } = recipe.fit(samples, &|_| ()).unwrap();
        Self { report, words: bytemuck::pod_collect_to_vec(&file) }
    }

    fn file(&self) -> AnyFile<'_> {
        AnyFile::open(bytemuck::cast_slice(&self.words)).unwrap()
    }

    fn predictions(&self, points: &Rows) -> Vec<Prediction<f64>> {
        ModelFile::open(bytemuck::cast_slice(&self.words))
            .unwrap()
            .model()
            .predictions(points)
            .unwrap()
    }
}
