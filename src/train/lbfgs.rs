//! Minimising within a box by projected L-BFGS (Nocedal and Wright, chapter 7).
//!
//! The caller evaluates the function at [`Lbfgs::trial`] and reports back, so it can stop between
//! any two evaluations.

use crate::num::{Real, take};

/// The pairs of steps and gradient changes that are kept.
const HISTORY: usize = 16;
/// The most that a variable moves in one step, which for a logarithm is a factor of 12.
const LONGEST_STEP: f64 = 2.5;
/// The share of the predicted decrease that a step must deliver.
const SUFFICIENT: f64 = 1e-4;
const MAX_BACKTRACKS: u32 = 8;

pub struct Lbfgs<'m, T> {
    pub lower: &'m mut [T],
    pub upper: &'m mut [T],
    /// Where the function is wanted next, and where its gradient there goes.
    pub trial: &'m mut [T],
    pub trial_gradient: &'m mut [T],
    /// The best point of this run.
    pub point: &'m mut [T],
    /// The function there, once known.
    pub value: Option<T>,
    gradient: &'m mut [T],
    direction: &'m mut [T],
    /// Steps and gradient changes in turn, newest first.
    history: &'m mut [T],
    pairs: usize,
    step: T,
    backtracks: u32,
    /// How many steps in a row have gained little.
    stalls: u32,
}

impl<'m, T: Real> Lbfgs<'m, T> {
    pub const fn memory_len(variables: usize) -> usize {
        variables * (7 + 2 * HISTORY)
    }

    pub fn new(variables: usize, mut memory: &'m mut [T]) -> Self {
        let [lower, upper, trial, trial_gradient, point, gradient, direction] =
            [variables; 7].map(|len| take(&mut memory, len));
        let history = take(&mut memory, 2 * HISTORY * variables);
        let (value, step) = (None, T::ONE);
        Self {
            lower,
            upper,
            trial,
            trial_gradient,
            point,
            value,
            gradient,
            direction,
            history,
            pairs: 0,
            step,
            backtracks: 0,
            stalls: 0,
        }
    }

    /// Starts a new run from `trial`.
    pub fn restart(&mut self) {
        (self.value, self.pairs, self.backtracks, self.stalls) = (None, 0, 0, 0);
        self.confine_trial();
    }

    /// Takes the function at `trial`, or `None` where it has no value, and moves `trial` on.
    /// Returns false once steps gain less than `tolerance`.
    pub fn advance(&mut self, found: Option<T>, tolerance: T) -> bool {
        let Some(value) = self.value else {
            return found.is_some_and(|found| self.accept(found, tolerance));
        };
        let moves = self.trial.iter().zip(&*self.point).map(|(&to, &from)| to - from);
        let predicted =
            moves.zip(&*self.gradient).fold(T::ZERO, |sum, (step, &slope)| sum + step * slope);
        match found {
            Some(found)
                if found < value && found <= value + T::from_f64(SUFFICIENT) * predicted =>
            {
                self.stalls = if value - found < tolerance { self.stalls + 1 } else { 0 };
                self.remember();
                self.accept(found, tolerance) && self.stalls < 3
            }
            _ if self.backtracks < MAX_BACKTRACKS
                && predicted.abs() > tolerance * T::from_f64(0.01) =>
            {
                // The minimum of the parabola through what is known, within reason.
                let parabola =
                    found.map_or(T::ZERO, |found| predicted / (predicted + value - found));
                self.step *= (parabola * T::from_f64(0.5))
                    .at_least(T::from_f64(0.1))
                    .at_most(T::from_f64(0.5));
                self.backtracks += 1;
                self.place_trial();
                true
            }
            // The history may mislead, so try once without it.
            _ => core::mem::take(&mut self.pairs) > 0 && self.aim(tolerance),
        }
    }

    fn accept(&mut self, value: T, tolerance: T) -> bool {
        self.value = Some(value);
        self.point.copy_from_slice(self.trial);
        self.gradient.copy_from_slice(self.trial_gradient);
        self.aim(tolerance)
    }

