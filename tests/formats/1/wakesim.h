/* wakesim: the interface between an executor plug-in and the simulator.
 *
 * A plug-in is a shared object that defines wakesim_executor(), or wakesim_loop() if it has no
 * wakers. It links against nothing: the host supplies every ws_* function. Its heap, globals and
 * thread-locals are reset before each run. */
#ifndef WAKESIM_H
#define WAKESIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__clang__)
#define WS_API __attribute__((visibility("default")))
#else
#define WS_API __attribute__((visibility("default"), noplt))
#endif

/* ---- Tasks and wakers ---- */

typedef struct ws_task ws_task; /* A future. */
typedef enum { WS_PENDING, WS_READY } ws_poll;

typedef struct ws_waker {
    void *data;
    const struct ws_waker_vtable *vtable;
} ws_waker;

/* Supplied by the executor. The host never compares wakers. */
typedef struct ws_waker_vtable {
    ws_waker (*clone)(void *data);
    void (*wake)(void *data); /* Consumes the waker. */
    void (*wake_by_ref)(void *data);
    void (*drop)(void *data);
} ws_waker_vtable;

/* Runs the task until it is ready or must wait. Borrows the waker, which it only clones or wakes by
 * reference. May call back into the executor. */
WS_API ws_poll ws_task_poll(ws_task *task, const ws_waker *waker);

/* Runs the task's destructors. Exactly once for each task. May call back into the executor. */
WS_API void ws_task_drop(ws_task *task);

/* The task's name in the scenario, valid until the run ends. */
WS_API const char *ws_task_name(const ws_task *task);

/* ---- Options and diagnostics ---- */

/* The value of `-o name=value`, or the fallback. An option that nobody reads is an error. */
WS_API const char *ws_option(const char *name, const char *fallback);

/* The same for a whole number. Anything else is refused as bad usage. */
WS_API uint64_t ws_option_number(const char *name, uint64_t fallback);

/* The index of the option's value in `values`, which ends with NULL, or 0 if it was not given. Any
 * other value is refused as bad usage. */
WS_API size_t ws_option_choice(const char *name, const char *const *values);

/* Adds a line to the story of the run. It is formatted only when the run is shown. */
WS_API void ws_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The adapter's own assertion: ends the run with a `crash` finding that carries this message. */
WS_API void ws_fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

/* ---- The executor ---- */

typedef enum {
    WS_FAIR_EVENTUAL,    /* An owed task is polled within the starvation bound. */
    WS_FAIR_ROUND_ROBIN, /* No task is polled twice while another is owed a poll. */
    WS_FAIR_NONE
} ws_fairness;

enum {
    WS_REMOTE_WAKE = 1 << 0,   /* Wakers may be used from any thread. */
    WS_REMOTE_SPAWN = 1 << 1,  /* So may spawn. */
    WS_REMOTE_CANCEL = 1 << 2, /* So may cancel and release. */
    WS_LOCAL_TASKS = 1 << 3,   /* Tasks are polled and dropped only on the creating thread. */
    /* An ended or cancelled task may live until its last waker and handle are gone. */
    WS_LATE_DROPS = 1 << 4,
    WS_BORROWED_WAKERS = 1 << 5,     /* Every waker must be dropped before destroy. */
    WS_NO_SPAWN_IN_DESTROY = 1 << 6, /* During destroy, destructors may only use wakers. */
    WS_CACHED_CLOCK = 1 << 7         /* Timers are measured from the start of the loop's turn. */
};

