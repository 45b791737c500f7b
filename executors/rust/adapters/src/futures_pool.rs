//! `ThreadPool`, from futures 0.3, with `-o workers=N`. It has neither cancellation nor timers.

use futures_executor::ThreadPool;
use wakesim::{Fairness, Flag, Task};

struct FuturesPool(ThreadPool);

impl wakesim::Executor for FuturesPool {
    const NAME: &str = "futures-pool";
    // A waiting task belongs to its wakers, and keeps the pool alive.
    const FLAGS: &[Flag] = &[
        Flag::RemoteWake,
        Flag::RemoteSpawn,
        Flag::RemoteCancel,
        Flag::LateDrops,
    ];
    const FAIRNESS: Fairness = Fairness::None;

    fn create() -> Self {
        let workers = wakesim::option_number("workers", 2) as usize;
        let pool = ThreadPool::builder().pool_size(workers).create();
        Self(pool.expect("the pool starts"))
    }
}

impl wakesim::Spawn for FuturesPool {
    type Handle = ();

    fn spawn(&self, task: Task) {
        self.0.spawn_ok(task);
    }
}

wakesim::export!(FuturesPool);
