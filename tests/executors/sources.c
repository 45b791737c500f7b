/* A callback loop for one thread: sources and timers in one list, which each turn sweeps. */
#define VARIANTS(X)                                                                                \
    X(run_hook)                                                                                    \
    X(turn_only)                                                                                   \
    X(blocking_only)                                                                               \
    X(no_timers)                                                                                   \
    X(one_callback_a_turn)                                                                         \
    X(counts_signals)                                                                              \
    X(calls_new_sources)                                                                           \
    X(dawdles)                                                                                     \
    X(cached_clock)                                                                                \
    X(cached_clock_undeclared)                                                                     \
    X(clears_after_callback)                                                                       \
    X(toggles_signal)                                                                              \
    X(never_clears)                                                                                \
    X(calls_freed_source)                                                                          \
    X(fires_freed_timer)                                                                           \
    X(disarms_after_callback)                                                                      \
    X(repeats_due_timer)                                                                           \
    X(timers_only_when_idle)                                                                       \
    X(keeps_its_place)                                                                             \
    X(sleeps_after_each_turn)                                                                      \
    X(forgets_stop)                                                                                \
    X(has_post_too)                                                                                \
    X(lacks_timer_free)                                                                            \
    X(lacks_stop)                                                                                  \
    X(declares_late_drops)
#include "variant.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/queue.h>
#include <time.h>

#define NEVER UINT64_MAX

typedef struct source {
    TAILQ_ENTRY(source) link;
    ws_callback *callback;
    uint64_t signals, due_ns;
    bool freed;
} source;

typedef struct {
    TAILQ_HEAD(source_list, source) sources;
    uint64_t cached_ns;
    bool stopped;
} loop;

static uint64_t real_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t now_ns(const loop *l) {
    return WITH(cached_clock) || WITH(cached_clock_undeclared) ? l->cached_ns : real_ns();
}

static void *create(void) {
    loop *l = calloc(1, sizeof *l);
    TAILQ_INIT(&l->sources);
    return l;
}

static void *timer_new(void *self, ws_callback *callback) {
    source *s = malloc(sizeof *s);
    *s = (source){.callback = callback, .due_ns = NEVER};
    TAILQ_INSERT_TAIL(&((loop *)self)->sources, s, link);
    return s;
}

static void *source_new(void *self, ws_callback *callback) {
    if (WITH(calls_new_sources)) ws_callback_run(callback);
    return timer_new(self, callback);
}

static void source_signal(void *self, void *object) {
    (void)self;
    source *s = object;
    if (WITH(counts_signals))
        s->signals += s->signals < 3;
    else
        s->signals = WITH(toggles_signal) ? !s->signals : 1;
}

static void timer_start(void *self, void *timer, uint64_t delay_ns) {
    ((source *)timer)->due_ns = now_ns(self) + delay_ns;
}

/* The next turn unlinks it. */
static void source_free(void *self, void *object) {
    (void)self;
    source *s = object;
    s->freed = true;
    if (!WITH(calls_freed_source)) s->signals = 0;
    if (!WITH(fires_freed_timer)) s->due_ns = NEVER;
}

static void fire(const loop *l, source *s) {
    do {
        if (!WITH(disarms_after_callback)) s->due_ns = NEVER;
        ws_callback_run(s->callback);
        if (WITH(disarms_after_callback)) s->due_ns = NEVER;
    } while (WITH(repeats_due_timer) && s->due_ns <= l->cached_ns);
}

static void call(source *s) {
    if (!WITH(clears_after_callback) && !WITH(never_clears)) s->signals--;
    ws_callback_run(s->callback);
    if (WITH(clears_after_callback)) s->signals = 0;
}

static bool has_signals(const loop *l) {
    const source *s = NULL;
    TAILQ_FOREACH(s, &l->sources, link) {
        if (s->signals) return true;
    }
    return false;
}

/* Returns whether it called anything. */
static bool sweep(loop *l) {
    bool called = false;
    bool looks_at_timers = !WITH(timers_only_when_idle) || !has_signals(l);
    const source *last = TAILQ_LAST(&l->sources, source_list);
    for (int i = 0; WITH(dawdles) && i < 500; i++) real_ns();
    l->cached_ns = real_ns();
    for (source *s = TAILQ_FIRST(&l->sources), *next = NULL; s; s = next) {
        bool due = looks_at_timers && s->due_ns <= l->cached_ns;
        bool ready = due || s->signals;
        if (due)
            fire(l, s);
        else if (ready)
            call(s);
        called |= ready;
        next = s == last ? NULL : TAILQ_NEXT(s, link);
        if (s->freed && !s->signals && s->due_ns == NEVER) {
            TAILQ_REMOVE(&l->sources, s, link);
            free(s);
        } else if (ready && WITH(one_callback_a_turn)) {
            TAILQ_REMOVE(&l->sources, s, link);
            TAILQ_INSERT_TAIL(&l->sources, s, link);
        }
        if (ready && (WITH(one_callback_a_turn) || WITH(keeps_its_place))) break;
    }
    return called;
}

static void turn(void *self) {
    sweep(self);
}

static void run(void *self) {
    while (sweep(self)) {
    }
}

static void park(const loop *l) {
    uint64_t due_ns = NEVER;
    const source *s = NULL;
    TAILQ_FOREACH(s, &l->sources, link) {
        if (s->due_ns < due_ns) due_ns = s->due_ns;
    }
    if (due_ns <= now_ns(l)) return;
    poll(NULL, 0, due_ns == NEVER ? -1 : (int)((due_ns - now_ns(l) + 999999) / 1000000));
}

static void run_until_stopped(void *self) {
    loop *l = self;
    l->stopped = false;
    for (sweep(l); !l->stopped; sweep(l)) {
        if (WITH(sleeps_after_each_turn) || !has_signals(l)) park(l);
    }
}

static void stop(void *self) {
    ((loop *)self)->stopped = !WITH(forgets_stop);
}

static void destroy(void *self) {
    loop *l = self;
    for (source *s = TAILQ_FIRST(&l->sources), *next = NULL; s; s = next) {
        next = TAILQ_NEXT(s, link);
        if (!s->freed) ws_fail("a source outlived its loop");
        free(s);
    }
    free(l);
}

static void post(void *self, ws_callback *callback) {
    source_signal(self, source_new(self, callback));
}

const ws_loop *wakesim_loop(void) {
    static ws_loop table = {.struct_size = sizeof table,
                            .name = "sources",
                            .flags = WS_LOCAL_TASKS,
                            .create = create,
                            .source_new = source_new,
                            .source_signal = source_signal,
                            .source_free = source_free,
                            .destroy = destroy};
    choose_variants();
    if (WITH(cached_clock)) table.flags |= WS_CACHED_CLOCK;
    if (WITH(declares_late_drops)) table.flags |= WS_LATE_DROPS;
    if (WITH(has_post_too)) table.post = post;
    if (WITH(run_hook))
        table.run = run;
    else if (!WITH(blocking_only))
        table.turn = turn;
    if (!WITH(turn_only)) {
        table.run_until_stopped = run_until_stopped;
        table.stop = WITH(lacks_stop) ? NULL : stop;
    }
    if (!WITH(no_timers)) {
        table.timer_new = timer_new;
        table.timer_start = timer_start;
        table.timer_free = WITH(lacks_timer_free) ? NULL : source_free;
    }
    return &table;
}
