//! A basis where the data is thickest.

use alloc::vec;
use alloc::vec::Vec;

use crate::gp::zeros;
use crate::online::Basis;
use crate::{Error, Model};

const ROUNDS: usize = 20;

/// The model compressed onto the centres of at most so many clusters of its training rows (Lloyd,
/// 1982). These often beat points chosen by pivoting, which go to the data's edges first.
pub fn compress<M: AsRef<[f64]>>(
    exact: &Model<f64, M>,
    rows: &[f64],
    points: usize,
) -> Result<Model<f64, Vec<f64>>, Error> {
    let (program, inputs) = (exact.posterior().program, exact.inputs());
    // Distances are between features, so that they follow the length scales.
    let features = program.shape.features.max(1);
    let embed = |points: &[f64]| {
        let mut all = vec![0.0; points.len() / inputs * features];
        let pairs = points.chunks(inputs).zip(all.chunks_mut(features));
        pairs.for_each(|(point, own)| program.embed(&point, own));
        all
    };
    let (embedded, stride) = (embed(rows), (rows.len() / inputs / points).max(1));
    let first = rows.chunks(inputs).step_by(stride).take(points);
    let mut centres: Vec<f64> = first.flatten().copied().collect();
    for _ in 0..ROUNDS {
        let (places, mut members) = (embed(&centres), vec![0.0; points]);
        for (row, own) in rows.chunks(inputs).zip(embedded.chunks(features)) {
            let cluster = nearest(&places, own);
            members[cluster] += 1.0;
            let centre = centres[cluster * inputs..].iter_mut().zip(row);
            centre.for_each(|(mean, input)| *mean += (input - *mean) / members[cluster]);
        }
    }
    let basis = Basis::new(points);
    let memory = || zeros::<f64>(basis.memory_len(exact));
    basis.start_at(exact, centres.chunks_exact(inputs), memory()?)?.to_model(memory()?)
}

fn nearest(places: &[f64], point: &[f64]) -> usize {
    let distance = |place: &[f64]| place.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum();
    let distances = places.chunks(point.len()).map(distance).enumerate();
    distances.min_by(|a: &(_, f64), b| a.1.total_cmp(&b.1)).map_or(0, |(index, _)| index)
}
