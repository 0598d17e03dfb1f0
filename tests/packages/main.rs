//! Installs Rangekeeper outside the checkout in each way that the manual gives, and uses it.
//!
//! `cargo test --package rangekeeper-tests --features packages --test packages`

mod aarch64;
mod board;
mod cargo;
mod cmake;
mod installed;
mod tarball;
mod wheel;
