//! Fast sums and large solves.

mod grid;
mod large;
mod means;
