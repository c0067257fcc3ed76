//! The mean in integer arithmetic.
