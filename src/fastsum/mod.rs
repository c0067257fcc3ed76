//! Fast kernel sums with a known error, and large solves.
