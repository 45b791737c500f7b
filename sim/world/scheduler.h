/* The inside of simulated threads, for the libc model and the strategies. */
#pragma once

#include "core/event.h"
#include "world/fiber.h"
#include "world/thread.h"

enum { WS_THREADS_MAX = 1 << 16 }; /* In a whole run. WS_FIBERS_MAX may be alive at once. */

typedef struct {
    ws_fiber *fiber;
    char *locals;
    uint32_t number;
    int saved_errno;
    uint64_t round; /* The last fair round in which it had a step. */

    /* The step that it is about to take: on what, if anything, and from where. */
    const void *object;
    uintptr_t caller;

    /* For telling when it only spins: see spin.c. */
    int32_t slice, unwatched;
    uint64_t mark, spun_in;
    uint32_t since_mark;

    /* What it waits for. */
    bool blocked, timed_out, ended;
    const void *key;
    const char *what;
    const uint32_t *holder; /* The holding thread's number plus one, or NULL. */
    uint64_t deadline_ns;

    /* For the race check: see race.c. */
    int32_t *times; /* Its clock's, by thread. */
    uint64_t stamp; /* Its number and its own time, as an access has them. */
    ws_handover clock, fenced_release, unfenced_acquire;
    struct {
        ws_range bytes;
        bool writes;
    } access;

    void (*entry)(void *);
    void *argument;
    void *model; /* The libc model's own record. */
} ws_thread;

typedef struct {
    uint64_t steps;
    uint64_t epoch;        /* Moves on when a thread becomes runnable, or stops being so. */
    uint64_t own_events;   /* Those about threads and naps, which are no sign of progress. */
    uint64_t writes;       /* Plain ones, where they can be seen, and not to a stack. */
    uint64_t updates;      /* Atomic ones that changed something. */
    uint64_t lag_left_ns;  /* See ws_thread_allow_lag. */
    uint64_t deadline_ns;  /* No blocked thread's is earlier. */
    uint64_t nap_until_ns; /* While every runnable thread only spins; otherwise WS_NEVER. */
    uint32_t position;     /* In `runnable`, of option 0. */
    uint32_t unserved;     /* Runnable threads that have had no step in this fair round. */
    uint32_t blocked_count;
    bool steps_at_accesses; /* Plain accesses are scheduling steps in this run. */
    bool coarse;            /* Not every atomic is a step. */
    bool must_switch;       /* The choice at hand is of who follows a thread that cannot go on. */
    bool finished;
    bool loading;
    ws_thread *runnable[WS_FIBERS_MAX]; /* By number. */
    ws_thread *blocked[WS_FIBERS_MAX];  /* The longest waiting first. */
} ws_scheduler_state;

extern ws_scheduler_state ws_scheduler;
extern ws_thread ws_thread_table[WS_THREADS_MAX];
extern ws_thread *ws_self;

/* The thread that an option of WS_CHOICE_THREAD stands for. They go round from the current one. */
static inline ws_thread *ws_scheduler_option(uint32_t option) {
    uint32_t at = ws_scheduler.position + option;
    return ws_scheduler.runnable[WS_MIN(at, at - ws_threads.runnable)];
}

/* The events so far that show progress. */
static inline uint64_t ws_scheduler_progress(void) {
    return ws_events_count() - ws_scheduler.own_events;
}

static inline uint64_t ws_scheduler_changes(void) {
    return ws_scheduler.writes + ws_scheduler.updates;
}

/* Tells the strategy what the current thread will do when it next runs. */
static inline void ws_step_is_pending(const void *object, uintptr_t caller) {
    ws_self->object = object;
    ws_self->caller = caller;
}

/* A scheduling step before an operation on `object`. `state` is what the operation would see, so
 * that a loop which sees nothing new can be told from one that works. */
void ws_step(const void *object, uint64_t state, uintptr_t caller);
void ws_thread_yield(void);    /* Another thread goes next, if there is one. */
void ws_thread_give_way(void); /* The same, without counting towards a nap. */

/* ws_thread_wait, for something that a thread may hold. */
bool ws_thread_wait_for_holder(const void *key, uint64_t deadline_ns, const char *what,
                               const uint32_t *holder);
/* Wakes at most that many, as the schedule chooses, and returns how many. */
uint32_t ws_thread_wake_some(const void *key, uint32_t most);

uint32_t ws_thread_start_with_stack(void (*entry)(void *), void *argument, size_t stack_bytes);
bool ws_thread_join_until(uint32_t thread, uint64_t deadline_ns); /* False at the deadline. */
_Noreturn void ws_thread_exit(void);
_Noreturn void ws_thread_exit_all(void); /* As if the first thread's function had returned. */
/* Runs on each thread but the first, after its function returns. */
extern void (*ws_thread_destructor)(void);

/* For the world itself. */
void ws_scheduler_begin(void (*entry)(void *), void *argument);
void ws_scheduler_resume(void);
void ws_scheduler_adopt_locals(void);
void ws_scheduler_admit(ws_thread *thread); /* Makes it runnable. */
ws_fiber *ws_scheduler_retire(void);        /* The current thread stops. Returns what runs next. */
void ws_scheduler_reset(ws_thread *first);
void ws_scheduler_nap(uint64_t duration_ns);
