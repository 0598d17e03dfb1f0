//! The core's pure functions, each against a value from `std` or from arithmetic.

mod blob;
mod declarations;
mod fields;
mod figures;
mod frames;
mod manual;
mod microcontroller;
mod numbers;
mod patterns;
mod tables;
mod text;
mod time;
mod wrap;
