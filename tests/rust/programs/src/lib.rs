//! The first argument names the program.

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::sync::{mpsc, Barrier, Condvar, Mutex, RwLock};
use std::thread::{self, scope};
use std::time::{Duration, Instant};

fn in_threads(count: u32, work: impl Fn(u32) + Sync) {
    let work = &work;
    scope(|scope| (0..count).for_each(|index| drop(scope.spawn(move || work(index)))));
}

fn loses_update() {
    let counter = AtomicU32::new(0);
    in_threads(3, |_| counter.store(counter.load(SeqCst) + 1, SeqCst));
    let total = counter.into_inner();
    assert!(total == 3, "100%s wrong: counted {total}");
}

fn locks_in_both_orders() {
    let locks = [Mutex::new(()), Mutex::new(())];
    in_threads(2, |index| {
        let _first = locks[index as usize].lock();
        let _second = locks[1 - index as usize].lock();
    });
}

fn hides_panics() {
    let first = AtomicU32::new(0);
    let hidden = || match first.load(SeqCst) {
        0 => panic!("too early"),
        _ => panic!("too late"),
    };
    scope(|scope| {
        scope.spawn(|| std::panic::catch_unwind(hidden).is_err());
        first.store(1, SeqCst);
    });
}

fn uses_std_correctly() {
    let (arrived, signal) = (Mutex::new(0), Condvar::new());
    let (table, barrier) = (
        RwLock::new(std::collections::HashSet::new()),
        Barrier::new(3),
    );
    let (sender, receiver) = mpsc::channel();
    let start = Instant::now();
    in_threads(3, |index| {
        table.write().unwrap().insert(index);
        barrier.wait();
        assert_eq!(table.read().unwrap().len(), 3);
        thread::sleep(Duration::from_secs(60));
        *arrived.lock().unwrap() += 1;
        signal.notify_all();
        drop(signal.wait_while(arrived.lock().unwrap(), |count| *count < 3));
        sender.send(index).unwrap();
        println!("thread {index} is done");
    });
    assert_eq!(receiver.try_iter().sum::<u32>(), 3);
    assert!(start.elapsed() >= Duration::from_secs(60));
}

fn main() -> ExitCode {
    match wakesim::args().nth(1).as_deref() {
        Some("loses_update") => loses_update(),
        Some("locks_in_both_orders") => locks_in_both_orders(),
        Some("hides_panics") => hides_panics(),
        Some("uses_std_correctly") => uses_std_correctly(),
        _ => return ExitCode::from(7),
    }
    ExitCode::SUCCESS
}

wakesim::export!(fn main);
