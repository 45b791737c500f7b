// A complete single-threaded executor, and its wakesim adapter.
//
//     wakesim build executor.cpp --out executor.so
//     wakesim check ./executor.so
//
// It is correct as it stands. Break a line and see what wakesim says, or point the hooks at the
// bottom to your own executor. Bear in mind throughout that ws_task_poll and ws_task_drop run the
// task's code, which may spawn, cancel, release and wake.
#include <deque>
#include <list>
#include <memory>
#include <unistd.h>
#include <utility>
#include <wakesim.h>

namespace {

class Executor;
struct Job;
using JobRef = std::shared_ptr<Job>;

// A spawned task. Handles and wakers share it, and may outlive both task and executor.
struct Job {
    ws_task *task = nullptr; // Null once it has ended.
    Executor *owner = nullptr;
    std::list<JobRef>::iterator place;
    bool queued = false;
    bool polling = false;
    bool cancelled = false;
};

ws_waker waker_for(JobRef *job);

class Executor {
  public:
    ~Executor() {
        shutdown();
    }

    // The task is ours even if we refuse it.
    JobRef spawn(ws_task *task) {
        JobRef job = start(task);
        if (closed) end(*job);
        return job;
    }

    // It may come twice, from the task's own poll, or after its end.
    void cancel(Job &job) {
        job.cancelled = true;
        if (job.task && !job.polling) end(job);
    }

    // After a wake the task must be polled again, even if it is being polled right now.
    static void wake(const JobRef &job) {
        if (job->task && !std::exchange(job->queued, true)) job->owner->ready.push_back(job);
    }

    // Returns only when no task is ready.
    void run() {
        while (!ready.empty()) poll_next();
    }

    void block_on(ws_task *root) {
        for (JobRef job = start(root); job->task;) {
            if (ready.empty())
                pause(); // A real executor would wait for I/O here.
            else
                poll_next();
        }
    }

    void shutdown() {
        closed = true;
        while (!live.empty()) end(*live.front());
    }

  private:
    JobRef start(ws_task *task) {
        auto job = std::make_shared<Job>();
        job->task = task;
        job->owner = this;
        job->place = live.insert(live.end(), job);
        wake(job);
        return job;
    }

    // Each task is dropped exactly once, and never during its own poll.
    void end(Job &job) {
        ws_task *task = std::exchange(job.task, nullptr);
        live.erase(job.place);
        ws_task_drop(task);
    }

    void poll_next() {
        JobRef job = std::move(ready.front());
        ready.pop_front();
        job->queued = false;
        if (!job->task) return; // It ended while it was queued.
        ws_waker borrowed = waker_for(&job);
        job->polling = true;
        ws_poll result = ws_task_poll(job->task, &borrowed);
        job->polling = false;
        if (result == WS_READY || job->cancelled) end(*job);
    }

    std::list<JobRef> live;
    std::deque<JobRef> ready;
    bool closed = false;
};

// ---- The adapter. A handle, or a waker's data, is a pointer to a JobRef. ----

Executor &executor(void *self) {
    return *static_cast<Executor *>(self);
}

JobRef &job_at(void *data) {
    return *static_cast<JobRef *>(data);
}

ws_waker waker_for(JobRef *job) {
    static const ws_waker_vtable vtable = {
        /* clone */ [](void *data) { return waker_for(new JobRef(job_at(data))); },
        /* wake */ [](void *data) { Executor::wake(*std::unique_ptr<JobRef>(&job_at(data))); },
        /* wake_by_ref */ [](void *data) { Executor::wake(job_at(data)); },
        /* drop */ [](void *data) { delete &job_at(data); },
    };
    return {job, &vtable};
}

} // namespace

// Only create and destroy are always needed; wakesim.h describes every hook.
const ws_executor *wakesim_executor() {
    static ws_executor table;
    table.struct_size = sizeof table;
    table.name = "my-executor";
    // Promise what your executor promises, and wakesim holds it to that.
    table.flags = WS_LOCAL_TASKS;
    table.fairness = WS_FAIR_ROUND_ROBIN;
    table.create = []() -> void * { return new Executor; };
    table.spawn = [](void *self, ws_task *task) -> void * {
        return new JobRef(executor(self).spawn(task));
    };
    table.cancel = [](void *self, void *handle) { executor(self).cancel(*JobRef(job_at(handle))); };
    table.release = [](void * /*self*/, void *handle) { delete &job_at(handle); };
    table.run = [](void *self) { executor(self).run(); };
    table.block_on = [](void *self, ws_task *root) { executor(self).block_on(root); };
    table.shutdown = [](void *self) { executor(self).shutdown(); };
    table.destroy = [](void *self) { delete &executor(self); };
    return &table;
}
