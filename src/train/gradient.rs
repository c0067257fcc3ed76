//! One evaluation of an objective and its gradient, for those with an optimiser of their own.

use super::plan::Plan;
use super::problem::Problem;
use super::{Objective, Training};
use crate::gp::{Data, Error};
use crate::kernel::Inputs;
use crate::num::{Real, take};

impl Training<'_> {
    /// The objective for the kernel just as it is written, on all the points. Its derivative by the logarithm of each
    /// of [`Kernel::parameters`](crate::Kernel::parameters) goes into `gradient`. It has no priors, so
    /// [`Objective::Posterior`] gives the marginal likelihood.
    ///
    /// ```
    /// use picogp::train::Training;
    /// use picogp::{Gp, Kernel, Mean};
    ///
    /// // One reading of 3 has the likelihood −½·(9/v + ln 2πv), whose slope by ln v is 4 at v = 1.
    /// let kernel = Kernel::parse("white(v=1)")?;
    /// let mut gradient = [0.0];
    /// Training::new(Gp::new(&kernel).mean(Mean::Zero)).gradient::<f64>([0], [3], &mut gradient)?;
    /// assert_eq!(gradient, [4.0]);
    /// # Ok::<(), picogp::Error>(())
    /// ```
    #[cfg(feature = "alloc")]
    pub fn gradient<T: Real>(
        self,
        points: impl Inputs,
        targets: impl Inputs,
        gradient: &mut [T],
    ) -> Result<T, Error> {
        let Data { points, targets, inputs, outputs } = Data::new::<T>(points, targets)?;
        let mut memory =
            crate::gp::zeros(self.gradient_memory_len(points.len(), inputs, outputs)?)?;
        self.gradient_in(&mut memory, points, targets, gradient)
    }

    /// The objective and its gradient with no heap, in
    /// [`gradient_memory_len`](Self::gradient_memory_len) numbers.
    pub fn gradient_in<T: Real>(
        self,
        mut memory: &mut [T],
        points: impl Inputs,
        targets: impl Inputs,
        gradient: &mut [T],
    ) -> Result<T, Error> {
        let (data, kernel) = (Data::new::<T>(points, targets)?, self.gp.kernel);
        Error::check_length("derivatives", kernel.parameter_count(), gradient.len())?;
        let plan = Plan::new::<T>(
            &self.max_points(usize::MAX),
            kernel,
            (data.rows(), data.inputs, data.outputs),
        )?;
        Error::check_room(plan.memory_len().saturating_add(gradient.len()), memory.len())?;
        let found = take(&mut memory, gradient.len());
        let is_plain = self.objective == Objective::LeaveOneOut;
        let training = if is_plain { self } else { self.objective(Objective::Marginal) };
        let mut problem = Problem::new(&training, (kernel, plan), data, memory)?;
        let evaluation = problem.evaluate(kernel, problem.points(), Some(found))?;
        gradient.copy_from_slice(found);
        Ok(evaluation.objective)
    }

    /// The numbers of memory that [`gradient_in`](Self::gradient_in) needs for data of this size.
    pub fn gradient_memory_len(
        self,
        rows: usize,
        inputs: usize,
        targets: usize,
    ) -> Result<usize, Error> {
        let plan = Plan::new::<f64>(
            &self.max_points(usize::MAX),
            self.gp.kernel,
            (rows, inputs, targets),
        )?;
        Ok(plan.memory_len().saturating_add(self.gp.kernel.parameter_count()))
    }
}
