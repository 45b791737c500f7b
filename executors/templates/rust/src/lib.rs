//! A complete executor that polls on one thread and may be woken from any, and its wakesim adapter.
//!
//! ```sh
//! wakesim build . --out executor.so
//! wakesim check ./executor.so       # or: cargo test
//! ```
//!
//! It is correct as it stands. Break a line and see what wakesim says, or replace the bodies of the
//! hooks with calls into your own executor. Bear in mind throughout that polling or dropping a task
//! runs its code, which may spawn, cancel, release and wake.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::Future;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{channel, Receiver, Sender};
use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use wakesim::{Fairness, Flag, Task};

/// What wakers and the handle point to. It may outlive both the task and the executor.
pub struct Job {
    id: u64,
    queued: AtomicBool,
    cancelled: AtomicBool,
    queue: Sender<Arc<Job>>,
}

impl Wake for Job {
    fn wake(self: Arc<Self>) {
        if !self.queued.swap(true, SeqCst) {
            // This fails only once the executor is gone.
            let _ = self.queue.send(Arc::clone(&self));
        }
    }
}

pub struct MyExecutor {
    /// Every task that has not ended, but for the one being polled.
    tasks: RefCell<BTreeMap<u64, Task>>,
    last_id: Cell<u64>,
    queue: Sender<Arc<Job>>,
    ready: Receiver<Arc<Job>>,
}

impl MyExecutor {
    fn start(&self, task: Task) -> Arc<Job> {
        self.last_id.set(self.last_id.get() + 1);
        let job = Arc::new(Job {
            id: self.last_id.get(),
            queued: AtomicBool::new(false),
            cancelled: AtomicBool::new(false),
            queue: self.queue.clone(),
        });
        self.tasks.borrow_mut().insert(job.id, task);
        job.wake_by_ref();
        job
    }

    fn poll(&self, job: &Arc<Job>) {
        let Some(mut task) = self.tasks.borrow_mut().remove(&job.id) else {
            return;
        };
        // Before the poll, since a wake during it must lead to another.
        job.queued.store(false, SeqCst);
        let waker = Waker::from(Arc::clone(job));
        let mut context = Context::from_waker(&waker);
        if !job.cancelled.load(SeqCst) && Pin::new(&mut task).poll(&mut context).is_pending() {
            self.tasks.borrow_mut().insert(job.id, task);
        }
    }
}

// Only this trait is always needed. Leave out any other that your executor lacks.
impl wakesim::Executor for MyExecutor {
    const NAME: &str = "my-executor";
    // Promise what your executor promises, and wakesim holds it to that.
    const FLAGS: &[Flag] = &[Flag::LocalTasks, Flag::RemoteWake];
    const FAIRNESS: Fairness = Fairness::Eventual;

    fn create() -> Self {
        let (queue, ready) = channel();
        Self {
            tasks: RefCell::default(),
            last_id: Cell::default(),
            queue,
            ready,
        }
    }
}

impl wakesim::Spawn for MyExecutor {
    type Handle = Arc<Job>;

    fn spawn(&self, task: Task) -> Arc<Job> {
        self.start(task)
    }
}

impl wakesim::Cancel for MyExecutor {
    /// It may come twice, from the task's own poll, or after its end.
    fn cancel(&self, job: &Arc<Job>) {
        job.cancelled.store(true, SeqCst);
        job.wake_by_ref();
    }
}

impl wakesim::Run for MyExecutor {
    fn run(&self) {
        while let Ok(job) = self.ready.try_recv() {
            self.poll(&job);
        }
    }
}

impl wakesim::BlockOn for MyExecutor {
    fn block_on(&self, root: Task) {
        let root = self.start(root);
        while self.tasks.borrow().contains_key(&root.id) {
            self.poll(&self.ready.recv().expect("we hold a sender"));
        }
    }
}

wakesim::export!(MyExecutor);

#[test]
fn keeps_the_waker_contract() {
    wakesim::check(&["--runs", "20000"]);
}
