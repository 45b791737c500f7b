//! Shows, without wakesim, that a wake which races with the drop of an async-executor leaks the task.
//! Exits 0 if it sees that within a minute. It needs two cores, and luck.

use async_executor::Executor;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{mpsc, Arc};
use std::task::{Poll, Waker};
use std::time::{Duration, Instant};

static WAKING: AtomicBool = AtomicBool::new(false);

fn main() {
    let (to_waker_thread, wakers) = mpsc::channel::<Waker>();
    let (woke, woken) = mpsc::channel();
    std::thread::spawn(move || {
        for waker in wakers {
            WAKING.store(true, SeqCst);
            waker.wake();
            woke.send(()).unwrap();
        }
    });
    let start = Instant::now();
    for round in 1.. {
        let executor = Executor::new();
        let guard = Arc::new(to_waker_thread.clone());
        let held = Arc::clone(&guard);
        let task = poll_fn(move |context| {
            held.send(context.waker().clone()).unwrap();
            Poll::<()>::Pending
        });
        executor.spawn(task).detach();
        executor.try_tick();
        while !WAKING.swap(false, SeqCst) {}
        drop(executor);
        woken.recv().unwrap();
        if Arc::strong_count(&guard) > 1 {
            return println!(
                "async-executor: in round {round}, the task outlived it and its waker"
            );
        }
        assert!(start.elapsed() < Duration::from_secs(60), "not seen");
    }
}
