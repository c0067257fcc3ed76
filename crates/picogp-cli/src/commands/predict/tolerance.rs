//! `predict --tolerance`: faster means, with a known error.

use std::cell::RefCell;

use anyhow::{Result, anyhow};
use clap::Args;
use picogp::fastsum::{FastError, Method};
use picogp::{Model, Prediction, Real};

use crate::commands::one_of;
use crate::output::note;
use crate::table::Rows;

#[derive(Args)]
pub struct Tolerance {
    /// Let each mean be this far from the exact one, in the target's units, if that is faster
    #[arg(long, value_name = "E", allow_hyphen_values = true)]
    tolerance: Option<f64>,
    /// How to keep the tolerance; any but `auto` and `direct` refuses what it cannot do
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = one_of(METHODS))]
    method: Method,
    /// Each method that a batch of rows has used, and its largest bound.
    #[arg(skip)]
    used: RefCell<Vec<(Method, f64)>>,
}

const METHODS: &[(&str, Method, &str)] = &[
    ("auto", Method::Auto, ""),
    ("direct", Method::Direct, ""),
    ("sparse", Method::Sparse, ""),
    ("tree", Method::Tree, ""),
    ("fgt", Method::Fgt, ""),
    ("ifgt", Method::Ifgt, ""),
    ("grid", Method::Grid, ""),
];

impl Tolerance {
    pub fn is_given(&self) -> bool {
        self.tolerance.is_some()
    }

    pub fn means<T: Real>(&self, model: &Model<T, &[T]>, rows: &Rows) -> Result<Vec<T>> {
        let Some(tolerance) = self.tolerance else { return Ok(model.means(rows.points())?) };
        let method = self.method;
        let fast =
            model.means_within(rows.points(), tolerance, method).map_err(|error| match error {
                FastError::Model(error) => error.into(),
                FastError::Declined(reason) => {
                    anyhow!("`--method {method}` declines: {reason}; use `--method auto`")
                }
                other => anyhow!(other),
            })?;
        let mut used = self.used.borrow_mut();
        match used.iter_mut().find(|(method, _)| *method == fast.method) {
            Some((_, bound)) => *bound = bound.max(fast.bound),
            None => used.extend((!fast.means.is_empty()).then_some((fast.method, fast.bound))),
        }
        Ok(fast.means)
    }

    /// The variances are exact whatever the tolerance.
    pub fn predictions<T: Real>(
        &self,
        model: &Model<T, &[T]>,
        rows: &Rows,
    ) -> Result<Vec<Prediction<T>>> {
        let means = if self.is_given() { self.means(model, rows)? } else { Vec::new() };
        let mut predictions = model.predictions(rows.points())?;
        predictions.iter_mut().zip(means).for_each(|(prediction, mean)| prediction.mean = mean);
        Ok(predictions)
    }

    /// Says how the means were found.
    pub fn report(&self) {
        if self.tolerance.is_none() && self.method != Method::Auto {
            note(format_args!(
                "note: without `--tolerance` the means are exact, whatever `--method {}`",
                self.method
            ));
        }
        for &(method, bound) in self.used.borrow().iter() {
            match method {
                Method::Direct => note("note: method direct, which is exact"),
                // Rounded up, so that what is printed is still a bound.
                _ => note(format_args!(
                    "note: method {method}, within {:.2e} of the exact mean",
                    (1.005 * bound).min(self.tolerance.unwrap_or(bound))
                )),
            }
        }
    }
}
