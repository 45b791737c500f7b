/* libuv. A source is a uv_async_t, whose send is the one call that any thread may make. */
#include <stdlib.h>
#include <uv.h>
#include <wakesim.h>

static void *create(void) {
    uv_loop_t *loop = malloc(sizeof *loop);
    if (uv_loop_init(loop) != 0) ws_fail("uv_loop_init failed");
    return loop;
}

static void on_async(uv_async_t *async) { ws_callback_run(async->data); }
static void on_timer(uv_timer_t *timer) { ws_callback_run(timer->data); }
static void on_closed(uv_handle_t *handle) { free(handle); }

static void *source_new(void *loop, ws_callback *callback) {
    uv_async_t *async = malloc(sizeof *async);
    if (uv_async_init(loop, async, on_async) != 0) ws_fail("uv_async_init failed");
    async->data = callback;
    return async;
}

static void *timer_new(void *loop, ws_callback *callback) {
    uv_timer_t *timer = malloc(sizeof *timer);
    uv_timer_init(loop, timer);
    timer->data = callback;
    return timer;
}

static void timer_start(void *loop, void *timer, uint64_t delay_ns) {
    uv_timer_start(timer, on_timer, (delay_ns + 999999) / 1000000, 0);
}

static void source_signal(void *loop, void *async) { uv_async_send(async); }
static void close_handle(void *loop, void *handle) { uv_close(handle, on_closed); }
static void turn(void *loop) { uv_run(loop, UV_RUN_NOWAIT); }
static void run_until_stopped(void *loop) { uv_run(loop, UV_RUN_DEFAULT); }
static void stop(void *loop) { uv_stop(loop); }

static void destroy(void *loop) {
    uv_run(loop, UV_RUN_DEFAULT); /* For the close callbacks. */
    if (uv_loop_close(loop) != 0) ws_fail("uv_loop_close failed");
    free(loop);
}

const ws_loop *wakesim_loop(void) {
    static const ws_loop table = {
        .struct_size = sizeof table,
        .name = "libuv",
        .flags = WS_REMOTE_WAKE | WS_LOCAL_TASKS | WS_CACHED_CLOCK,
        .create = create,
        .source_new = source_new,
        .source_signal = source_signal,
        .source_free = close_handle,
        .timer_new = timer_new,
        .timer_start = timer_start,
        .timer_free = close_handle,
        .turn = turn,
        .run_until_stopped = run_until_stopped,
        .stop = stop,
        .destroy = destroy,
    };
    return &table;
}
