//! A polynomial stand-in for a mean.
