/* One polling thread that any thread may call: a lock-free stack of woken tasks, and a doorbell
 * that is an eventfd, a futex or a semaphore. All but one of its slips need a particular
 * interleaving. */
// clang-format off
#define VARIANTS(X)                                                                                \
    X(futex) X(semaphore) X(run_hook) X(never_parks) X(timer_threads)                              \
    X(rings_before_push) X(rearms_after_take) X(pushes_without_cas) X(takes_without_exchange)      \
    X(relaxed_push) X(cells_do_not_own_loop) X(checks_closed_once) X(drops_where_cancelled)
// clang-format on
#include "../variant.h"
#include "../waker.h"

#include <linux/futex.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { QUEUED = 1, CANCELLED = 2, BUSY = 4, ENDED = 8 };

typedef struct cell {
    ws_task *task;
    struct loop *owner;
    atomic_uint state, references;
    struct cell *next;
    /* Only for the polling thread. */
    bool listed;
    LIST_ENTRY(cell) in_live;
} cell;

typedef struct loop {
    _Atomic(cell *) inbox;
    atomic_uint rung, references;
    int descriptor;
    sem_t semaphore;
    LIST_HEAD(, cell) live;
} loop;

static cell closed; /* In the inbox after destroy. */

static void ring(loop *self) {
    if (atomic_exchange(&self->rung, 1)) return;
    if (WITH(futex))
        syscall(SYS_futex, &self->rung, FUTEX_WAKE_PRIVATE, 1);
    else if (WITH(semaphore))
        sem_post(&self->semaphore);
    else
        eventfd_write(self->descriptor, 1);
}

static void await_ring(loop *self) {
    if (WITH(never_parks)) return;
    eventfd_t rings = 0;
    if (WITH(futex))
        syscall(SYS_futex, &self->rung, FUTEX_WAIT_PRIVATE, 0, NULL);
    else if (WITH(semaphore))
        sem_wait(&self->semaphore);
    else
        eventfd_read(self->descriptor, &rings);
}

static void release_loop(loop *self) {
    if (--self->references) return;
    close(self->descriptor);
    sem_destroy(&self->semaphore);
    free(self);
}

static void *retain(void *data) {
    atomic_fetch_add_explicit(&((cell *)data)->references, 1, memory_order_relaxed);
    return data;
}

static void unreference(void *data) {
    cell *it = data;
    if (--it->references) return;
    if (!WITH(cells_do_not_own_loop)) release_loop(it->owner);
    free(it);
}

static bool link_in(loop *self, cell *it) {
    memory_order order = WITH(relaxed_push) ? memory_order_relaxed : memory_order_seq_cst;
    cell *head = atomic_load(&self->inbox);
    for (bool first = true;; first = false) {
        if (head == &closed && (first || !WITH(checks_closed_once))) return false;
        it->next = head;
        if (WITH(pushes_without_cas) && head) {
            atomic_store(&self->inbox, it);
            return true;
        }
        if (atomic_compare_exchange_weak_explicit(&self->inbox, &head, it, order,
                                                  memory_order_relaxed))
            return true;
    }
}

/* The caller holds a reference. Returns false after destroy. */
static bool push(cell *it) {
    loop *self = it->owner;
    if (WITH(rings_before_push)) ring(self);
    if (!link_in(self, retain(it))) {
        unreference(it);
        return false;
    }
    if (!WITH(rings_before_push)) ring(self);
    return true;
}

static void wake_by_ref(void *data) {
    cell *it = data;
    if (!(atomic_fetch_or(&it->state, QUEUED) & (QUEUED | ENDED))) push(it);
}

static void end(cell *it) {
    if (it->listed) LIST_REMOVE(it, in_live);
    it->listed = false;
    if (atomic_fetch_or(&it->state, ENDED) & ENDED) return;
    ws_task_drop(it->task);
    unreference(it);
}

