//! What each fuzz target does with its bytes. A finding is a panic.
//!
//! The library's tests include this folder as a module, and replay `seeds/` through it.

pub mod c_api;
mod draw;
pub mod files;
pub mod fit;
pub mod learner;
pub mod mirror;
pub mod model_file;
pub mod text;
