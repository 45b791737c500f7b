/* Everything observable in a run. The hash, the oracles and one listener all read this stream. */
#pragma once

#include "core/base.h"

/* Run hashes depend on these numbers: add kinds at the end. */
typedef enum {
    WS_EVENT_CALL,          /* The host calls the executor. detail: ws_hook. */
    WS_EVENT_RETURN,        /* That call returns. */
    WS_EVENT_SPAWN,         /* detail: WS_SPAWN_* bits. value: its actor, or WS_NONE. */
    WS_EVENT_SPAWN_SKIPPED, /* The executor cannot take a task now. value: the actor. */
    WS_EVENT_WAKE,          /* detail: WS_WAKE_* bits. */
    WS_EVENT_DELIVERED,     /* A spawn or wake returns, and other events came in between. */
    WS_EVENT_POLL,          /* detail: the task's WS_TASK_* bits before the poll. */
    WS_EVENT_PENDING,       /* The poll returns. detail: WS_PENDING_* bits. */
    WS_EVENT_READY,
    WS_EVENT_CANCEL,  /* detail: WS_TASK_* bits before it. */
    WS_EVENT_RELEASE, /* Its handle is given up. detail: WS_TASK_* bits. */
    WS_EVENT_DROP,    /* detail: WS_TASK_* bits before it. */
    WS_EVENT_DROPPED, /* Its destructors have run. Left out if it has none. */
    WS_EVENT_GUARD,   /* A guard is released. detail: 1 for an `on-drop`, which runs now. */
    WS_EVENT_FIRE,    /* detail: 1 if the fuel ran out. */
    WS_EVENT_SAY,     /* value: the count of the innermost repeat. */
    WS_EVENT_NOTE,    /* From ws_note. Only the listener sees it, so it leaves the hash alone. */
    WS_EVENT_STEP,    /* An outside actor takes a step. detail: 1 from its own thread. */
    WS_EVENT_KEEP_WAKER,
    WS_EVENT_DROP_WAKER,
    WS_EVENT_TIMER_SET,     /* detail: 1 for the executor's own. value: the deadline. */
    WS_EVENT_TIMER_FIRE,    /* detail: the same. value: the earliest that it may fire. */
    WS_EVENT_TIMER_OVERDUE, /* A poll ends while the executor's timer is late. value: deadline. */
    WS_EVENT_WORK, /* The task has computed or blocked. value: for how long in this poll. */
    WS_EVENT_LOCK, /* detail: 1 if it has to wait. */
    WS_EVENT_UNLOCK,
    WS_EVENT_CLOCK,    /* Time moves on. value: since when the executor is parked, or WS_NEVER. */
    WS_EVENT_IDLE,     /* detail: ws_idle_cause. value: when the `run` that returned began. */
    WS_EVENT_TEARDOWN, /* The scenario is over. detail: 1 if polls are owed. */
    WS_EVENT_END,      /* The executor and all wakers are gone. */
    WS_EVENT_THREAD_START,  /* value: the new thread. */
    WS_EVENT_THREAD_SWITCH, /* value: the thread that runs now. detail: 1 for a preemption. */
    WS_EVENT_THREAD_EXIT,
    WS_EVENT_KINDS
} ws_event_kind;

typedef enum {
    WS_HOOK_CREATE,
    WS_HOOK_RUN,
    WS_HOOK_BLOCK_ON,
    WS_HOOK_SHUTDOWN,
    WS_HOOK_DESTROY
} ws_hook;

typedef enum {
    WS_IDLE_RETURNED,
    WS_IDLE_PARKED,
    WS_IDLE_SPINNING,
    WS_IDLE_LOCKED /* A task blocks its thread on a lock that nobody can give up. */
} ws_idle_cause;

enum {
    WS_SPAWN_ROOT = 1 << 0,   /* It is given to block_on. */
    WS_SPAWN_HELPER = 1 << 1, /* The next in a chain, a partner, or the host's own root. */
    WS_SPAWN_LATE = 1 << 2    /* The executor has stopped, so no poll is owed. */
};

enum {
    WS_TASK_OWED = 1 << 0,
    WS_TASK_POLLING = 1 << 1,
    WS_TASK_READY = 1 << 2,
    WS_TASK_CANCELLED = 1 << 3,
    WS_TASK_DROPPED = 1 << 4,
    WS_TASK_STOPPING = 1 << 5, /* The host has asked it to return ready. */
    WS_TASK_CLOSED = 1 << 6,   /* Shutdown or teardown has begun. */
    WS_TASK_WAKEABLE = 1 << 7  /* In a drop only: something holds its latest waker. */
};

enum {
    WS_WAKE_OWES = 1 << 0,      /* It makes a poll owed. */
    WS_WAKE_REDUNDANT = 1 << 1, /* One was owed already. */
    WS_WAKE_IN_POLL = 1 << 2,   /* The woken task is being polled. */
    WS_WAKE_CONSUMES = 1 << 3,  /* By value, not by reference. */
    WS_WAKE_STALE = 1 << 4,     /* Through an older poll's waker. */
    WS_WAKE_LATE = 1 << 5       /* The task has ended, or the executor has stopped. */
};

