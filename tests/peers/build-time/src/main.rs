//! Measures what the derive costs a user's build.
//!
//! With no argument, it builds 200 types beside schemars. With the path of another checkout, it compares the cold
//! build of a small crate, dependencies included.

mod cold;
mod project;
mod types;

use std::env;
use std::path::Path;

fn main() {
    let this = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../..");
    match env::args_os().nth(1) {
        Some(other) => cold::compare(&this, Path::new(&other)),
        None => types::compare(&this),
    }
}
