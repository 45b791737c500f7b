//! W3 under Loom, with at most two preemptions: `loom-bench RUNS`. Prints one JSON object.

use loom as peer;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

#[path = "../../w3.rs"]
mod w3;

static RUNS: AtomicUsize = AtomicUsize::new(0);

fn main() -> ExitCode {
    let Some(most) = std::env::args().nth(1).and_then(|text| text.parse().ok()) else {
        eprintln!("usage: loom-bench RUNS");
        return ExitCode::from(2);
    };
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(2);
    model.max_permutations = Some(most);
    model.checkpoint_interval = 100; // The limit is looked at only this often.
    model.check(|| {
        RUNS.fetch_add(1, Ordering::Relaxed);
        w3::w3();
    });
    println!(r#"{{"runs": {}}}"#, RUNS.load(Ordering::Relaxed));
    ExitCode::SUCCESS
}
