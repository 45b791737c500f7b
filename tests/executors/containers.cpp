// Standard containers, shared and weak pointers, and exceptions. Each poll gets a fresh waker, and
// those of earlier polls do nothing.
// clang-format off
#define VARIANTS(X)                                                                                \
    X(sweeps_on_any_wake)                                                                          \
    X(cancel_throws_after_end) X(sweeps_until_empty) X(ordered_by_id) X(core_owns_itself)          \
    X(ticket_wraps)
// clang-format on
#include "variant.h"

#include <memory>
#include <set>
#include <stdexcept>
#include <unordered_map>
#include <utility>

namespace {

using Id = uintptr_t;

struct Entry {
    ws_task *task;
    uint64_t polls = 0;
    bool queued = false, cancelled = false;
};

struct Core : std::enable_shared_from_this<Core> {
    std::unordered_map<Id, Entry> entries;
    std::set<std::pair<uint64_t, Id>> ready; // By arrival.
    std::shared_ptr<Core> cached_self;
    uint64_t arrivals = 0;
    Id last_id = 0, running = 0;
    bool closed = false;

    void enqueue(Id id) {
        if (std::exchange(entries.at(id).queued, true)) return;
        ready.emplace(WITH(ordered_by_id) ? id : arrivals++, id);
    }

    void enqueue_all() {
        for (const auto &entry : entries) enqueue(entry.first);
    }

    void end(Id id) {
        ws_task_drop(entries.extract(id).mapped().task);
    }

    Id admit(ws_task *task) {
        if (closed) throw std::runtime_error("the executor has shut down");
        entries.emplace(++last_id, Entry{task});
        enqueue(last_id);
        return last_id;
    }

    void cancel(Id id) {
        if (!WITH(cancel_throws_after_end) && entries.count(id) == 0) return;
        entries.at(id).cancelled = true;
        if (id != running) end(id);
    }

    void poll(Id id);

    void run() {
        while (!ready.empty()) {
            Id id = ready.extract(ready.begin()).value().second;
            if (entries.count(id) != 0) poll(id);
            if (WITH(sweeps_until_empty) && ready.empty()) enqueue_all();
        }
    }

    void shutdown() {
        closed = true;
        while (!entries.empty()) end(entries.begin()->first);
    }
};

struct Ticket {
    std::weak_ptr<Core> core;
    Id id;
    uint64_t poll;

    void wake() const {
        auto alive = core.lock();
        if (!alive || alive->entries.count(id) == 0 || alive->entries.at(id).polls != poll) return;
        alive->enqueue(id);
        if (WITH(sweeps_on_any_wake) && alive->running == 0) alive->enqueue_all();
    }
};

ws_waker waker_for(Ticket *ticket) {
    static const ws_waker_vtable vtable = {
        [](void *data) { return waker_for(new Ticket(*static_cast<Ticket *>(data))); },
        [](void *data) { std::unique_ptr<Ticket>(static_cast<Ticket *>(data))->wake(); },
        [](void *data) { static_cast<Ticket *>(data)->wake(); },
        [](void *data) { delete static_cast<Ticket *>(data); }};
    return {ticket, &vtable};
}

void Core::poll(Id id) {
    Entry &entry = entries.at(id);
    entry.queued = false;
    entry.polls++;
    Ticket ticket{weak_from_this(), id, WITH(ticket_wraps) ? entry.polls % 256 : entry.polls};
    ws_waker waker = waker_for(&ticket);
    running = id;
    bool ready_now = ws_task_poll(entry.task, &waker) == WS_READY;
    running = 0;
    if (WITH(core_owns_itself) && entry.cancelled) cached_self = shared_from_this();
    if (ready_now || entry.cancelled) end(id);
}

using Owner = std::shared_ptr<Core>;

Core &core(void *self) {
    return **static_cast<Owner *>(self);
}

void *spawn(void *self, ws_task *task) {
    try {
        return reinterpret_cast<void *>(core(self).admit(task));
    } catch (const std::runtime_error &) {
        ws_task_drop(task);
        return nullptr;
    }
}

} // namespace

const ws_executor *wakesim_executor() {
    choose_variants();
    static ws_executor table;
    table.struct_size = sizeof table;
    table.name = "containers";
    table.create = []() -> void * { return new Owner(std::make_shared<Core>()); };
    table.spawn = spawn;
    table.cancel = [](void *self, void *handle) {
        if (handle) core(self).cancel(reinterpret_cast<Id>(handle));
    };
    table.run = [](void *self) { core(self).run(); };
    table.shutdown = [](void *self) { core(self).shutdown(); };
    table.destroy = [](void *self) {
        core(self).shutdown();
        delete static_cast<Owner *>(self);
    };
    return &table;
}
