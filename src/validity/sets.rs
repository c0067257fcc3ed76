//! The sets of points that a search tries, and the moves of its descent.

use alloc::vec;
use alloc::vec::Vec;

use crate::num::Random;

pub type Points = Vec<Vec<f64>>;

/// Each draws up to so many points, about a unit apart.
pub const FAMILIES: [fn(&mut Sets, usize) -> Points; 4] =
    [Sets::scattered, Sets::lattice, Sets::near_duplicates, Sets::opposites];

/// Only a lattice gains from more points than this.
const FEW: usize = 16;

pub struct Sets {
    pub random: Random,
    /// For each input, a distance over which the function changes.
    pub lengths: Vec<f64>,
}

impl Sets {
    /// Points of one family: mostly at the function's own scale, and sometimes far from it.
    pub fn draw(&mut self, family: usize, most: usize) -> Points {
        let mut points = FAMILIES[family](self, most);
        let (scale, offset) = match self.random.below(16) {
            0 => (self.octaves(-30.0, 30.0), 0.0),
            1 | 2 => (self.octaves(-10.0, 10.0), 0.0),
            3 => (self.octaves(-2.0, 4.0), self.octaves(0.0, 20.0)),
            4..8 => (self.octaves(-2.0, 4.0), self.octaves(-2.0, 4.0)),
            _ => (self.octaves(-2.0, 4.0), 0.0),
        };
        let centre = self.vector(offset);
        for point in &mut points {
            for ((x, centre), length) in point.iter_mut().zip(&centre).zip(&self.lengths) {
                *x = length * (centre + scale * *x);
            }
        }
        points
    }

    /// The same points stretched a little, or with one of them moved.
    pub fn neighbour(&mut self, points: &Points) -> Points {
        let (mut moved, step) = (points.clone(), self.octaves(-6.0, 0.0));
        if self.random.below(points.len().min(8)) > 0 && points.len() <= 2 * FEW {
            let [chosen, other] = [(); 2].map(|()| self.random.below(points.len()));
            let gaps = points[chosen].iter().zip(&points[other]).zip(&self.lengths);
            let reach = gaps.map(|((x, z), length)| (x - z).abs() / length).fold(0.0, f64::max);
            let shift = self.vector(step * if reach > 0.0 { reach } else { 1.0 });
            for ((x, shift), length) in moved[chosen].iter_mut().zip(shift).zip(&self.lengths) {
                *x += shift * length;
            }
        } else {
            let factors: Vec<f64> = match self.random.below(2) {
                0 => vec![self.octaves(-step, step); self.lengths.len()],
                _ => self.vector(step).into_iter().map(f64::exp2).collect(),
            };
            for point in &mut moved {
                point.iter_mut().zip(&factors).for_each(|(x, factor)| *x *= factor);
            }
        }
        moved
    }

    fn octaves(&mut self, low: f64, high: f64) -> f64 {
        self.random.between(low, high).exp2()
    }

    fn vector(&mut self, size: f64) -> Vec<f64> {
        (0..self.lengths.len()).map(|_| self.random.between(-size, size)).collect()
    }

    fn count(&mut self, most: usize) -> usize {
        2 + self.random.below(most - 1)
    }

    fn scattered(&mut self, most: usize) -> Points {
        (0..self.count(most.min(FEW))).map(|_| self.vector(1.5)).collect()
    }

    /// In one to three directions, which are inputs or else random. Half are as large as may be.
    fn lattice(&mut self, most: usize) -> Points {
        let inputs = self.lengths.len();
        let directions = [1, 2, 2, 3][self.random.below(4)].min(inputs).min(most.ilog2() as usize);
        let widest = ((most as f64).powf(1.0 / directions as f64) + 1e-9) as usize;
        let side = [widest, self.count(widest)][self.random.below(2)].min(FEW);
        let (first, is_skew) = (self.random.below(inputs), self.random.below(4) == 0);
        let mut points = vec![vec![0.0; inputs]];
        for direction in 0..directions {
            let mut step = self.vector(if is_skew { 0.7 } else { 0.0 });
            step[(first + direction) % inputs] = 1.0;
            let along = |point: &Vec<f64>, place: usize| {
                point.iter().zip(&step).map(|(x, step)| x + step * place as f64).collect()
            };
            points = (0..side * points.len()).map(|i| along(&points[i / side], i % side)).collect();
        }
        points
    }

    fn near_duplicates(&mut self, most: usize) -> Points {
        let mut points = self.scattered(most);
        for i in 1..points.len() {
            let gap = [0.0, self.octaves(-30.0, -2.0), self.octaves(-8.0, -1.0), 1.0];
            let gap = gap[self.random.below(gap.len())];
            points[i] = points[i].iter().zip(&points[i - 1]).map(|(x, z)| z + gap * x).collect();
        }
        points
    }

    /// Pairs on a line through the origin, where angles are 0 or π.
    fn opposites(&mut self, most: usize) -> Points {
        let mut points = self.scattered(most);
        for i in (1..points.len()).step_by(2) {
            let factor = [-1.0, -1.0, 0.0, self.random.between(-2.0, 2.0)][self.random.below(4)];
            points[i] = points[i - 1].iter().map(|x| factor * x).collect();
        }
        points
    }
}
