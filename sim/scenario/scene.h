/* A scenario in play: the state of its tasks under the waker contract. The interpreter writes it,
 * and oracles may read it. */
#pragma once

#include "core/event.h"
#include "core/words.h"
#include "scenario/model.h"
#include "scenario/pool.h"
#include "wakesim.h"
#include "world/thread.h"

#define WS_POLL_NS (10 * WS_US) /* The virtual time that a poll takes. */

typedef struct ws_held ws_held;
typedef struct ws_cell ws_cell;

/* Something to wait for: an event, a task's end, a timer. */
typedef struct {
    ws_held *waiters;
    uint32_t watcher; /* An outside actor that waits for it, counted from 1, or 0. */
    bool fired;
} ws_signal;

/* A place in the scenario, for a task, a destructor or an outside actor. */
typedef struct {
    const ws_statement *at;
    ws_cell *outer_loops;
    uint32_t by;   /* As in an event. For a task, its number. */
    uint32_t loop; /* The count of the innermost repeat. */
} ws_cursor;

struct ws_task {
    ws_cursor cursor;
    uint32_t polls;
    uint32_t progress; /* Within the current statement. */
    /* The starvation oracle's, in its count of polls. A table of its own slows every poll. */
    uint32_t owed_at, polled_at;
    /* WS_TASK_* bits. Nothing that a poll tests shares its word: a wide load just after a narrow
     * store would stall. */
    uint8_t state;
    uint8_t spawn_bits;
    bool spawning;      /* Its handle has not come back yet. */
    bool owns_handle;   /* The scenario has not detached it. */
    bool cancel_wanted; /* It was cancelled while spawning. */
    union {
        struct {
            uint32_t locks;
            bool stoppable; /* The host keeps `control`, to wake it and have it return ready. */
        };
        uint64_t needs_care; /* Either. */
    };
    ws_held *waits; /* Its wakers that signals hold. */
    ws_held *kept, *control;
    ws_cell *guards;
    void *awaited; /* The current statement's timer or rally. */
    ws_task *joined;
    ws_signal ended;
    void *handle;
    uint32_t handle_users; /* The owner, and calls in flight. */
    uint32_t holds;        /* Wakers and the handle, while the host has them. */
    uint32_t delivering;   /* Calls in flight that made a poll owed. */
    uint32_t actor;
    uint32_t kept_in_poll; /* The latest with a `keep-waker`. */
    ws_handover handle_published, handle_finished;
};

/* What the scenario means by a task's name. */
typedef struct {
    ws_task *newest;
    ws_signal spawned;
} ws_role;

typedef enum {
    WS_PHASE_OPEN,
    WS_PHASE_STOPPING, /* In shutdown. */
    WS_PHASE_STOPPED,
    WS_PHASE_CLOSING, /* Handles and wakers are given up before destroy. */
    WS_PHASE_DESTROYING,
    WS_PHASE_GONE
} ws_phase;

typedef struct {
    uint64_t polls;
    uint64_t attention_ns; /* The first poll to end after this looks at timers, steps and limits. */
    uint32_t active;       /* Tasks that are owed a poll or in one. */
    bool feeding;          /* Inside a block_on that cannot be woken once it parks. */
    bool remote;           /* Outside steps and the clock use threads where the flags allow. */
    bool shutdown_wanted, destroy_wanted;
    ws_phase phase;

    uint32_t tasks;
    uint32_t live, peak_live; /* Not yet ready, cancelled or dropped. */
    uint32_t drops_due;       /* Ready or cancelled, and not dropped. */
    uint32_t dropped, dropping;
    uint32_t first_undropped; /* No earlier, at least. */
    uint32_t occupying;       /* Not dropped, or still held: they may fill the executor's slots. */
    uint32_t handles;
    uint32_t calls;   /* Spawns, cancels and releases in flight. */
    uint32_t working; /* Threads that compute or block for a task. */
    uint32_t lock_waiters;
    uint32_t wake_style; /* 0 until it is chosen. */
    uint64_t redundant_wakes;
    uint64_t foreign_calls;    /* Calls into the executor that have ended on other threads. */
    uint64_t steps;            /* Repeats and the like, which share a budget with polls. */
    uint64_t turn_start_ns;    /* The oldest time that an executor with a cached clock may hold. */
    uint64_t clock_lag_ns;     /* How far behind that time may have been when it parked. */
    uint64_t held_up_ns;       /* Time that has passed while some other thread could have run. */
    uint64_t longest_delay_ns; /* Of the executor's own timers. */
    /* A program can only keep such calls from overlapping shutdown by ordering them. */
    ws_handover remote_calls_ended, shutdown_ended;
    void *self;
    ws_task *root;
} ws_scene_state;

