//! The interface that both learners share.

use crate::kernel::ALL_KERNELS;
use core::fmt;

use super::accuracy::Refusal;
use super::algorithm::Algorithm;
use super::gate::Watch;
use super::state::{Learned, Plan, STRIKES, State, each_prior, widening};
use super::{Effect, Gate, Method, Update};
use crate::gp::{Error, Model, Prediction, borrow_scratch, finite};
use crate::kernel::{Blur, Coordinate, Origin, Point, TRENDS, check_point, move_origins};
use crate::num::{Real, Slices};

/// A model that goes on learning, in precision `T` and memory `M`, by a [`Window`](super::Window)
/// or a [`Basis`](super::Basis).
///
/// No call allocates, and each costs O(n²) at most for n points. The kernel and the prior mean
/// stay those of the model that it started from.
#[derive(Clone)]
pub struct Learner<T, M, A, const K: u32 = ALL_KERNELS> {
    pub(crate) model: Model<T, M, K>,
    pub(crate) plan: Plan,
    pub(crate) method: A,
    pub(crate) watch: Watch,
    pub(crate) len: usize,
    pub(crate) revision: u64,
}

impl<T: Real, M, A: Method, const K: u32> Learner<T, M, A, K> {
    /// How many points it holds, or has in its basis.
    pub fn points(&self) -> usize {
        self.len
    }

    /// How many inputs a point has.
    pub fn inputs(&self) -> usize {
        self.model.inputs()
    }

    /// How many targets it predicts.
    pub fn targets(&self) -> usize {
        self.model.targets()
    }

    /// How many times it has learned or had a point changed. It is saved with it.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Replaces the default gate.
    pub fn set_gate(&mut self, gate: Gate) {
        self.watch.gate = gate;
    }
}

impl<T: Real, M: AsRef<[T]>, A: Method, const K: u32> Learner<T, M, A, K> {
    /// The mean at one point, in O(n).
    pub fn mean(&self, point: impl Point) -> Result<T, Error> {
        self.model.mean(point)
    }

    /// Writes the mean of each target, as [`Model::mean_all`] does.
    pub fn mean_all(&self, point: impl Point, out: &mut [T]) -> Result<(), Error> {
        self.model.mean_all(point, out)
    }

    /// The mean and variance at one point, in O(n²).
    pub fn predict(&self, point: impl Point) -> Result<Prediction<T>, Error> {
        if A::IS_EXACT {
            return self.model.predict(point);
        }
        self.model.posterior().only_prior()?;
        let mut out = [Prediction::default()];
        self.predict_all(point, &mut out).map(|()| out[0])
    }

    /// Writes a prediction for each target, as [`Model::predict_all`] does.
    pub fn predict_all(&self, point: impl Point, out: &mut [Prediction<T>]) -> Result<(), Error> {
        borrow_scratch(self.model.scratch_len(), |scratch| self.predict_in(scratch, &point, out))
    }

    /// [`predict_all`](Self::predict_all), with [`scratch_len`](Self::scratch_len) numbers of your
    /// own in place of the stack.
    pub fn predict_in(
        &self,
        scratch: &mut [T],
        point: impl Point,
        out: &mut [Prediction<T>],
    ) -> Result<(), Error> {
        self.model.predict_in(scratch, point, out)?;
        let solved = scratch.get_mut(..self.len).unwrap_or_default();
        let Learned { scatters, extra, .. } = self.learned();
        let variance = A::extra_variance(self.model.simd, extra, solved);
        for ((out, scale), scatter) in out.iter_mut().zip(self.model.scales()).zip(scatters) {
            out.noise = finite(out.noise * widening(scatter))?;
            let scale =
                if self.model.posterior().is_log() { scale * out.mean * out.mean } else { scale };
            out.variance = finite(out.variance + scale * variance)?;
        }
        Ok(())
    }

    /// The numbers of scratch that [`predict_in`](Self::predict_in) needs, when it is full.
    pub fn scratch_len(&self) -> usize {
        crate::kernel::padded(self.plan.capacity) + self.model.layout.shape.features
    }

    pub(super) fn learned(&self) -> Learned<'_, T> {
        let rest = self.model.memory.as_ref().get(self.model.layout.program.end..);
        self.plan.learned(rest.unwrap_or_default())
    }
}

impl<T: Real, M: AsMut<[T]>, A: Method, const K: u32> Learner<T, M, A, K> {
    /// Learns from one sample, with the model's noise there. `targets` is a number, or an array of them.
    ///
    /// # Errors
    ///
    /// A refused sample changes no prediction. The error says why it was refused:
    ///
    /// - [`Error::Point`], [`Error::Target`]: it is not finite, or is not positive for a model of
    ///   logarithms. Not one bit has changed.
    /// - [`Error::Implausible`]: the [`Gate`] took it for a glitch.
    /// - [`Error::IllConditioned`], [`Error::InputRange`], [`Error::TargetRange`]: it would break
    ///   the [accuracy promise](Model#accuracy).
    /// - [`Error::AllPinned`]: a window has no point to give up.
    pub fn learn(&mut self, point: impl Point, targets: impl Point) -> Result<Update<T>, Error> {
        self.take_in(point, targets, None)
    }

