//! Fast sums and large solves.