typedef struct {
    const ws_scenario *scenario;
    ws_executor executor; /* With its defaults filled in, the starvation bound aside. */
    ws_cursor host; /* For what the host does of its own accord. It is past the last statement. */
    ws_pool tasks;
    WS_LIST(ws_role) roles;
    WS_LIST(ws_signal) events;
} ws_stage_setting;

extern ws_scene_state ws_scene; /* Zeroed for each run. */
extern ws_stage_setting ws_stage;

static inline ws_task *ws_scene_task(uint32_t number) {
    return (ws_task *)(void *)ws_stage.tasks.base + number;
}

static inline uint32_t ws_cursor_index(const ws_cursor *cursor) {
    return (uint32_t)(cursor->at - ws_stage.scenario->statements.items);
}

static inline bool ws_executor_has(uint32_t flags) {
    return (ws_stage.executor.flags & flags) == flags;
}

/* How late its own timer may be. It works out a park's length by its clock, stale or not, and the
 * schedule may then hold that thread up on its way to the park. */
static inline uint64_t ws_timer_slack_ns(bool parked) {
    bool lags = parked && ws_executor_has(WS_CACHED_CLOCK);
    return ws_stage.executor.timer_slack_ns + (lags ? ws_scene.clock_lag_ns : 0) +
           WS_MIN(ws_scene.held_up_ns, ws_scene.longest_delay_ns);
}

/* For time that the running thread lets pass without giving way. */
static inline void ws_scene_hold_up(uint64_t duration_ns) {
    if (WS_UNLIKELY(ws_threads.runnable > 1)) ws_scene.held_up_ns += duration_ns;
}

/* ws_emit, but the cursor is read only if somebody listens. */
static WS_INLINE void ws_emit_from(const ws_cursor *cursor, ws_event_kind kind, uint8_t detail,
                                   uint32_t task, ws_task *record, uint64_t value) {
    if (ws_events_note(kind, detail, task, value))
        ws_events_pass_on((uint8_t)kind, detail, task, cursor->by, ws_cursor_index(cursor), value);
    ws_observe(kind, detail, task, record, value);
}

/* Emits an event about a task, or none, caused by the statement at the cursor. */
static WS_INLINE void ws_emit_at(const ws_cursor *cursor, ws_event_kind kind, uint8_t detail,
                                 uint32_t task, uint64_t value) {
    ws_emit_from(cursor, kind, detail, task, NULL, value);
}

/* The same with the task's record, which saves the oracles looking it up. */
static WS_INLINE void ws_emit_about(ws_task *task, const ws_cursor *cursor, ws_event_kind kind,
                                    uint8_t detail, uint64_t value) {
    ws_emit_from(cursor, kind, detail, task->cursor.by, task, value);
}

/* The same for a task's own doing. `audience` is a constant: see ws_events_go_only_to. */
static WS_INLINE void ws_emit_own(ws_task *task, ws_event_kind kind, uint8_t detail,
                                  ws_audience audience) {
    if (audience != WS_TO_ANYONE)
        ws_emit_to(audience, kind, detail, task->cursor.by, task);
    else
        ws_emit_about(task, &task->cursor, kind, detail, 0);
}

void ws_scene_reset(const ws_scenario *scenario);

/* How many polls may pass an owed task under eventual fairness. */
uint64_t ws_scene_bound(void);

/* Polls and steps that a run may take. */
static inline uint64_t ws_scene_budget(void) {
    return 16 * ws_run_size;
}

/* Counts a step, and ends the run if the budget is spent. */
void ws_scene_spend(void);

/* Where a search for a task that is not dropped can start. */
uint32_t ws_scene_first_undropped(void);

/* The first undropped task that has any of the `wanted` state bits and none of the `unwanted`, or
 * NULL. */
ws_task *ws_scene_find(uint8_t wanted, uint8_t unwanted);

/* Adds ready, cancelled, dropped or closed to the task's state. Each voids an owed poll. */
void ws_task_retire(ws_task *task, uint8_t state_bit);
void ws_task_unhold(ws_task *task);

/* Passing a waker or handle between threads orders memory, and nothing else that we do does. */
static inline void ws_scene_publish(ws_handover *handover) {
    if (WS_UNLIKELY(ws_threads.started > 1)) ws_handover_release(handover);
}

static inline void ws_scene_receive(const ws_handover *handover) {
    if (WS_UNLIKELY(ws_threads.started > 1)) ws_handover_acquire(handover);
}

#define WS_UNORDERED_REMARK                                                                        \
    " The data of a real one would race. If code that is not instrumented orders them, build "     \
    "that from source too."

/* A real task has state, which each spawn, poll and drop uses. Ordering those is the executor's
 * job. */
void ws_scene_touch_task(const ws_task *task, uintptr_t caller);

static inline void ws_scene_call_ended(void) {
    ws_scene.foreign_calls += ws_threads.current != 0;
}
