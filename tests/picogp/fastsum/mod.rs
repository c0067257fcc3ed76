//! Fast sums and large solves.

mod grid;
