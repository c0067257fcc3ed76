//! The function at several points together: their covariance, and random draws.

use rand_core::Rng;

use super::data::PointList;
use super::model::borrow_scratch;
use super::posterior::{Posterior, finite};
use super::{Error, Model};
use crate::kernel::{Inputs, Line, padded};
use crate::linalg::{Semidefinite, dot, packed_len};
use crate::num::{Real, Scalar, take, total};

/// Whether the function is as the data leaves it, or as it was before.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Belief {
    /// The prior mean and the kernel alone.
    Prior,
    /// Given the training points.
    Posterior,
}

impl<T: Real, M: AsRef<[T]>, const K: u32> Model<T, M, K> {
    /// Writes the joint covariance of the function at m points into `out`, an m × m matrix.
    ///
    /// ```
    /// use picogp::{Gp, Kernel};
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=0.1)")?;
    /// let model = Gp::new(&kernel).fit::<f64>([0.0], [1.0])?;
    /// let mut covariance = [0.0; 4];
    /// model.covariance([-1.0, 1.0], &mut covariance)?;
    /// assert!(covariance[1] < 0.0, "opposite sides of a known point move in opposite ways");
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn covariance(&self, points: impl Inputs, out: &mut [T]) -> Result<(), Error> {
        let points = points.into_iter();
        Error::check_length("entries", points.len().saturating_pow(2), out.len())?;
        let len = self.joint_scratch_len(points.len());
        borrow_scratch(len, |scratch| self.covariance_in(scratch, points.clone(), out))
    }

    /// [`covariance`](Self::covariance), with scratch of your own.
    pub fn covariance_in(
        &self,
        scratch: &mut [T],
        points: impl Inputs,
        out: &mut [T],
    ) -> Result<(), Error> {
        let points = points.into_iter();
        let count = points.len();
        Error::check_length("entries", count.saturating_pow(2), out.len())?;
        let joint = self.posterior().joint(Belief::Posterior, points, scratch)?;
        let mut entries = joint.lower.iter();
        for i in 0..count {
            for (j, &entry) in (0..=i).zip(&mut entries) {
                (out[i * count + j], out[j * count + i]) = (entry, entry);
            }
        }
        Ok(())
    }

    /// Fills `out` with random draws of the function at m points, m numbers after m numbers.
    ///
    /// ```
    /// use picogp::{Belief, Gp, Kernel};
    /// use rand_core::SeedableRng;
    ///
    /// let kernel = Kernel::parse("rbf() + white(v=1e-6)")?;
    /// let model = Gp::new(&kernel).fit::<f64>([0.0], [3.0])?;
    /// let (mut rng, mut draws) = (rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1), [0.0; 20]);
    /// model.sample(Belief::Posterior, [0.0, 2.0], &mut rng, &mut draws)?;
    /// assert!(draws.chunks(2).all(|draw| (draw[0] - 3.0).abs() < 0.01));
    /// # Ok::<(), picogp::Error>(())
    /// ```
    pub fn sample(
        &self,
        belief: Belief,
        points: impl Inputs,
        rng: &mut impl Rng,
        out: &mut [T],
    ) -> Result<(), Error> {
        let points = points.into_iter();
        let len = self.joint_scratch_len(points.len());
        borrow_scratch(len, |scratch| self.sample_in(scratch, belief, points.clone(), rng, out))
    }

    /// [`sample`](Self::sample), with scratch of your own.
    pub fn sample_in(
        &self,
        scratch: &mut [T],
        belief: Belief,
        points: impl Inputs,
        rng: &mut impl Rng,
        out: &mut [T],
    ) -> Result<(), Error> {
        let (points, simd) = (points.into_iter(), self.simd);
        let order = points.len();
        Error::check_length(
            "numbers, for whole draws",
            out.len().next_multiple_of(order.max(1)),
            out.len(),
        )?;
        points.inputs()?;
        let Joint { means, lower, priors, mut spare } =
            self.posterior().joint(belief, points, scratch)?;
        let [order_of, remaining, normals] = [order; 3].map(|len| take(&mut spare, len));
        let root = Semidefinite::new(simd, lower, priors, order_of, remaining);
        for draw in out.chunks_exact_mut(order) {
            normals[..root.rank].fill_with(|| normal(rng));
            draw.copy_from_slice(means);
            root.add_product(simd, normals, draw);
        }
        Ok(())
    }

    /// The numbers of scratch that [`covariance_in`](Self::covariance_in) or
    /// [`sample_in`](Self::sample_in) needs for this many points.
    pub fn joint_scratch_len(&self, points: usize) -> usize {
        self.posterior().joint_scratch_len(points)
    }
}