enum {
    WS_PENDING_OWED = 1 << 0,    /* It was woken during the poll. */
    WS_PENDING_SILENT = 1 << 1,  /* It arranged no wake. */
    WS_PENDING_LOCKED = 1 << 2,  /* It holds a blocking lock. */
    WS_PENDING_FOR_GOOD = 1 << 3 /* `never`. */
};

/* Who acts: a task's number, or one of these. */
#define WS_BY_HOST WS_NONE
#define WS_BY_CLOCK (WS_NONE - 1)
#define WS_BY_OUTSIDE(actor) (0x80000000U | (actor))

static inline bool ws_by_task(uint32_t by) {
    return by < WS_BY_OUTSIDE(0);
}

typedef struct {
    uint8_t kind;
    uint8_t detail;
    uint32_t task; /* The one concerned, counted from 0 in spawn order, or WS_NONE. */
    uint32_t by;
    uint32_t statement; /* Its index in the scenario. Any other number means none. */
    uint64_t value;
} ws_event;

static inline bool ws_is_preemption(const ws_event *event) {
    return event->kind == WS_EVENT_THREAD_SWITCH && event->detail;
}

typedef void ws_event_listener(void *context, const ws_event *event);

enum { WS_EVENT_BATCH = 2048 };

typedef struct {
    uint64_t *next;
    uint64_t *limit;         /* A listener lowers it, so that an event costs one test either way. */
    uint64_t *metered_until; /* The first word, unless the meter listens. */
    uint64_t batches;
    uint64_t hash;
    ws_event_listener *listener;
    void *listener_context;
    uint64_t words[WS_EVENT_BATCH] __attribute__((aligned(64)));
} ws_event_stream;

extern ws_event_stream ws_events;

void ws_events_begin(void);
uint64_t ws_events_hash(void);                                     /* Of the run so far. */
void ws_events_listen(ws_event_listener *listener, void *context); /* NULL stops it. */
void ws_events_pass_on(uint8_t kind, uint8_t detail, uint32_t task, uint32_t by, uint32_t statement,
                       uint64_t value);

/* Defined by the oracles and bound at link time, so that each event site keeps only the checks for
 * its kind. It does not return if the event ends the run. `record` is the task's, or NULL. */
struct ws_task;
void ws_observe(ws_event_kind kind, uint8_t detail, uint32_t task, struct ws_task *record,
                uint64_t value);

/* The listener of a comparison, which hears every run and so is bound at link time too.
 * ws_events_listen stops it. */
void ws_meter(ws_event_kind kind, uint8_t detail, uint32_t task);
void ws_events_meter(void);

static inline uint64_t ws_events_count(void) {
    return ws_events.batches * WS_EVENT_BATCH + (uint64_t)(ws_events.next - ws_events.words);
}

static WS_INLINE uint64_t *ws_events_append(ws_event_kind kind, uint8_t detail, uint32_t task,
                                            uint64_t value) {
    uint64_t *word = ws_events.next;
    *word = (kind | (uint64_t)detail * 256 | (uint64_t)task << 32) ^ value << 16;
    ws_events.next = word + 1;
    return word;
}

/* The first part of ws_emit. Returns whether the event must go through ws_events_pass_on. */
static WS_INLINE bool ws_events_note(ws_event_kind kind, uint8_t detail, uint32_t task,
                                     uint64_t value) {
    const uint64_t *word = ws_events_append(kind, detail, task, value);
    if (WS_LIKELY(word < ws_events.limit)) return false;
    if (word >= ws_events.metered_until) return true;
    ws_meter(kind, detail, task);
    return false;
}

static WS_INLINE void ws_emit(ws_event_kind kind, uint8_t detail, uint32_t task, uint32_t by,
                              uint32_t statement, uint64_t value) {
    if (ws_events_note(kind, detail, task, value))
        ws_events_pass_on((uint8_t)kind, detail, task, by, statement, value);
    ws_observe(kind, detail, task, NULL, value);
}

/* Who may be listening, as a constant at an event's site. */
typedef enum { WS_TO_ANYONE, WS_TO_NOBODY, WS_TO_METER } ws_audience;

/* Whether the next events, this many, can go through ws_emit_to with that audience. */
static WS_INLINE bool ws_events_go_only_to(ws_audience audience, size_t count) {
    return ws_events.next + count <=
           (audience == WS_TO_METER ? ws_events.metered_until : ws_events.limit);
}

static WS_INLINE void ws_emit_to(ws_audience audience, ws_event_kind kind, uint8_t detail,
                                 uint32_t task, struct ws_task *record) {
    ws_events_append(kind, detail, task, 0);
    if (audience == WS_TO_METER) ws_meter(kind, detail, task);
    ws_observe(kind, detail, task, record, 0);
}

/* An event that concerns no task. */
static WS_INLINE void ws_emit_host(ws_event_kind kind, uint8_t detail, uint64_t value) {
    ws_emit(kind, detail, WS_NONE, WS_BY_HOST, WS_NONE, value);
}
