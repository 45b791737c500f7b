//! The benchmark's workloads under Shuttle's random scheduler: `shuttle-bench w1|w2|w3 RUNS`.
//! Prints one JSON object. The time leaves out the start of the process.

use futures_channel::oneshot;
use shuttle::future::{block_on, spawn, yield_now, JoinHandle};
use shuttle::scheduler::RandomScheduler;
use shuttle::{Config, Runner};
use std::process::ExitCode;
use std::time::Instant;

use shuttle as peer;
#[path = "../../w3.rs"]
mod w3;

const TASKS: usize = 8;
const YIELDS: usize = 16;

fn join_all(tasks: Vec<JoinHandle<()>>) {
    block_on(async {
        for task in tasks {
            task.await.expect("no task is cancelled");
        }
    });
}

/// Tasks that do nothing but yield.
fn w1() {
    let yielder = || async {
        for _ in 0..YIELDS {
            yield_now().await;
        }
    };
    join_all((0..TASKS).map(|_| spawn(yielder())).collect());
}

/// A chain: each task waits for an event that the one before it fires. The channel is a plain one,
/// so that it adds no scheduling steps to Shuttle's work.
fn w2() {
    let (first, mut previous) = oneshot::channel();
    let mut tasks = Vec::with_capacity(TASKS);
    for _ in 0..TASKS {
        let (fire, next) = oneshot::channel();
        let event = std::mem::replace(&mut previous, next);
        tasks.push(spawn(async move {
            event.await.expect("the task before fires");
            fire.send(()).expect("the receiver is alive");
        }));
    }
    first.send(()).expect("the receiver is alive");
    join_all(tasks);
}

fn parse(arguments: &[String]) -> Option<(fn(), usize)> {
    let [name, runs] = arguments else { return None };
    let workload = match name.as_str() {
        "w1" => w1,
        "w2" => w2,
        "w3" => w3::w3,
        _ => return None,
    };
    Some((workload, runs.parse().ok()?))
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let Some((workload, runs)) = parse(&arguments) else {
        eprintln!("usage: shuttle-bench w1|w2|w3 RUNS");
        return ExitCode::from(2);
    };
    let start = Instant::now();
    let runs = Runner::new(RandomScheduler::new_from_seed(1, runs), Config::new()).run(workload);
    let seconds = start.elapsed().as_secs_f64();
    let rate = runs as f64 / seconds;
    println!(r#"{{"runs": {runs}, "seconds": {seconds:.4}, "runs_per_second": {rate:.0}}}"#);
    ExitCode::SUCCESS
}