static void poll_cell(cell *it) {
    if (!it->listed) LIST_INSERT_HEAD(&it->owner->live, it, in_live);
    it->listed = true;
    ws_waker waker = borrow_waker(it);
    unsigned state = atomic_fetch_xor(&it->state, QUEUED | BUSY);
    if (state & (CANCELLED | ENDED) || ws_task_poll(it->task, &waker) == WS_READY) end(it);
    it->state &= ~(unsigned)BUSY;
}

static cell *take_all(loop *self) {
    if (!WITH(rearms_after_take)) self->rung = 0;
    cell *newest = WITH(takes_without_exchange) ? self->inbox : atomic_exchange(&self->inbox, NULL);
    if (WITH(takes_without_exchange) && newest) self->inbox = NULL;
    if (WITH(rearms_after_take)) self->rung = 0;
    return newest;
}

static bool poll_batch(loop *self) {
    cell *oldest = NULL;
    for (cell *it = take_all(self), *next; it; oldest = it, it = next) {
        next = it->next;
        it->next = oldest;
    }
    for (cell *it = oldest, *next; it; it = next) {
        next = it->next;
        poll_cell(it);
        unreference(it);
    }
    return oldest != NULL;
}

static void *create(void) {
    loop *self = malloc(sizeof *self);
    *self = (loop){.references = 1, .descriptor = eventfd(0, EFD_CLOEXEC)};
    sem_init(&self->semaphore, 0, 0);
    return self;
}

static void *spawn(void *data, ws_task *task) {
    loop *self = data;
    if (!WITH(cells_do_not_own_loop)) self->references++;
    cell *it = malloc(sizeof *it);
    *it = (cell){.task = task, .owner = self, .state = QUEUED, .references = 2};
    if (!push(it)) end(it);
    return it;
}

static void cancel(void *self, void *handle) {
    (void)self;
    cell *it = handle;
    unsigned at_rest = 0;
    if (WITH(drops_where_cancelled) &&
        atomic_compare_exchange_strong(&it->state, &at_rest, ENDED)) {
        ws_task_drop(it->task);
        it->state |= QUEUED;
        push(it); /* For the polling thread to take it off its list. */
        unreference(it);
        return;
    }
    it->state |= CANCELLED;
    wake_by_ref(it);
}

static void run(void *self) {
    while (poll_batch(self)) continue;
}

static void block_on(void *self, ws_task *root) {
    cell *it = spawn(self, root);
    while (!(it->state & ENDED))
        if (!poll_batch(self)) await_ring(self);
    unreference(it);
}

typedef struct {
    uint64_t delay_ns;
    ws_waker waker;
} timer;

static void *sleep_and_wake(void *data) {
    timer *it = data;
    usleep((useconds_t)((it->delay_ns + 999) / 1000));
    it->waker.vtable->wake(it->waker.data);
    free(it);
    return NULL;
}

static void wake_after(void *self, uint64_t delay_ns, ws_waker waker) {
    (void)self;
    timer *it = malloc(sizeof *it);
    *it = (timer){delay_ns, waker};
    pthread_t thread = 0;
    pthread_create(&thread, NULL, sleep_and_wake, it);
    pthread_detach(thread);
}

static void destroy(void *data) {
    loop *self = data;
    for (cell *it = atomic_exchange(&self->inbox, &closed), *next; it; it = next) {
        next = it->next;
        end(it);
        unreference(it);
    }
    while (!LIST_EMPTY(&self->live)) end(LIST_FIRST(&self->live));
    release_loop(self);
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {.struct_size = sizeof table,
                                .name = "inbox",
                                .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL |
                                         WS_LOCAL_TASKS,
                                .create = create,
                                .spawn = spawn,
                                .cancel = cancel,
                                .release = release_handle,
                                .block_on = block_on,
                                .destroy = destroy};
    choose_variants();
    if (WITH(run_hook)) table.run = run;
    if (WITH(timer_threads)) table.wake_after = wake_after;
    return &table;
}
