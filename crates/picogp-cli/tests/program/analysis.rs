//! `dynamics`, `spectrum` and `limit`.
