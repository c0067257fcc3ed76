//! What fast sums need to know of a program.
