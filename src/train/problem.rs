//! An objective and its gradient, on data that is prepared once.

use super::cycles::Cycles;
use super::directions::{Collector, Slopes};
use super::objectives::Fit;
use super::pass::Pass;
use super::plan::{Parts, Plan};
use super::scales::spacing;
use super::weights::Weights;
use super::{Objective, Training};
use crate::gp::{Centred, Data, Error, Gp, Groups, PointList, Priors, Signal, Solution, System};
use crate::kernel::{Coordinate, Point, Points, Program, Shape};
use crate::linalg::Factor;
use crate::num::{Random, Real, take, to_alignment};
use crate::syntax::Expr;

/// An objective's value, and how near the kernel is to the limit of a precision.
#[derive(Clone, Copy)]
pub struct Evaluation<T> {
    pub objective: T,
    pub penalty: T,
    /// How far the prior is below its peak, in its logarithm.
    pub improbability: T,
    /// The rows that it was evaluated on.
    pub rows: usize,
}

pub struct Problem<'a, T, X, Y> {
    pub gp: Gp<'a>,
    pub data: Data<X, Y>,
    pub objective: Objective,
    plan: Plan,
    pub priors: Priors<'a, T>,
    groups: Groups<'a>,
    work: &'a mut [T],
    /// The least noise that is not penalised, over the kernel's largest variance.
    pub least_noise_ratio: T,
    /// The least noise that the scatter of repeated readings is taken to show, over the targets'
    /// variance.
    pub least_scatter: T,
    /// What stands in for a noise of zero.
    pub noise_floor: T,
}

