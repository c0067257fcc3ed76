//! The library's tests, in one program so that its generic code is compiled once.

mod reference;
mod support;
