//! Reading back how a saved model was fitted.

use crate::file::ModelFile;
use crate::gp::Prior;
use crate::{Gp, Kernel, Mean, Real};

/// How near two numbers must be, beside their size, to differ only by `f32`'s rounding.
const ROUNDING: f64 = 1e-5;

impl<T: Real> ModelFile<'_, T> {
    /// The process that the model came from, given its parsed [kernel](crate::file::Description::kernel_text),
    /// so that it can be fitted again in `f64`. Noise that differed from point to point is averaged.
    pub fn gp<'k, const NODES: usize>(&self, kernel: &'k Kernel<NODES>) -> Gp<'k> {
        let model = self.model();
        let mut gp = Gp::new(kernel).merge_repeats().solver(model.solver()).mean(self.prior_mean());
        gp.standardize = model.is_standardized();
        gp.own_scales = model.scales().any(|scale| scale != T::ONE);
        let noise = model.summary.noise.to_f64();
        let beyond_kernel = noise - kernel.noise().unwrap_or(0.0);
        if beyond_kernel > ROUNDING * noise { gp.noise(beyond_kernel) } else { gp }
    }

    fn prior_mean(&self) -> Mean {
        let model = self.model();
        let priors = model.posterior().priors().iter();
        let readings = self.training_data().map_or(&[][..], |data| data.targets);
        let is_average = |(target, prior): (usize, Prior<'_, T>)| {
            let own = readings.iter().skip(target).step_by(model.targets());
            let average = own.clone().sum::<f64>() / own.len() as f64;
            (average - prior.constant.to_f64()).abs() <= ROUNDING * prior.largest.to_f64()
        };
        match priors.clone().next() {
            Some(first) if !first.trend.is_empty() => Mean::Linear,
            Some(first) if !priors.enumerate().all(is_average) => {
                Mean::Constant(first.constant.to_f64())
            }
            _ => Mean::Average,
        }
    }
}
