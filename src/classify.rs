//! Classification by regression on one-hot targets.
