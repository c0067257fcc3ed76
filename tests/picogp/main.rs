//! The library's tests, in one program so that its generic code is compiled once.

mod accuracy;
mod analysis;
mod bad_input;
mod classify;
mod custom;
mod export;
mod fastsum;
mod file;
#[path = "../../fuzz/src/lib.rs"]
mod fuzz;
mod fuzzing;
mod gradients;
mod grammar;
mod inference;
mod models;
mod network_oracle;
mod networks;
mod numerics;
mod online;
mod oracle;
mod properties;
mod reference;
mod released;
mod strategies;
mod support;
mod training;
mod trust;
mod validity;
