//! Inputs that name a class of thing, such as a sensor or a batch.

use crate::kernel::formula::{Argument, Arguments, Formula};
use crate::num::Scalar;

/// 1 if the inputs are equal, and otherwise 0. It compiles to an rbf so short that whole numbers
/// which differ give 2⁻⁶⁴ or less.
pub struct Category;

impl Category {
    pub const SCALE: f64 = 8.0;
}

impl Formula for Category {
    const NAME: &str = "category";
    const ALSO_KNOWN_AS: &str = "categorical delta kronecker hamming index";
    const ARGUMENTS: &[Argument] = &[];

    fn input_scale<S: Scalar>(_: &dyn Arguments<S>, _: usize) -> S {
        S::literal(Self::SCALE)
    }
}
