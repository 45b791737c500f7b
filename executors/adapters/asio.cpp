// Asio's io_context, run by one thread. It is all headers, so `wakesim build` instruments it.
#include <asio/executor_work_guard.hpp>
#include <asio/io_context.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <memory>
#include <wakesim.h>

namespace {

struct Loop {
    asio::io_context context;
    // Without it, the context would stop whenever it ran out of handlers.
    asio::executor_work_guard<asio::io_context::executor_type> work{context.get_executor()};
};

struct Timer {
    asio::steady_timer timer;
    // A handler that is already queued cannot be cancelled, so it looks whether this is still here.
    std::shared_ptr<ws_callback *> callback;
};

asio::io_context &context(void *loop) { return static_cast<Loop *>(loop)->context; }

void post(void *loop, ws_callback *callback) {
    asio::post(context(loop), [callback] { ws_callback_run(callback); });
}

void *timer_new(void *loop, ws_callback *callback) {
    return new Timer{asio::steady_timer(context(loop)), std::make_shared<ws_callback *>(callback)};
}

void timer_start(void * /*loop*/, void *object, uint64_t delay_ns) {
    auto *timer = static_cast<Timer *>(object);
    timer->timer.expires_after(std::chrono::nanoseconds(delay_ns));
    timer->timer.async_wait([weak = std::weak_ptr(timer->callback)](asio::error_code /*error*/) {
        if (auto callback = weak.lock()) ws_callback_run(*callback);
    });
}

void run_until_stopped(void *loop) {
    context(loop).run();
    context(loop).restart();
}

} // namespace

const ws_loop *wakesim_loop() {
    static ws_loop table;
    table.struct_size = sizeof table;
    table.name = "asio";
    table.flags = WS_REMOTE_WAKE | WS_LOCAL_TASKS;
    table.create = []() -> void * { return new Loop; };
    table.post = post;
    table.timer_new = timer_new;
    table.timer_start = timer_start;
    table.timer_free = [](void *, void *timer) { delete static_cast<Timer *>(timer); };
    table.run = [](void *loop) { context(loop).poll(); };
    table.run_until_stopped = run_until_stopped;
    table.stop = [](void *loop) { context(loop).stop(); };
    table.destroy = [](void *loop) { delete static_cast<Loop *>(loop); };
    return &table;
}
