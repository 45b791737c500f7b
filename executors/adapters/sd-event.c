/* systemd's sd-event, which is for one thread. A source is a defer source, enabled for one shot. */
#include <systemd/sd-event.h>
#include <wakesim.h>

#define MUST(call) ((call) < 0 ? ws_fail("%s failed", #call) : (void)0)

static int stopped; /* A loop cannot be run again after sd_event_exit. */

static void *create(void) {
    sd_event *loop = NULL;
    MUST(sd_event_new(&loop));
    return loop;
}

static int on_defer(sd_event_source *source, void *callback) {
    ws_callback_run(callback);
    return 0;
}

static int on_time(sd_event_source *timer, uint64_t us, void *callback) {
    return on_defer(timer, callback);
}

static void *source_new(void *loop, ws_callback *callback) {
    sd_event_source *source = NULL;
    MUST(sd_event_add_defer(loop, &source, on_defer, callback));
    MUST(sd_event_source_set_enabled(source, SD_EVENT_OFF));
    return source;
}

static void *timer_new(void *loop, ws_callback *callback) {
    sd_event_source *timer = NULL; /* It is accurate to 1 µs, where the default is 250 ms. */
    MUST(sd_event_add_time(loop, &timer, CLOCK_MONOTONIC, UINT64_MAX, 1, on_time, callback));
    return timer;
}

static void enable(void *loop, void *source) {
    MUST(sd_event_source_set_enabled(source, SD_EVENT_ONESHOT));
}

static void timer_start(void *loop, void *timer, uint64_t delay_ns) {
    MUST(sd_event_source_set_time_relative(timer, (delay_ns + 999) / 1000));
    enable(loop, timer);
}

static void run_until_stopped(void *loop) {
    for (stopped = 0; !stopped;) MUST(sd_event_run(loop, UINT64_MAX));
}

static void source_free(void *loop, void *source) { sd_event_source_disable_unref(source); }
static void turn(void *loop) { MUST(sd_event_run(loop, 0)); }
static void stop(void *loop) { stopped = 1; }
static void destroy(void *loop) { sd_event_unref(loop); }

const ws_loop *wakesim_loop(void) {
    static const ws_loop table = {
        .struct_size = sizeof table,
        .name = "sd-event",
        .flags = WS_LOCAL_TASKS | WS_CACHED_CLOCK,
        .create = create,
        .source_new = source_new,
        .source_signal = enable,
        .source_free = source_free,
        .timer_new = timer_new,
        .timer_start = timer_start,
        .timer_free = source_free,
        .turn = turn,
        .run_until_stopped = run_until_stopped,
        .stop = stop,
        .destroy = destroy,
    };
    return &table;
}