/// A standard normal number, by Box and Muller's method.
fn normal<T: Real>(rng: &mut impl Rng) -> T {
    let mut unit = || T::from_f64((f64::from(rng.next_u32()) + 0.5) / 4_294_967_296.0);
    (T::from_f64(-2.0) * unit().ln()).root() * unit().cos_sin_turns().0
}

/// A joint Gaussian, in scratch memory.
struct Joint<'s, T> {
    means: &'s mut [T],
    /// The covariance's lower triangle, packed by rows.
    lower: &'s mut [T],
    /// Each point's prior variance, which rounding is relative to.
    priors: &'s mut [T],
    spare: &'s mut [T],
}

impl<T: Real, const K: u32> Posterior<'_, T, K> {
    fn joint_scratch_len(self, count: usize) -> usize {
        let embedded = padded(count).saturating_mul(self.program.shape.features + 1);
        let solving =
            total(&[embedded, count.saturating_mul(padded(self.points.len)), self.scratch_len()]);
        total(&[count, count, packed_len(count), solving.max(count.saturating_mul(3))])
    }

    fn joint<'s>(
        self,
        belief: Belief,
        queries: impl PointList,
        mut spare: &'s mut [T],
    ) -> Result<Joint<'s, T>, Error> {
        let (prior, count) = (self.only_prior()?, queries.len());
        Error::check_room(self.joint_scratch_len(count), spare.len())?;
        queries.check_for(self.program)?;
        let (features, order, stride) =
            (self.program.shape.features, self.points.len, padded(self.points.len));
        let [means, priors, lower] =
            [count, count, packed_len(count)].map(|len| take(&mut spare, len));
        let mut work = &mut *spare;
        let lens = [count * stride, padded(count) * features, padded(count), features];
        let [solved, tiles, row, query] = lens.map(|len| take(&mut work, len));
        let embedded = self.program.embed_all(queries.clone(), tiles, query);

        for (i, point) in queries.enumerate() {
            query.iter_mut().zip(embedded.features_of(i)).for_each(|(to, from)| *to = from);
            self.program.evaluate(
                self.simd,
                Line { points: embedded, query },
                &mut row[..padded(i + 1)],
            );
            priors[i] = prior.scale * row[i];
            let mut sum = T::ZERO;
            if belief == Belief::Posterior {
                let (earlier, own) = solved.split_at_mut(i * stride);
                let k = self.covariances(query, &mut own[..stride]);
                sum = dot(self.simd, k, self.weights);
                let own = self.explain(k, work)?;
                for (entry, k) in row.iter_mut().zip(earlier.chunks(stride)) {
                    *entry -= dot(self.simd, &k[..order], own.partner);
                }
                row[i] = (row[i] - own.variance).at_least(T::ZERO);
            }
            means[i] = self.finish_mean(prior, &point, sum).map_err(|error| error.at(|_| i))?;
            for (to, &entry) in lower[packed_len(i)..][..=i].iter_mut().zip(&*row) {
                *to = finite(prior.scale * entry).map_err(|error| error.at(|_| i))?;
            }
        }
        Ok(Joint { means, lower, priors, spare })
    }
}
