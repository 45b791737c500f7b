/* libevent, with its locks on. A source is an event with no descriptor, made active by hand. */
#include <event2/event.h>
#include <event2/thread.h>
#include <wakesim.h>

static void *create(void) {
    struct event_base *base = event_base_new();
    if (!base) ws_fail("event_base_new failed");
    return base;
}

static void on_event(evutil_socket_t none, short what, void *callback) {
    ws_callback_run(callback);
}

static void *make_event(void *base, ws_callback *callback) {
    return event_new(base, -1, 0, on_event, callback);
}

static void timer_start(void *base, void *event, uint64_t delay_ns) {
    long delay_us = (long)((delay_ns + 999) / 1000);
    event_add(event, &(struct timeval){delay_us / 1000000, delay_us % 1000000});
}

static void source_signal(void *base, void *event) { event_active(event, EV_READ, 0); }
static void free_event(void *base, void *event) { event_free(event); }
static void run(void *base) { event_base_loop(base, EVLOOP_NONBLOCK); }
static void run_until_stopped(void *base) { event_base_loop(base, EVLOOP_NO_EXIT_ON_EMPTY); }
static void stop(void *base) { event_base_loopbreak(base); }
static void destroy(void *base) { event_base_free(base); }

const ws_loop *wakesim_loop(void) {
    static const ws_loop table = {
        .struct_size = sizeof table,
        .name = "libevent",
        .flags =
            WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL | WS_LOCAL_TASKS | WS_CACHED_CLOCK,
        .create = create,
        .source_new = make_event,
        .source_signal = source_signal,
        .source_free = free_event,
        .timer_new = make_event,
        .timer_start = timer_start,
        .timer_free = free_event,
        .run = run,
        .run_until_stopped = run_until_stopped,
        .stop = stop,
        .destroy = destroy,
    };
    evthread_use_pthreads();
    return &table;
}
