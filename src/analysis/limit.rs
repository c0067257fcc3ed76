//! How near to their Gaussian process networks of a finite width are.

use alloc::vec::Vec;

use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::error::{MAX_LAYER, MAX_WORK};
use super::finite::{Network, Weights};
use super::moments::{Moments, Sums};
use super::rows::Rows;
use super::{Error, run_jobs};
use crate::syntax::Form;
use crate::{Inputs, Kernel};

/// The draws are split into this many groups, each with its own random stream. Threads share
/// them out, and the differences between them give the standard errors.
const GROUPS: usize = 100;

/// Random networks of any width, with the architecture that a kernel describes.
///
/// For `ntk` and `conv_ntk`, the output is the network's derivative along a standard normal
/// direction of its parameters, whose covariance is the product of its gradients.
///
/// ```
/// use picogp::{Kernel, analysis::Limit};
///
/// let limit = Limit::new(&Kernel::parse("relu_nngp(w=1)")?, [1.0])?;
/// let (narrow, wide) = (limit.measure(10, 2000, 0)?[0], limit.measure(100, 2000, 0)?[0]);
///
/// assert!((wide.covariance.value - wide.kernel).abs() < 4.0 * wide.covariance.error);
/// assert!(narrow.kurtosis.value > 1.0 && wide.kurtosis.value < 0.3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Limit {
    network: Network,
    gram: Vec<f64>,
    /// About the size of each point's outputs. It cancels from the results.
    units: Vec<f64>,
}

impl Limit {
    /// The most points.
    pub const MAX_POINTS: usize = 128;
    /// The most weights in a layer, or numbers passing into or out of it: 512 MiB.
    pub const MAX_LAYER: usize = MAX_LAYER;
    /// The most multiplications in one measurement, with 64 counted for drawing a weight.
    pub const MAX_WORK: f64 = MAX_WORK;

    /// The kernel is a single `nngp`, `ntk`, `conv_nngp`, `conv_ntk` or `rnn_nngp`.
    pub fn new<const NODES: usize, const K: u32>(
        kernel: &Kernel<NODES, K>,
        points: impl Inputs,
    ) -> Result<Self, Error> {
        let Form::Call(call) = kernel.root().form() else { return Err(Error::NotOneNetwork) };
        let points = points.into_iter();
        Error::check_points(points.len(), Self::MAX_POINTS)?;
        let points = Rows::new(points)?;
        let gram = points.gram(kernel.into())?;
        let variances = gram.iter().step_by(points.len() + 1);
        let units = variances.map(|&own| if own > 0.0 { own.sqrt() } else { 1.0 }).collect();
        let network = Network::new(call, &points).ok_or(Error::NotOneNetwork)?;
        Ok(Self { network, gram, units })
    }

    /// Draws networks with `width` units or channels in each hidden layer, and gives the moments
    /// for each pair of points: (0, 0), (0, 1), …, (1, 1), ….
    ///
    /// The same seed gives the same results with any number of threads. Different widths get
    /// independent draws.
    pub fn measure(&self, width: usize, draws: usize, seed: u64) -> Result<Vec<Moments>, Error> {
        let work = self.work(width, draws)?;
        let mut seeds = Xoshiro256PlusPlus::seed_from_u64(seed ^ (width as u64).reverse_bits());
        let streams: Vec<_> = (0..draws.min(GROUPS))
            .map(|_| {
                seeds.jump();
                seeds.clone()
            })
            .collect();

        let count = self.units.len();
        let groups = run_jobs(streams.len(), work, |group| {
            let (mut weights, mut sums) = (Weights::new(streams[group].clone()), Sums::new(count));
            for _ in (group..draws).step_by(GROUPS) {
                sums.add(&self.network.run(width, &mut weights), &self.units);
            }
            sums
        });
        let pairs = (0..count).flat_map(|i| (i..count).map(move |j| [i, j]));
        pairs
            .map(|[i, j]| Moments::new([i, j], self.gram[i * count + j], &groups, &self.units))
            .collect()
    }

    /// The multiplications, if the job is within the limits.
    fn work(&self, width: usize, draws: usize) -> Result<usize, Error> {
        if width == 0 || draws < 2 {
            return Err(Error::TooFewDraws);
        }
        let cost = self.network.cost(width);
        if cost.layer > Self::MAX_LAYER as f64 {
            return Err(Error::TooWide);
        }
        let each = cost.multiplications + Sums::cost(self.units.len());
        let most_draws = (Self::MAX_WORK / each) as usize;
        if draws > most_draws {
            return Err(Error::TooMuchWork { most_draws });
        }
        Ok((each * draws as f64) as usize)
    }
}
