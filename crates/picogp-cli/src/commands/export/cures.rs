//! After a refusal, finding out what would work.

use picogp::export::{Arithmetic, Exported, Refusal};
use picogp::train::Training;
use picogp::{Mean, Precision};

use super::job::{Device, Job};
use crate::kernel_text::NODES;
use crate::model_file::Opened;

impl Job<'_> {
    /// The rest of a refusal's message, which names only what has been tried and has worked.
    pub fn cures(&self, saved: &Opened<'_>, device: Device, refusal: Refusal) -> String {
        let with = |arithmetic| self.export_saved(saved, Device { arithmetic, ..device }).ok();
        let mut cures = Vec::new();
        match refusal {
            Refusal::Flash(_) | Refusal::Ram(_) => {
                let lighter = Device { mean_only: true, ..device };
                let works = !device.mean_only && self.export_saved(saved, lighter).is_ok();
                return format!(
                    "; raise the budget{}",
                    if works { ", or use `--mean-only`" } else { "" }
                );
            }
            Refusal::Inaccurate { .. } => cures = self.retrainings(saved, device),
            Refusal::NotStationary(_) | Refusal::TooMany { .. } => {}
            _ => return String::new(),
        }
        let wider = match device.arithmetic {
            Arithmetic::Fixed => &[Arithmetic::F32, Arithmetic::F64][..],
            Arithmetic::F32 => &[Arithmetic::F64],
            Arithmetic::F64 => &[],
        };
        cures.extend(wider.iter().find_map(|&arithmetic| {
            Some((format!("`export --precision {arithmetic}`"), with(arithmetic)?))
        }));

        let describe = |(cure, exported): &(String, Exported)| {
            let rmse = exported.accuracy[0].training_rmse;
            format!(
                "\n  {cure}: {} bytes, and a training RMSE of {rmse:.2e}",
                exported.bytes().len()
            )
        };
        match cures.iter().map(describe).collect::<String>() {
            none if none.is_empty() => "; neither training again nor more precision helps".into(),
            list => format!(". Tried, and found to export:{list}"),
        }
    }

    /// Trains again from the saved kernel, with one more option or, failing that, with both.
    fn retrainings(&self, saved: &Opened<'_>, device: Device) -> Vec<(String, Exported)> {
        let train = |is_linear: bool, precision: Precision| {
            let gp = if is_linear { self.gp(saved).mean(Mean::Linear) } else { self.gp(saved) };
            let (points, targets) = self.rows();
            let trained =
                Training::new(gp).for_precision(precision).run::<f64, NODES>(points, targets);
            let trained = trained.map(Box::new).ok()?;
            let exported = self.export_new((trained.gp(), &trained.kernel), device).ok()?;
            let mean = if is_linear { " --mean linear" } else { "" };
            let precision = if precision == Precision::F32 { " --precision f32" } else { "" };
            Some((format!("training with `fit{mean}{precision}`"), exported))
        };
        let linear = |precision| (!self.file.is_classifier()).then(|| train(true, precision))?;
        let cures: Vec<_> =
            linear(Precision::F64).into_iter().chain(train(false, Precision::F32)).collect();
        if cures.is_empty() { linear(Precision::F32).into_iter().collect() } else { cures }
    }
}
