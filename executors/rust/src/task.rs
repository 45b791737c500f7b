//! The host's tasks as futures, and wakers in both directions. A waker crosses behind a pointer, so
//! neither side knows the other's layout.

use crate::host::{self, Pointer};
use std::cell::Cell;
use std::ffi::CStr;
use std::future::Future;
use std::pin::Pin;
use std::task::{Context, Poll, RawWaker, RawWakerVTable, Waker};

/// A task of the scenario: an ordinary future, whose polls and drop the simulator judges.
pub struct Task {
    raw: Pointer,
    /// A task waits for one timer at a time. As in a real future, giving that up drops it.
    timer: Timer,
}

type Timer = Option<Pin<Box<dyn Send>>>;

thread_local! {
    /// That of the task whose poll is innermost on this thread.
    static POLLED_TIMER: Cell<*mut Timer> = const { Cell::new(std::ptr::null_mut()) };
}

/// Gives the timer to the task that asked for it, in whose poll the host calls `wake_after`.
pub(crate) fn keep_timer(timer: Pin<Box<dyn Send>>) {
    // SAFETY: the pointer is set only during a poll, which does not touch the field.
    let slot = unsafe { POLLED_TIMER.get().as_mut() };
    *slot.expect("timers are set in a poll") = Some(timer);
}

// SAFETY: the host takes polls and drops from any simulated thread, and reports those that the
// executor promised not to make.
unsafe impl Send for Task {}
unsafe impl Sync for Task {}

impl Task {
    pub(crate) fn new(raw: Pointer) -> Self {
        Self { raw, timer: None }
    }

    /// Its name in the scenario.
    pub fn name(&self) -> String {
        // SAFETY: the task is alive, and the host's text lasts for the run.
        let name = unsafe { CStr::from_ptr(host::ws_task_name(self.raw)) };
        name.to_string_lossy().into_owned()
    }
}

impl Future for Task {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let borrowed = host::RawWaker {
            data: std::ptr::from_ref(context.waker()).cast_mut().cast(),
            vtable: &EXECUTOR_WAKER,
        };
        let raw = self.raw;
        let poll = POLLED_TIMER.with(|polled| {
            let outer = polled.replace(&mut self.timer);
            // SAFETY: the host only clones a borrowed waker or wakes it by reference, in the call.
            let poll = unsafe { host::ws_task_poll(raw, &borrowed) };
            polled.set(outer);
            poll
        });
        match poll {
            host::READY => Poll::Ready(()),
            _ => Poll::Pending,
        }
    }
}

impl Drop for Task {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the host hands each task over once.
        unsafe { host::ws_task_drop(self.raw) }
    }
}

/// The data points to a `Waker`, which is boxed unless it is borrowed.
static EXECUTOR_WAKER: host::WakerVtable = {
    unsafe extern "C" fn clone_waker(data: Pointer) -> host::RawWaker {
        host::RawWaker {
            data: Box::into_raw(Box::new((*data.cast::<Waker>()).clone())).cast(),
            vtable: &EXECUTOR_WAKER,
        }
    }
    unsafe extern "C" fn wake(data: Pointer) {
        Box::from_raw(data.cast::<Waker>()).wake();
    }
    unsafe extern "C" fn wake_by_ref(data: Pointer) {
        (*data.cast::<Waker>()).wake_by_ref();
    }
    unsafe extern "C" fn drop_waker(data: Pointer) {
        drop(Box::from_raw(data.cast::<Waker>()));
    }
    host::WakerVtable {
        clone: clone_waker,
        wake,
        wake_by_ref,
        drop: drop_waker,
    }
};

/// The data is a boxed waker of the host's. An `Arc` would add scheduling steps of its own.
static HOST_WAKER: RawWakerVTable = {
    unsafe fn clone_waker(data: *const ()) -> RawWaker {
        let waker = *data.cast::<host::RawWaker>();
        box_host_waker((waker.vtable.clone)(waker.data))
    }
    unsafe fn wake(data: *const ()) {
        let waker = *Box::from_raw(data.cast::<host::RawWaker>().cast_mut());
        (waker.vtable.wake)(waker.data);
    }
    unsafe fn wake_by_ref(data: *const ()) {
        let waker = *data.cast::<host::RawWaker>();
        (waker.vtable.wake_by_ref)(waker.data);
    }
    unsafe fn drop_waker(data: *const ()) {
        let waker = *Box::from_raw(data.cast::<host::RawWaker>().cast_mut());
        (waker.vtable.drop)(waker.data);
    }
    RawWakerVTable::new(clone_waker, wake, wake_by_ref, drop_waker)
};

fn box_host_waker(waker: host::RawWaker) -> RawWaker {
    RawWaker::new(Box::into_raw(Box::new(waker)).cast(), &HOST_WAKER)
}

/// The caller gives up a waker that the host gave it.
pub(crate) unsafe fn adopt_waker(waker: host::RawWaker) -> Waker {
    Waker::from_raw(box_host_waker(waker))
}