impl<'a, T: Real, X: PointList, Y: PointList> Problem<'a, T, X, Y> {
    pub fn new(
        training: &Training<'a>,
        (kernel, plan): (Expr<'_>, Plan),
        data: Data<X, Y>,
        mut memory: &'a mut [T],
    ) -> Result<Self, Error> {
        // One factor serves all the targets here, so they cannot each have their own noise.
        let mut gp = training.gp;
        if gp.tuning.stride > 1 {
            gp.tuning.multiples = &[];
        }
        let noises = Gp { kernel, ..gp }.noises::<T>(data.rows())?;
        let [records, groups] =
            [plan.priors, Groups::memory_len(plan.rows)].map(|len| take(&mut memory, len));
        gp.mean.write_priors(kernel, &data, records, memory)?;

        // Repeats merge exactly, provided that they share a noise and are not left out one by one.
        let has_noise = noises.least > T::ZERO;
        let mut groups =
            if has_noise && noises.each.is_none() && training.objective != Objective::LeaveOneOut {
                Groups::of_equal(&data.points, groups)
            } else {
                Groups::separate(plan.rows, groups)
            };
        let mut random = Random::new(training.seed);
        groups.shuffle(|limit| random.below(limit));
        if training.objective == Objective::Posterior {
            groups.drop_copies(&data.targets);
        }

        let (priors, skipped) =
            (Priors::new::<{ crate::ALL_KERNELS }>(records, data.outputs), to_alignment(memory));
        let (objective, work) = (training.objective, &mut memory[skipped..]);
        Ok(Self {
            gp,
            data,
            objective,
            plan,
            priors,
            groups,
            work,
            least_noise_ratio: T::ZERO,
            least_scatter: T::ZERO,
            noise_floor: T::ZERO,
        })
    }

    pub fn distinct_points(&self) -> usize {
        self.groups.len()
    }

    /// The most points that it can be evaluated on.
    pub fn points(&self) -> usize {
        self.groups.len().min(self.plan.points)
    }

    /// Shows `look` the kernel compiled, on the first so many points.
    pub fn inspect<R>(
        &mut self,
        kernel: Expr<'_>,
        points: usize,
        look: impl FnOnce(Program<'_, T>, Points<'_, T>) -> R,
    ) -> Result<R, Error> {
        let Parts { tiles, code, spare, .. } = self.plan.divide(points, self.work);
        let shape = &mut Shape::empty(0);
        let program = Gp { kernel, ..self.gp }.compile_on(&self.data.points, code, shape)?;
        Ok(look(
            program,
            program.embed_all(self.groups.first(points).points(&self.data.points), tiles, spare),
        ))
    }

    /// The reference target less its prior mean, ready to be searched for cycles along an input.
    /// The second number is a unit of their periods, in the kernel's units.
    pub fn cycles(&mut self, input: usize) -> Option<(Cycles<'_, T>, T)> {
        let (points, moments) = (self.points(), self.data.points.moments::<T>(input));
        let gap = spacing::<T>(&self.data.points, input)? / moments.unit();
        let Parts { diagonals, packed, .. } = self.plan.divide(points, self.work);
        let (places, readings) = diagonals.split_at_mut(points);
        let (selection, reference) = (self.groups.first(points), self.priors.reference());
        let prior = self.priors.iter().nth(reference)?;
        let rows = selection.points(&self.data.points).zip(selection.points(&self.data.targets));
        for ((point, targets), (x, y)) in rows.zip(places.iter_mut().zip(&mut *readings)) {
            *x = point.input(input).offset_from(moments.mean) / moments.unit();
            *y = prior.centre(&point, targets.input(reference));
        }
        let cycles = Cycles::new(places, readings, gap, self.groups.len(), packed);
        Some((cycles, if self.gp.standardize { T::ONE } else { moments.unit() }))
    }

    /// Evaluates on the first so many points. The gradient is of the objective less the penalty, by
    /// the logarithms of the kernel's parameters.
    pub fn evaluate(
        &mut self,
        kernel: Expr<'_>,
        count: usize,
        gradient: Option<&mut [T]>,
    ) -> Result<Evaluation<T>, Error> {
        let (gp, simd, selection) =
            (Gp { kernel, ..self.gp }, self.gp.simd, self.groups.first(count));
        let parts = self.plan.divide(count, self.work);
        let Parts { workers, alphas, partners, packed, energies, spare, .. } = parts;
        let shape = &mut Shape::empty(0);
        let program = gp.compile_on(&self.data.points, parts.code, shape)?;
        let points = program.embed_all(selection.points(&self.data.points), parts.tiles, spare);
        let signal = Signal::new(program, points)?;
        let mut noises = gp.noises(self.data.rows())?;
        if noises.least == T::ZERO {
            (noises.shared, noises.least) = (self.noise_floor, self.noise_floor);
        }
        let centred = Centred::new(&self.data, selection, self.priors, noises, parts.centred);

        let Centred { values, noise, .. } = centred;
        let system = System { simd, program, points, signal, noise, values, priors: self.priors };
        system.factorize(
            gp.jitter,
            &mut Solution { packed, weights: alphas, energies },
            workers,
        )?;
        let least_scatter = self.least_scatter / noises.least;
        let fit = Fit {
            least_scatter,
            gp,
            factor: Factor { packed, order: count },
            priors: self.priors,
            centred: &centred,
            alphas,
        };
        let (objective, middle, scatter_slope) = match self.objective {
            Objective::Posterior | Objective::Marginal => fit.marginal(energies, partners),
            Objective::LeaveOneOut => fit.leave_one_out(parts.diagonals, partners, workers),
        };

        // The penalty is rows·excess², which outweighs the likelihood's pull of at most rows/2 for
        // each target by the time that the noise is a quarter too small.
        let stiffness = T::from_count(centred.rows * self.data.outputs);
        let ratio = self.least_noise_ratio * signal.largest / noises.least;
        let excess = if ratio > T::ONE { ratio.ln() } else { T::ZERO };
        let evaluation = Evaluation {
            objective,
            improbability: T::ZERO,
            penalty: stiffness * excess * excess,
            rows: centred.rows,
        };
        let pull = T::from_f64(2.0) * stiffness * excess;
        let Some(gradient) = gradient else { return Ok(evaluation) };

        let slopes = Slopes::new(
            kernel,
            program,
            (selection.points(&self.data.points), points),
            parts.slopes,
            spare,
        );
        let weights = Weights { factor: fit.factor, middle, alphas, partners };
        // A point's noise is a multiple of the shared noise, unless rows were given their own.
        let noise_share = |point: usize| {
            if noises.each.is_none() { noise[point] / noises.shared } else { T::ONE }
        };
        let on_peak = (pull > T::ZERO).then(|| (signal.peak, -pull / signal.largest));
        let pass =
            Pass { simd, program, points, slopes, weights, noise_share: &noise_share, on_peak };
        let totals = &mut spare[..self.plan.room.sums];
        let mut by_noise = pass.run(self.plan.workers(count), workers, totals);
        if noises.least > T::ZERO {
            by_noise += (pull + scatter_slope)
                / if noises.each.is_none() { noises.shared } else { noises.least };
        }
        Collector { totals, inputs: self.data.inputs, by_noise }.collect(kernel, gradient);
        let finite = gradient.iter().chain([&objective]).all(|value| value.is_finite());
        if finite { Ok(evaluation) } else { Err(Error::IllConditioned(T::PRECISION)) }
    }
}
