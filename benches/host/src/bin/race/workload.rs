//! The rows of the table, and their inputs.

use std::path::Path;

use anyhow::Result;
use compare_host::{Problem, Task};
use fastrand::Rng;

/// Powers of two slow some peers, so each large one has a neighbour.
const SIZES: [usize; 7] = [32, 100, 128, 500, 512, 2000, 2048];
const NOISE_SD: f64 = 0.1;

pub struct Workload {
    pub name: String,
    task: Task,
    n: usize,
    d: usize,
    queries: usize,
}

impl Workload {
    pub fn all() -> Vec<Self> {
        let rows = [
            ("fit", Task::Fit, 100),
            ("mean1", Task::Mean, 1),
            ("mean1000", Task::Mean, 1000),
            ("variance1", Task::Variance, 1),
            ("variance1000", Task::Variance, 1000),
            ("gradient", Task::Gradient, 1),
            ("add", Task::Add, 100),
        ];
        let rbf = rows.into_iter().flat_map(|(row, task, queries)| {
            SIZES.map(|n| Self { name: format!("{row}-{n}"), task, n, d: 8, queries })
        });
        let gram =
            |d| Self { name: format!("nngp-gram-d{d}"), task: Task::Gram, n: 2048, d, queries: 0 };
        let conv =
            Self { name: "conv-gram".into(), task: Task::ConvGram, n: 100, d: 64, queries: 0 };
        let train =
            Self { name: "train-concrete".into(), task: Task::Train, n: 0, d: 8, queries: 0 };
        rbf.chain([8, 784].map(gram)).chain([conv, train]).collect()
    }

    pub fn peers(&self) -> &'static [&'static str] {
        match self.task {
            Task::Gram => &["numpy"],
            Task::ConvGram => &["neural-tangents"],
            Task::Train => &["scikit-learn"],
            Task::Add | Task::Gradient => &["gprx", "numpy"],
            _ => &["gprx", "egobox-gp", "numpy"],
        }
    }

    /// How far answers may differ. Two searches stop at slightly different places, and a
    /// likelihood is in the thousands.
    pub fn tolerance(&self) -> f64 {
        match self.task {
            Task::Train => 0.01,
            Task::Gradient => 1e-5,
            _ => 1e-7,
        }
    }

    /// `None` if it needs data that was not given.
    pub fn problem(&self) -> Result<Option<Problem>> {
        let &Self { task, n, d, queries, .. } = self;
        let mut rng = Rng::with_seed(1);
        let mut points = |count| (0..count * d).map(|_| 2.0 * rng.f64() - 1.0).collect::<Vec<_>>();
        let (mut x, z) = (points(n), points(queries));
        let target = |x: &[f64]| (0.5 * x.iter().sum::<f64>()).sin() + NOISE_SD * normal(&mut rng);
        let mut y: Vec<f64> = x.chunks(d).map(target).collect();
        if task == Task::Train {
            let Some(folder) = std::env::var_os("PICOGP_DATA") else { return Ok(None) };
            let table = std::fs::read_to_string(Path::new(&folder).join("concrete.csv"))?;
            // Every tenth row is held out, as in the tests' reference.
            for (_, row) in table.lines().skip(1).enumerate().filter(|(i, _)| i % 10 != 0) {
                x.extend(row.split(',').map(str::parse).collect::<Result<Vec<f64>, _>>()?);
                y.extend(x.pop());
            }
        }
        Ok(Some(Problem {
            task,
            d,
            x,
            y,
            z,
            noise: NOISE_SD * NOISE_SD,
            l: 1.5,
            depth: if task == Task::ConvGram { 3 } else { 5 },
            w: 2.0,
            b: 0.05,
        }))
    }
}

/// Twelve uniform draws sum to a variance of one, and are close enough to Gaussian.
fn normal(rng: &mut Rng) -> f64 {
    (0..12).map(|_| rng.f64() - 0.5).sum()
}