    /// Adds the step to `trial` to the history, if the function curves upwards along it.
    fn remember(&mut self) {
        let len = self.point.len();
        let change =
            |i: usize| (self.trial[i] - self.point[i], self.trial_gradient[i] - self.gradient[i]);
        if (0..len).map(change).fold(T::ZERO, |sum, (s, y)| sum + s * y) > T::ZERO {
            self.history.copy_within(..2 * (HISTORY - 1) * len, 2 * len);
            for i in 0..len {
                (self.history[i], self.history[len + i]) = change(i);
            }
            self.pairs = HISTORY.min(self.pairs + 1);
        }
    }

    /// Chooses a direction and the first trial along it. Returns false if it promises nothing.
    fn aim(&mut self, tolerance: T) -> bool {
        let len = self.point.len();
        let Self { point, gradient, lower, upper, direction, .. } = self;
        // A variable that is pressed against a bound sits this step out.
        let is_free = |&i: &usize| {
            if gradient[i] > T::ZERO { point[i] > lower[i] } else { point[i] < upper[i] }
        };
        let free = (0..len).filter(is_free);
        let dot = |a: &[T], b: &[T]| free.clone().fold(T::ZERO, |sum, i| sum + a[i] * b[i]);
        let pairs = self
            .history
            .chunks_exact(2 * len.max(1))
            .take(self.pairs)
            .map(|pair| pair.split_at(len));
        let pairs = pairs
            .map(|(s, y)| (s, y, dot(s, y)))
            .enumerate()
            .filter(|(_, (_, _, sy))| *sy > T::ZERO);

        direction.fill(T::ZERO);
        free.clone().for_each(|i| direction[i] = -gradient[i]);
        let mut shares = [T::ZERO; HISTORY];
        for (age, (s, y, curvature)) in pairs.clone() {
            shares[age] = dot(s, direction) / curvature;
            free.clone().for_each(|i| direction[i] -= shares[age] * y[i]);
        }
        let largest =
            |vector: &[T]| vector.iter().fold(T::MIN_POSITIVE, |most, x| most.at_least(x.abs()));
        let unit = match pairs.clone().next() {
            Some((_, (_, y, curvature))) => curvature / dot(y, y),
            None => T::ONE / largest(direction),
        };
        direction.iter_mut().for_each(|x| *x *= unit);
        for (age, (s, y, curvature)) in pairs.rev() {
            let correction = shares[age] - dot(y, direction) / curvature;
            free.clone().for_each(|i| direction[i] += correction * s[i]);
        }

        let promise = -dot(direction, gradient);
        self.step = (T::from_f64(LONGEST_STEP) / largest(direction)).at_most(T::ONE);
        self.backtracks = 0;
        self.place_trial();
        promise > tolerance * T::from_f64(0.01)
    }

    fn place_trial(&mut self) {
        for (trial, (&from, &along)) in
            self.trial.iter_mut().zip(self.point.iter().zip(&*self.direction))
        {
            *trial = from + self.step * along;
        }
        self.confine_trial();
    }

    fn confine_trial(&mut self) {
        for (trial, (&low, &high)) in self.trial.iter_mut().zip(self.lower.iter().zip(&*self.upper))
        {
            *trial = trial.at_least(low).at_most(high);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minimise_rosenbrock(most_x: f64) -> [f64; 2] {
        let mut memory = [0.0; Lbfgs::<f64>::memory_len(2)];
        let mut search = Lbfgs::new(2, &mut memory);
        search.lower.fill(-5.0);
        search.upper.copy_from_slice(&[most_x, 5.0]);
        search.trial.copy_from_slice(&[-1.2, 1.0]);
        search.restart();
        for _ in 0..200 {
            let (x, gap) = (search.trial[0], search.trial[1] - search.trial[0].powi(2));
            search
                .trial_gradient
                .copy_from_slice(&[2.0 * (x - 1.0) - 400.0 * x * gap, 200.0 * gap]);
            if !search.advance(Some((x - 1.0).powi(2) + 100.0 * gap * gap), 1e-12) {
                return [search.point[0], search.point[1]];
            }
        }
        panic!("it did not stop");
    }

    #[test]
    fn finds_the_minimum_inside_the_box_or_on_its_edge() {
        for (most_x, expected) in [(5.0, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
            let found = minimise_rosenbrock(most_x);
            assert!((0..2).all(|i| (found[i] - expected[i]).abs() < 1e-5), "{found:?}");
        }
    }
}