typedef struct ws_executor {
    uint32_t struct_size; /* sizeof(ws_executor) as compiled, so that the table can grow. */
    const char *name;
    uint32_t flags;
    uint32_t fairness; /* A ws_fairness. */

    void *(*create)(void);
    /* Takes the task, even to refuse it, and may poll or drop it before returning. Returns a
     * handle, which the host passes back untouched. Without this hook, only the root runs. */
    void *(*spawn)(void *self, ws_task *task);
    /* Optional. Comes at any time before release: twice, in the task's own poll, after its end.
     * Without this hook, a cancelled task is woken and returns ready. */
    void (*cancel)(void *self, void *handle);
    /* Optional. Gives the handle up, once; the task goes on. */
    void (*release)(void *self, void *handle);
    /* Optional. Polls until nothing is ready. Timers may remain. With neither this nor block_on,
     * the executor's own threads do the polling. */
    void (*run)(void *self);
    /* Optional. Returns once root is ready and dropped. */
    void (*block_on)(void *self, ws_task *root);
    /* Optional. The executor's own timers. Takes the waker. */
    void (*wake_after)(void *self, uint64_t delay_ns, ws_waker waker);
    /* Optional. Stops, leaving self usable for late calls. */
    void (*shutdown)(void *self);
    /* Drops every task. Handles are released first. Destructors may spawn, release and wake during
     * it, and wakers may be used after it. */
    void (*destroy)(void *self);

    /* Zero means the default. */
    uint64_t starvation_bound; /* Polls that may pass an owed task: 128 * (peak live tasks + 2). */
    uint64_t timer_slack_ns;   /* How late a timer may be: 2 ms. */
    uint64_t longest_park_ns;  /* A timed park counts as idle after this long: 100 ms. */
    uint64_t max_live_tasks;   /* The host skips spawns beyond this many: no limit. */

    const char *description; /* Optional. One line for `wakesim list`, with its options. */
} ws_executor;

/* Defined by the plug-in. Called once, after loading; it may read options. */
WS_API const ws_executor *wakesim_executor(void);

/* ---- Loops and pools that have callbacks and no wakers ---- */

/* The host's side of a posted job, a source or a timer. It stays valid until the run ends. */
typedef struct ws_callback ws_callback;

/* What the loop's callbacks call. It may call any hook but those that run or destroy the loop. */
WS_API void ws_callback_run(ws_callback *callback);

/* The host owns the wakers and the tasks' states, and polls tasks inside callbacks. */
typedef struct ws_loop {
    uint32_t struct_size; /* sizeof(ws_loop) as compiled. */
    const char *name;
    /* WS_REMOTE_WAKE: post and source_signal may come from any thread. WS_REMOTE_SPAWN: so may
     * source_new. WS_REMOTE_CANCEL: so may source_free and timer_free. WS_LOCAL_TASKS: callbacks
     * come only on the creating thread. WS_CACHED_CLOCK is as above. */
    uint32_t flags;
    uint32_t fairness; /* A ws_fairness, among all callbacks. */

    void *(*create)(void);

    /* Either this: calls back exactly once, unless the loop is destroyed first. */
    void (*post)(void *self, ws_callback *callback);
    /* Or these three. A callback begins after each signal, and one may serve several. Signals come
     * at any time: again before the callback, and during it. A source is freed at any time too,
     * though never during a signal, and is not called after that. */
    void *(*source_new)(void *self, ws_callback *callback);
    void (*source_signal)(void *self, void *source);
    void (*source_free)(void *self, void *source);

    /* Optional, all three or none. A timer calls back once for each start, and is started again
     * only after that, often from inside the callback. Freeing it cancels it. */
    void *(*timer_new)(void *self, ws_callback *callback);
    void (*timer_start)(void *self, void *timer, uint64_t delay_ns);
    void (*timer_free)(void *self, void *timer);

    /* Optional, one or neither, and neither blocks. `run` calls back until nothing is ready. `turn`
     * goes round once, and the host repeats it until it calls nothing back. */
    void (*run)(void *self);
    void (*turn)(void *self);
    /* Optional, both or neither. Runs, and blocks when nothing is ready, until a callback calls
     * `stop`. With no hook to run it, the loop's own threads do the calling back. */
    void (*run_until_stopped)(void *self);
    void (*stop)(void *self);

    /* Every source and timer has been freed. Posted jobs may remain, to be run or discarded. */
    void (*destroy)(void *self);

    /* As in ws_executor. */
    uint64_t starvation_bound;
    uint64_t timer_slack_ns;
    uint64_t longest_park_ns;
    uint64_t max_live_tasks;
    const char *description;
} ws_loop;

/* Defined by the plug-in in place of wakesim_executor(). */
WS_API const ws_loop *wakesim_loop(void);

#ifdef __cplusplus
}
#endif

#endif
