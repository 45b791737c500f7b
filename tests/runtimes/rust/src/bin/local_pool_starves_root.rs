//! Shows, without wakesim, that `LocalPool::run_until` leaves its woken future unpolled for as long
//! as tasks keep spawning others. Exits 0 if it does.

use futures_executor::{LocalPool, LocalSpawner};
use futures_task::LocalSpawn;
use std::cell::Cell;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

const LINKS: u32 = 1_000_000;

fn extend_chain(spawner: &LocalSpawner, polls: Rc<Cell<u32>>) {
    let next = spawner.clone();
    let link = async move {
        polls.set(polls.get() + 1);
        if polls.get() < LINKS {
            extend_chain(&next, polls);
        }
    };
    spawner.spawn_local_obj(Box::new(link).into()).unwrap();
}

fn main() {
    let mut pool = LocalPool::new();
    let polls = Rc::new(Cell::new(0));
    extend_chain(&pool.spawner(), Rc::clone(&polls));
    let mut yielded = false;
    let waited = pool.run_until(poll_fn(|context| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(polls.get());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    }));
    println!("LocalPool: a future that yielded once waited for {waited} polls");
    assert_eq!(waited, LINKS);
}
