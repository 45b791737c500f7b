//! The very source that Shuttle and Loom run, on the standard library.

use std as peer;
#[path = "../../w3.rs"]
mod w3;

wakesim::export!(fn w3::w3);
