/* GLib's main loop. Sources and timers are both a GSource with a ready time. */
#include <glib.h>
#include <wakesim.h>

static void *create(void) {
    GMainContext *context = g_main_context_new();
    GMainLoop *loop = g_main_loop_new(context, FALSE);
    g_main_context_unref(context);
    return loop;
}

static gboolean dispatch(GSource *source, GSourceFunc unused, gpointer callback) {
    g_source_set_ready_time(source, -1);
    ws_callback_run(callback);
    return G_SOURCE_CONTINUE;
}

static void *source_new(void *loop, ws_callback *callback) {
    static GSourceFuncs functions = {.dispatch = dispatch};
    GSource *source = g_source_new(&functions, sizeof *source);
    g_source_set_callback(source, NULL, callback, NULL);
    g_source_attach(source, g_main_loop_get_context(loop));
    return source;
}

static void source_free(void *loop, void *source) {
    g_source_destroy(source);
    g_source_unref(source);
}

static void timer_start(void *loop, void *source, uint64_t delay_ns) {
    g_source_set_ready_time(source, g_get_monotonic_time() + (gint64)(delay_ns + 1998) / 1000);
}

static void source_signal(void *loop, void *source) { g_source_set_ready_time(source, 0); }
static void turn(void *loop) { g_main_context_iteration(g_main_loop_get_context(loop), FALSE); }
static void run_until_stopped(void *loop) { g_main_loop_run(loop); }
static void stop(void *loop) { g_main_loop_quit(loop); }
static void destroy(void *loop) { g_main_loop_unref(loop); }

const ws_loop *wakesim_loop(void) {
    static const ws_loop table = {
        .struct_size = sizeof table,
        .name = "glib",
        .flags = WS_REMOTE_WAKE | WS_REMOTE_SPAWN | WS_REMOTE_CANCEL | WS_LOCAL_TASKS,
        .create = create,
        .source_new = source_new,
        .source_signal = source_signal,
        .source_free = source_free,
        .timer_new = source_new,
        .timer_start = timer_start,
        .timer_free = source_free,
        .turn = turn,
        .run_until_stopped = run_until_stopped,
        .stop = stop,
        .destroy = destroy,
    };
    return &table;
}
