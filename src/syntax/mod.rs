//! Kernel text: its tree, its parser and printer, and the compiler that makes it a program.
//!
//! ```
//! use picogp::syntax::{Form, Kernel, Kind};
//!
//! let kernel = Kernel::parse("2*RBF(l = 0.5)  # the trend")?;
//! assert_eq!(kernel.to_string(), "2 * rbf(l=0.5)");
//!
//! let Form::Product(mut factors) = kernel.root().form() else { unreachable!() };
//! let Some(Form::Call(call)) = factors.nth(1).map(|factor| factor.form()) else { unreachable!() };
//! assert_eq!(call.kind(), Kind::Rbf);
//! # Ok::<(), picogp::syntax::SyntaxError>(())
//! ```

mod arguments;
mod ast;
mod call;
mod compile;
mod decimal;
mod error;
mod limits;
mod literal;
mod nodes;
mod parameters;
mod parse;
mod print;
#[cfg(feature = "serde")]
mod serde;
mod suggest;
mod tokens;

pub use ast::{Expr, Form, Freedom, Kernel, Operands, Parameter};
pub(crate) use call::Given;
pub use call::{Call, Numbers, Value};
pub(crate) use compile::{Compiled, Frame, compile};
pub(crate) use decimal::nearest_f64;
pub use error::{Cause, Span, SyntaxError};
pub use limits::{MAX_NESTING, MAX_POWER, MAX_TEXT_LEN};
pub(crate) use parameters::{Role, Spot};

pub use crate::kernel::{Argument, Kind, Takes};
