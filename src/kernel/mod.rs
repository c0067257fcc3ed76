//! The kernels and their evaluator. Nothing here knows a solver.
//!
//! A kernel is evaluated in two stages. Once per *point*, each term turns the inputs that it sees
//! into a few features: shifted, scaled, wrapped onto a circle or normalised. Once per *pair*, it
//! takes a distance or a dot product of features and applies a cheap map to that.

mod arrangement;
#[cfg(feature = "desktop")]
mod bounds;
mod catalogue;
mod editing;
mod evaluate;
mod fan;
mod formula;
pub(crate) mod formulas;
mod gradient;
mod influence;
mod input;
mod networks;
mod pairs;
mod pairwise;
mod points;
mod program;
mod slopes;
#[cfg(feature = "alloc")]
mod sums;
mod tiles;

pub(crate) use arrangement::{Arrangement, Line, Panel};
pub use catalogue::{ALL_KERNELS, Kind};
pub(crate) use catalogue::{CG, PRODUCTS, TARGETS, TRENDS, with_formula};
pub(crate) use editing::move_origins;
pub use formula::{Argument, Takes};
pub(crate) use formula::{Arguments, DIMS, Formula, InputCounts, LEADING, Units};
pub(crate) use formulas::{ACTIVATION, NOISE};
pub(crate) use input::Origin;
pub use input::{Coordinate, Inputs, Point};
pub(crate) use networks::{Activation, Function, Network};
pub use points::PointError;
pub(crate) use points::{Blur, check_point};
pub use program::MAX_INPUTS;
pub(crate) use program::{Column, Header, MAX_SLOTS, Mode, Program, Shape, Step};
pub(crate) use slopes::{Tangent, embed_slopes};
pub(crate) use tiles::{Points, TILE, Tiles, padded};
