//! The function at several points together: their covariance, and random draws.

use rand_core::Rng;

use super::data::PointList;
use super::model::borrow_scratch;
use super::posterior::{Posterior, finite};
use super::{Error, Model};
use crate::kernel::{Inputs, Panel, padded};
use crate::linalg::{
    Panels, PivotedCholesky, Strips, dot, lane_dots, largest, packed_len, panel_len,
    subtract_products,
};
use crate::num::{Real, Scalar, WIDEST, take, total};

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
        let joint = self.latent().posterior().joint(Belief::Posterior, points, scratch)?;
        let mut entries = joint.lower.iter();
        for i in 0..count {
            for (j, &entry) in (0..=i).zip(&mut entries) {
                let entry = if self.is_log() {
                    entry * (joint.means[i] + joint.means[j]).exp()
                } else {
                    entry
                };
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
            self.latent().posterior().joint(belief, points, scratch)?;
        let [remaining, column, rows] =
            [order, order, order * order].map(|len| take(&mut spare, len));
        let entry = |i: usize, j: usize| lower[packed_len(i.max(j)) + i.min(j)];
        (0..).zip(&mut *remaining).for_each(|(i, variance)| *variance = entry(i, i));
        // A square root that stops where only rounding is left needs no jitter.
        let mut root = PivotedCholesky::new(simd, remaining, rows);
        loop {
            let shares = root.remaining().iter().zip(&*priors);
            let (pivot, share) =
                largest(shares.map(|(&left, prior)| left / prior.at_least(T::MIN_POSITIVE)));
            if share <= T::EPSILON {
                break;
            }
            (0..).zip(&mut *column).for_each(|(i, covariance)| *covariance = entry(i, pivot));
            root.add(pivot, T::ZERO, column);
        }
        for draw in out.chunks_exact_mut(order) {
            column[..root.rank()].fill_with(|| normal(rng));
            for (i, (value, &mean)) in draw.iter_mut().zip(&*means).enumerate() {
                let drawn = mean + dot(simd, root.row(i), column);
                *value = if self.is_log() { drawn.exp() } else { drawn };
            }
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
        let (features, order) = (self.program.shape.features, self.points.len);
        let solving = total(&[
            count.saturating_mul(padded(order)),
            padded(count).saturating_mul(features),
            panel_len(count, WIDEST),
            panel_len(order, WIDEST),
            self.scratch_len(),
        ]);
        total(&[
            count,
            count,
            packed_len(count),
            solving.max(count.saturating_mul(count.saturating_add(2))),
        ])
    }

    fn joint<'s>(
        self,
        belief: Belief,
        mut queries: impl PointList,
        mut spare: &'s mut [T],
    ) -> Result<Joint<'s, T>, Error> {
        let (prior, count) = (self.only_prior()?, queries.len());
        Error::check_room(self.joint_scratch_len(count), spare.len())?;
        queries.check_for(self.program)?;
        let Self { simd, program, points, .. } = self;
        let (width, stride) = (simd.width::<T>(), padded(points.len));
        let [means, priors, lower] =
            [count, count, packed_len(count)].map(|len| take(&mut spare, len));
        let mut work = &mut *spare;
        let lens = [
            count * stride,
            padded(count) * program.shape.features,
            panel_len(count, width),
            panel_len(points.len, width),
        ];
        let [earlier, tiles, block, panel] = lens.map(|len| take(&mut work, len));
        let lanes = program.embed_all(queries.clone(), tiles, work);

        // Each query is a lane of a block, whose strips are the queries up to it.
        for first_lane in (0..count).step_by(width) {
            let own = first_lane..count.min(first_lane + width);
            let block = &mut block[..panel_len(own.end, width)];
            program.evaluate(simd, Panel { rows: lanes, lanes, first_lane }, block);
            let diagonal = |i: usize| i * width + i % width;
            own.clone().for_each(|i| priors[i] = prior.scale * block[diagonal(i)]);

            let mut sums = [T::ZERO; WIDEST];
            if belief == Belief::Posterior {
                program.evaluate(simd, Panel { rows: points, lanes, first_lane }, panel);
                panel[points.len * width..].fill(T::ZERO);
                sums = lane_dots(simd, panel, self.weights);
                let earlier = &mut earlier[..own.end * stride];
                let variances =
                    self.explain_panel(panel, &mut earlier[first_lane * stride..], work)?;
                let left = own.clone().zip(variances).map(|(i, found)| block[diagonal(i)] - found);
                let left: heapless::Vec<T, WIDEST> = left.collect();
                subtract_products(simd, (earlier, stride), panel, block);
                own.clone()
                    .zip(left)
                    .for_each(|(i, left)| block[diagonal(i)] = left.at_least(T::ZERO));
            }

            for (i, point) in own.zip(&mut queries) {
                let (lane, here) = (i % width, |error: Error| error.at(|_| i));
                means[i] = self.finish_mean(prior, &point, sums[lane]).map_err(here)?;
                for (to, strip) in lower[packed_len(i)..][..=i].iter_mut().zip(block.chunks(width))
                {
                    *to = finite(prior.scale * strip[lane]).map_err(here)?;
                }
            }
        }
        Ok(Joint { means, lower, priors, spare })
    }

    /// [`explain`](Self::explain) for a `panel` of covariances, which becomes their partners. Each
    /// lane's `k` goes to a row of `rows`. Returns the explained variances.
    fn explain_panel(
        self,
        panel: &mut [T],
        rows: &mut [T],
        work: &mut [T],
    ) -> Result<[T; WIDEST], Error> {
        let (simd, order) = (self.simd, self.points.len);
        let (width, stride) = (simd.width::<T>(), padded(order));
        let has_factor = self.method().has_factor();
        if has_factor {
            Panels { stride: panel.len(), numbers: panel }.solve_lower(
                simd,
                self.factor(),
                0..order,
            );
        }
        Strips { rows: panel, stride: width, offset: 0 }
            .transpose(simd, rows, |lane| lane * stride);
        let mut variances = [T::ZERO; WIDEST];
        for ((lane, k), variance) in rows.chunks_mut(stride).enumerate().zip(&mut variances) {
            let k = &mut k[..order];
            if has_factor {
                *variance = dot(simd, k, k);
                continue;
            }
            let found = self.explain(k, work)?;
            *variance = found.variance;
            panel
                .chunks_mut(width)
                .zip(found.partner)
                .for_each(|(strip, &entry)| strip[lane] = entry);
        }
        Ok(variances)
    }
}
