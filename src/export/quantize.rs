//! Turning a model's mean into the words of an [`IntegerModel`](crate::fixed::IntegerModel).

use alloc::vec;
use alloc::vec::Vec;

use super::probes::ranges;
use super::products::Term;
use super::table::{self, Profile};
use crate::fixed::factor::{self, ADDED, LARGEST_FEATURE, REACH, STRAIGHT};
use crate::fixed::{HEADROOM, Scale};
use crate::gp::Posterior;
use crate::kernel::{Column, Header, Kind, Line, Mode, Points, Program, Shape, Step, TILE};
use crate::num::Simd;

/// A kernel value that counts as zero.
const NEGLIGIBLE: f64 = 1e-9;
/// The distance in features by which every kernel but `rq` has fallen that far.
const USUAL_REACH: f64 = 42.0;

/// Writes a model with these scales and tables of this tolerance.
pub struct Quantizer<'a> {
    pub posterior: Posterior<'a, f64>,
    pub inputs: &'a [Scale],
    pub targets: &'a [Scale],
    pub tolerance: f64,
}

impl Quantizer<'_> {
    pub fn words(&self, terms: &[Term<'_>]) -> Vec<i32> {
        let scales = self.inputs.iter().chain(self.targets);
        let mut words: Vec<i32> = scales
            .flat_map(|scale| {
                [scale.offset as i32, (scale.offset >> 32) as i32, scale.fraction_bits]
            })
            .collect();

        let (constants, products): (Vec<_>, Vec<_>) =
            terms.iter().partition(|term| term.factors.is_empty());
        let (planes, products): (Vec<&Term<'_>>, Vec<_>) =
            products.into_iter().partition(|term| term.is_plane());
        let offsets = planes.iter().map(|term| term.scale * term.factors[0].constants[0]);
        let level: f64 = constants.iter().map(|term| term.scale).chain(offsets).sum();
        for (target, ((prior, weights), scale)) in
            self.posterior.targets().zip(self.targets).enumerate()
        {
            let slopes = planes.iter().flat_map(|term| self.slopes(term, weights));
            let trend: Vec<_> = prior.trend.iter().map(Column::decode).chain(slopes).collect();
            words.extend((target == 0).then_some(trend.len() as i32));
            let constant = prior.constant + level * weights.iter().sum::<f64>();
            // One that is out of range fails the check.
            words.push(scale.encode(constant).unwrap_or(i32::MAX));
            let unit = libm::exp2(scale.fraction_bits.into());
            words.extend(trend.into_iter().flat_map(|column| self.column(column, unit, STRAIGHT)));
        }
        products.into_iter().for_each(|term| self.write_term(term, &mut words));
        words
    }

    /// The columns whose sum is a `linear` term's part of the mean, apart from its constant.
    fn slopes(&self, term: &Term<'_>, weights: &[f64]) -> impl Iterator<Item = Column<f64>> {
        let (step, points) = (term.factors[0], self.posterior.points);
        step.columns().zip(step.features()).map(move |(column, feature)| {
            let own = (0..points.len).filter_map(|point| points.features_of(point).nth(feature));
            let slope: f64 = own.zip(weights).map(|(feature, weight)| feature * weight).sum();
            Column { scale: column.scale * term.scale * slope, ..column }
        })
    }

    fn write_term(&self, term: &Term<'_>, words: &mut Vec<i32>) {
        let factors: Vec<i32> = term.factors.iter().flat_map(|step| self.factor(step)).collect();
        let mut all_weights = Vec::new();
        words.push(factors.len() as i32);
        for ((_, weights), scale) in self.posterior.targets().zip(self.targets) {
            // A product keeps its top 32 bits, of which a kernel's 1 is a quarter.
            let unit = libm::ldexp(term.scale, scale.fraction_bits + 2 - HEADROOM as i32);
            let weights = &weights[..self.posterior.points.len];
            let shift = shift_for(unit * weights.iter().fold(0.0, |most, w| w.abs().max(most)));
            words.push(shift);
            all_weights
                .extend(weights.iter().map(|weight| nearest(libm::ldexp(unit * weight, shift))));
        }
        words.extend(all_weights.into_iter().chain(factors));
    }

    fn factor(&self, step: &Step<'_, f64>) -> Vec<i32> {
        let (points, own) = (self.posterior.points, step.features());
        let row = |point| points.features_of(point).skip(own.start).take(own.len());
        let rows: Vec<f64> = (0..points.len).flat_map(row).collect();

        let radii = match step.kind() {
            Some(Kind::Periodic) => step.constants,
            Some(Kind::Cosine) => &[1.0],
            _ => &[],
        };
        let profile = |squared_distance| value_at(step, squared_distance);
        let unit = f64::from(REACH) / reach(&profile, &ranges(&rows, own.len()), radii);
        let table = table::fit(&|x| profile(x * 65536.0 / (unit * unit)), self.tolerance);

        let columns = step.columns().len();
        let mut words =
            vec![own.len() as i32, columns as i32, table.bits as i32, table.octaves as i32];
        for (index, column) in step.columns().enumerate() {
            let turn = libm::exp2(32.0);
            // Circles belong to the last columns.
            words.extend(match (index + radii.len()).checked_sub(columns) {
                _ if radii.is_empty() => self.column(column, unit, STRAIGHT),
                Some(circle) => self.column(column, turn, nearest(radii[circle] * unit)),
                None => self.column(column, turn, ADDED),
            });
        }
        words.extend(table.cubics.as_flattened());
        words.extend(rows.iter().map(|feature| nearest(feature * unit)));
        words
    }

    /// A column whose value is in so many steps to a unit.
    fn column(&self, column: Column<f64>, steps: f64, role: i32) -> factor::Column {
        let scale = self.inputs[column.input];
        let origin = scale.encode(column.origin.high + column.origin.low).unwrap_or(i32::MAX);
        let slope = libm::ldexp(column.scale * steps, -scale.fraction_bits);
        let shift = shift_for(slope.abs());
        [column.input as i32, origin, nearest(libm::ldexp(slope, shift)), shift, role]
    }
}

/// The distance at which a table ends: where the kernel has died away, or past any that occurs.
fn reach(profile: &Profile<'_>, ranges: &[[f64; 2]], radii: &[f64]) -> f64 {
    let diagonal = ranges.iter().fold(0.0, |norm, [low, high]| libm::hypot(norm, high - low));
    let farthest = match radii {
        [] => USUAL_REACH.max(2.0 * diagonal),
        _ => 2.001 * radii.iter().fold(0.0, |norm, &radius| libm::hypot(norm, radius)),
    };
    let mut trials = (0..).map(|i| libm::exp2(f64::from(i) / 16.0)).take_while(|&r| r < farthest);
    // A cosine passes through zero without dying away.
    let has_died = |r: f64| profile(r * r).abs() < NEGLIGIBLE;
    let reach = trials.find(|&r| has_died(r) && has_died(farthest)).unwrap_or(farthest);
    // A query whose feature is cut off must still be out of every point's reach.
    let largest = ranges.as_flattened().iter().chain(radii).fold(0.0, |most, x| x.abs().max(most));
    reach.max(largest / f64::from(LARGEST_FEATURE / REACH - 1))
}

/// A step's own value between two points whose features are this far apart.
fn value_at(step: &Step<'_, f64>, squared_distance: f64) -> f64 {
    if step.kind() == Some(Kind::Cosine) {
        return 1.0 - 0.5 * squared_distance;
    }
    let header = Header {
        kind: step.kind(),
        mode: Mode::Set,
        slot: 0,
        term: 0,
        scale: 1.0,
        constants: step.constants.len(),
        inputs: 0,
        features: 1,
    };
    let (code, mut shape) = ([&header.encode(), step.constants].concat(), Shape::empty(0));
    shape.extend(&header);
    let (points, mut values) = (Points::new(&[0.0; TILE], 1, 1), [0.0; TILE]);
    let line = Line { points, query: &[libm::sqrt(squared_distance)] };
    Program::<f64> { code: &code, shape: &shape }.evaluate(Simd::PORTABLE, line, &mut values);
    values[0]
}

/// The most bits that a number of this size can gain and still be an `i32`.
fn shift_for(size: f64) -> i32 {
    (0..64).rev().find(|&shift| libm::ldexp(size, shift) < f64::from(i32::MAX)).unwrap_or(0)
}

fn nearest(value: f64) -> i32 {
    libm::round(value) as i32
}
