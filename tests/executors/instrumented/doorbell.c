/* A callback loop that other threads signal without a lock: a flag in each source, and an eventfd.
 * Its atomics are relaxed, so only the host orders the making and freeing of sources. */
#define VARIANTS(X)                                                                                \
    X(rings_every_time)                                                                            \
    X(blocking_only)                                                                               \
    X(rings_before_flag)                                                                           \
    X(drains_after_sweep)                                                                          \
    X(plain_flag)                                                                                  \
    X(remote_spawn_declared)
#include "../variant.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct source {
    struct source *next;
    ws_callback *callback; /* NULL once it is freed. */
    int bell, flag;
} source;

typedef struct {
    source *sources;
    int bell;
    bool stopped;
} loop;

static void *create(void) {
    loop *l = calloc(1, sizeof *l);
    l->bell = eventfd(0, EFD_NONBLOCK);
    return l;
}

static void *source_new(void *self, ws_callback *callback) {
    loop *l = self;
    source *s = malloc(sizeof *s);
    *s = (source){.next = l->sources, .callback = callback, .bell = l->bell};
    return l->sources = s;
}

static int swap_flag(source *s, int value) {
    if (!WITH(plain_flag)) return __atomic_exchange_n(&s->flag, value, __ATOMIC_RELAXED);
    int old = s->flag;
    s->flag = value;
    return old;
}

static void source_signal(void *self, void *object) {
    (void)self;
    source *s = object;
    if (WITH(rings_before_flag)) eventfd_write(s->bell, 1);
    bool first = !swap_flag(s, 1);
    if (!WITH(rings_before_flag) && (first || WITH(rings_every_time))) eventfd_write(s->bell, 1);
}

static void source_free(void *self, void *object) {
    (void)self;
    source *s = object;
    s->callback = NULL;
    s->bell = -1;
}

static void sweep(loop *l) {
    for (source **link = &l->sources; *link;) {
        source *s = *link;
        if (s->callback) {
            if (swap_flag(s, 0)) ws_callback_run(s->callback);
            link = &s->next;
        } else {
            *link = s->next;
            free(s);
        }
    }
}

static void serve(loop *l, int timeout_ms) {
    eventfd_t rings = 0;
    if (poll(&(struct pollfd){.fd = l->bell, .events = POLLIN}, 1, timeout_ms) <= 0) return;
    if (!WITH(drains_after_sweep)) eventfd_read(l->bell, &rings);
    sweep(l);
    if (WITH(drains_after_sweep)) eventfd_read(l->bell, &rings);
}

static void turn(void *self) {
    serve(self, 0);
}

static void run_until_stopped(void *self) {
    loop *l = self;
    for (l->stopped = false; !l->stopped;) serve(l, -1);
}

static void stop(void *self) {
    ((loop *)self)->stopped = true;
}

static void destroy(void *self) {
    loop *l = self;
    sweep(l);
    close(l->bell);
    free(l);
}

const ws_loop *wakesim_loop(void) {
    static ws_loop table = {.struct_size = sizeof table,
                            .name = "doorbell",
                            .flags = WS_REMOTE_WAKE | WS_LOCAL_TASKS,
                            .create = create,
                            .source_new = source_new,
                            .source_signal = source_signal,
                            .source_free = source_free,
                            .run_until_stopped = run_until_stopped,
                            .stop = stop,
                            .destroy = destroy};
    choose_variants();
    if (!WITH(blocking_only)) table.turn = turn;
    if (WITH(remote_spawn_declared)) table.flags |= WS_REMOTE_SPAWN;
    return &table;
}
