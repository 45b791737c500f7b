//! Uses an atomic, and so would not link if build scripts were instrumented.

use std::sync::atomic::{AtomicU32, Ordering};

fn main() {
    std::hint::black_box(&AtomicU32::new(0)).fetch_add(1, Ordering::SeqCst);
    println!("cargo::rerun-if-changed=build.rs");
}
