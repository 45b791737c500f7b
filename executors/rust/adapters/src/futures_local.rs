//! `LocalPool`, from futures 0.3. It has neither cancellation nor timers.

use futures_executor::{LocalPool, LocalSpawner};
use futures_task::LocalSpawn;
use std::cell::RefCell;
use wakesim::{Flag, Task};

struct FuturesLocal {
    pool: RefCell<LocalPool>,
    spawner: LocalSpawner,
}

impl wakesim::Executor for FuturesLocal {
    const NAME: &str = "futures-local";
    const FLAGS: &[Flag] = &[Flag::LocalTasks, Flag::RemoteWake];

    fn create() -> Self {
        let pool = LocalPool::new();
        Self {
            spawner: pool.spawner(),
            pool: RefCell::new(pool),
        }
    }
}

impl wakesim::Spawn for FuturesLocal {
    type Handle = ();

    fn spawn(&self, task: Task) {
        // A spawner that has outlived its pool refuses the task, and drops it.
        let _ = self.spawner.spawn_local_obj(Box::new(task).into());
    }
}

impl wakesim::Run for FuturesLocal {
    fn run(&self) {
        self.pool.borrow_mut().run_until_stalled();
    }
}

impl wakesim::BlockOn for FuturesLocal {
    fn block_on(&self, root: Task) {
        self.pool.borrow_mut().run_until(root);
    }
}

impl wakesim::Shutdown for FuturesLocal {
    fn shutdown(&self) {
        self.pool.take();
    }
}

wakesim::export!(FuturesLocal);