    /// [`learn`](Self::learn), with this noise variance in place of the model's. Targets with
    /// [scales of their own](Model::scales) multiply it by those.
    pub fn learn_with_noise(
        &mut self,
        point: impl Point,
        targets: impl Point,
        noise: T,
    ) -> Result<Update<T>, Error> {
        if !(noise >= T::ZERO && noise.is_finite()) {
            return Err(Error::Noise(0));
        }
        self.take_in(point, targets, Some(noise))
    }

    fn take_in(
        &mut self,
        point: impl Point,
        targets: impl Point,
        noise: Option<T>,
    ) -> Result<Update<T>, Error> {
        Error::check_length("targets", self.targets(), targets.inputs())?;
        let is_log = K & TRENDS != 0 && self.model.summary.is_log;
        let value = |target| targets.input(target).offset_from(Origin::<T>::default());
        let is_sound =
            |target| targets.input(target).is_finite() && (!is_log || value(target) > T::ZERO);
        if !(0..targets.inputs()).all(is_sound) {
            return Err(Error::Target(0));
        }

        let (method, usual_noise, step) = (self.method, self.model.summary.noise, self.revision);
        self.change(|state, watch| {
            let program = crate::kernel::Program::<T, K> { code: state.code, shape: state.shape };
            program.check_and_embed(&point, state.query).map_err(|cause| (0, cause))?;
            let (blur, is_far) = program.blur_at(&point);
            let priors =
                each_prior::<T, K>(state.priors, targets.inputs()).zip(&mut *state.readings);
            let (mut least, mut most) = (T::MAX, T::ZERO);
            for (target, (prior, [centred, _])) in priors.enumerate() {
                let reading = if is_log { value(target).ln() } else { value(target) };
                *centred = if is_log {
                    prior.centre(&point, Origin { high: reading, low: T::ZERO })
                } else {
                    prior.centre(&point, targets.input(target))
                };
                least = least.at_most(prior.profile.least());
                most = most.at_least(prior.profile.at(&point, reading));
            }
            let noises = [noise.unwrap_or(usual_noise * most), usual_noise * least];
            let update = weigh(method, state, watch, (noises, blur), step)?;
            if is_far {
                move_origins::<T, K>(state.code, &point, (&mut state.tiles, state.len));
            }
            Ok(update)
        })
    }

    /// Measures stationary terms from this point, as if time had come to it gradually.
    ///
    /// Origins follow the samples by themselves. This is for pinned points or a basis, after a
    /// jump in time so long that it is refused as [`Error::InputRange`]. Predictions back where
    /// the learner was are then blurred.
    pub fn skip_to(&mut self, point: impl Point) -> Result<(), Error> {
        check_point(self.inputs(), &point).map_err(|cause| (0, cause))?;
        self.change(|state, _| {
            move_origins::<T, K>(state.code, &point, (&mut state.tiles, state.len));
            Ok(())
        })
    }

    /// Runs a job on the parts, which changes no prediction if it fails.
    #[inline(always)]
    pub(super) fn change<R>(
        &mut self,
        job: impl FnOnce(&mut State<'_, T, K>, &mut Watch) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let Model { memory, layout, simd, .. } = &mut self.model;
        let memory = memory.as_mut().part_mut(layout.features.start..);
        let mut state = self.plan.cut(memory, (*simd, &layout.shape), self.len);
        let result = job(&mut state, &mut self.watch)?;
        self.len = state.len;
        layout.resize(self.len);
        self.revision = self.revision.wrapping_add(1);
        Ok(result)
    }
}

/// Takes an embedded sample through the gate and the accuracy check, and learns from it.
fn weigh<T: Real, A: Algorithm, const K: u32>(
    method: A,
    state: &mut State<'_, T, K>,
    watch: &mut Watch,
    ([noise, usual_noise], blur): ([T; 2], Blur<T>),
    step: u64,
) -> Result<Update<T>, Error> {
    let mut sample = state.observe(noise, blur);
    A::complete(state, &mut sample);
    finite(sample.signal + sample.explained + sample.variance_obs())?;
    let surprise = state.surprise(&sample, A::IS_EXACT);
    let (doubt, spells) = (watch.doubts(surprise), watch.spells_waited(sample.strikes));
    sample.is_lasting = doubt;
    let refusal = if doubt && spells == 0 {
        Some(Refusal::Glitch)
    } else {
        state.check_accuracy(&sample, A::strain(state, &sample), usual_noise).err()
    };
    let is_due_to_past = refusal.is_some_and(Refusal::is_due_to_past);
    let strikes = watch.count(sample.strikes, doubt || is_due_to_past);
    if let Some(record) = state.records.get_mut(sample.nearest) {
        (record[STRIKES], sample.strikes) = (strikes, strikes);
    }

    // A restart waits for a whole run of refusals, and for a second run if the gate used up the first.
    let effect = match refusal {
        None => method.absorb(state, &sample, step).ok_or(Error::AllPinned)?,
        Some(refusal)
            if is_due_to_past && spells > doubt.into() && A::may_restart(state, refusal) =>
        {
            method.restart(state);
            Effect::Restarted
        }
        Some(refusal) => return Err(refusal.error(surprise)),
    };
    Ok(Update { surprise, is_lasting_change: doubt || effect == Effect::Restarted, effect })
}

impl<T: Real, M, A: Method, const K: u32> fmt::Debug for Learner<T, M, A, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut learner = f.debug_struct("Learner");
        learner.field("method", &self.method).field("gate", &self.watch.gate);
        learner.field("points", &self.len).field("revision", &self.revision).finish_non_exhaustive()
    }
}
