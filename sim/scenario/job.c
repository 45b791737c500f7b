#include "scenario/job.h"

#include "scenario/remote.h"
#include "scenario/timer.h"
#include "world/arena.h"
#include "world/race.h"

typedef struct job job;

struct ws_callback {
    job *owner;
    void *object;      /* The loop's source or timer. */
    bool live;         /* There is one, and its freeing has not begun. */
    bool due;          /* Posted, signalled or started, and not called since. */
    uint32_t freed_by; /* The thread whose call to free it has returned, plus one. */
    ws_handover made, used;
};

typedef enum { RESTING, HEARING_TIMER, POLLED_BY_TIMER, POLLED, ENDED } job_state;

struct job {
    ws_callback source; /* Or what is posted. */
    ws_callback *timer; /* NULL until it sleeps. */
    ws_waker alarm;     /* What the timer wakes. */
    ws_task *task;
    uint32_t signals; /* In flight. */
    job_state state;
    bool again; /* A wake has been put off until the present state is over. */
    bool cancelled;
};

static ws_pool job_space = {.place = WS_POOL_JOBS, .what = "tasks", .size = sizeof(job)};
static job *jobs; /* That, by the task's number. */
static ws_pool timers = {
    .place = WS_POOL_LOOP_TIMERS, .what = "timers", .size = sizeof(ws_callback)};

ws_loop ws_loop_table;
ws_loop_state ws_loop_run;

void ws_jobs_reset(void) {
    ws_pool_reset(&timers);
    ws_loop_run = (ws_loop_state){0};
}

static void begin_call(void) {
    ws_loop_run.calls++;
}

static void end_call(void) {
    ws_loop_run.calls--;
    if (WS_LIKELY(ws_threads.current == 0)) return;
    ws_handover_release(&ws_loop_run.calls_ended);
    if (ws_loop_run.closed) ws_thread_wake_all(&ws_loop_run);
}

static void make_object(ws_callback *callback, void *(*hook)(void *, ws_callback *)) {
    ws_loop_run.objects++;
    callback->object = hook(ws_loop_run.self, callback);
    callback->live = true;
    ws_scene_publish(&callback->made);
}

static void free_object(ws_callback *callback, void (*hook)(void *, void *)) {
    callback->live = false;
    ws_scene_receive(&callback->made);
    ws_scene_receive(&callback->used);
    begin_call();
    hook(ws_loop_run.self, callback->object);
    callback->freed_by = ws_threads.current + 1;
    ws_loop_run.objects--;
    end_call();
}

/* A source that cannot be freed here and now waits for its next callback, or for teardown. */
static void free_source_if_unused(job *j) {
    if (j->state == ENDED && j->source.live && !j->signals &&
        (!ws_on_remote_thread() || ws_executor_has(WS_REMOTE_CANCEL)))
        free_object(&j->source, ws_loop_table.source_free);
}

static void end_job(job *j) {
    j->state = ENDED;
    ws_scene.dropping++;
    if (j->timer) free_object(j->timer, ws_loop_table.timer_free);
    free_source_if_unused(j);
    ws_scene.dropping--;
    ws_task_drop(j->task);
    if (j->task != ws_scene.root || !ws_loop_run.stoppable) return;
    begin_call();
    ws_loop_table.stop(ws_loop_run.self);
    end_call();
}

static const ws_race_subject posted_job = {"job", {"ran it", "posted it"}, WS_UNORDERED_REMARK};

/* Each post stands for a new job, whose data the loop must carry safely to whoever runs it. */
static void write_afresh(const ws_callback *posted) {
    ws_race_forget((ws_range){(uintptr_t)posted, (uintptr_t)posted + 1});
    ws_race_touch(posted, true, &posted_job, (uintptr_t)ws_loop_table.post + 1);
}

/* Every wake reaches a source. Posts do not merge, so a task has one at most, and none in a poll.
 */
static void wake(void *data) {
    job *j = data;
    if (j->state == ENDED || ws_loop_run.closed) return;
    if (j->state == HEARING_TIMER || (ws_loop_table.post && j->state != RESTING)) {
        j->again = true;
        return;
    }
    if (ws_loop_table.post && j->source.due) return;
    j->source.due = true;
    begin_call();
    if (ws_loop_table.post) {
        if (WS_UNLIKELY(ws_race_tracking)) write_afresh(&j->source);
        ws_loop_table.post(ws_loop_run.self, &j->source);
    } else {
        j->signals++;
        ws_scene_receive(&j->source.made);
        ws_loop_table.source_signal(ws_loop_run.self, j->source.object);
        ws_scene_publish(&j->source.used);
        j->signals--;
        free_source_if_unused(j);
    }
    end_call();
}

static const ws_waker_vtable waker_vtable;

static ws_waker clone_waker(void *data) {
    return (ws_waker){data, &waker_vtable};
}

static void drop_waker(void *data) {
    (void)data;
}

static const ws_waker_vtable waker_vtable = {clone_waker, wake, wake, drop_waker};

static void poll_job(job *j, job_state state) {
    const ws_waker waker = clone_waker(j);
    j->state = state;
    j->again = false;
    if (ws_task_poll(j->task, &waker) == WS_READY || j->cancelled || ws_loop_run.closed) {
        end_job(j);
        return;
    }
    j->state = RESTING;
    if (j->again) wake(j);
}

/* A callback that another thread had already begun to make cannot be taken back. */
static bool was_freed_here(const ws_callback *callback) {
    return callback->freed_by == ws_threads.current + 1;
}

static void on_source(job *j) {
    if (ws_loop_table.post && !j->source.due) ws_fail("the loop ran a posted job twice");
    j->source.due = false;
    if (j->state == ENDED && !was_freed_here(&j->source))
        free_source_if_unused(j);
    else if (j->state == POLLED_BY_TIMER)
        j->again = true;
    /* The oracles will object if the source is freed, or already in its callback. */
    else if (j->state != RESTING || !ws_loop_run.closed)
        poll_job(j, POLLED);
}

/* Polls the task right here if it can, so that a next sleep starts the timer from its callback. */
static void on_timer(job *j, ws_callback *timer) {
    if (was_freed_here(timer)) ws_fail("the loop fired a timer that had been freed");
    if (!timer->live) return;
    if (!timer->due) ws_fail("the loop fired a timer twice for one start");
    timer->due = false;
    bool polls_here = j->state == RESTING && !j->source.due;
    if (polls_here) {
        j->state = HEARING_TIMER;
        j->again = false;
    }
    j->alarm.vtable->wake(j->alarm.data);
    if (!polls_here) return;
    j->state = RESTING;
    if (j->again) poll_job(j, POLLED_BY_TIMER);
}

void ws_callback_run(ws_callback *callback) {
    bool is_source = (uintptr_t)callback - (uintptr_t)jobs < ws_scene.tasks * sizeof *jobs;
    bool is_timer =
        (uintptr_t)callback - (uintptr_t)timers.base < (uintptr_t)(timers.next - timers.base);
    if (!jobs || !(is_source || is_timer))
        ws_fail("ws_callback_run was given a pointer that is not a callback");
    ws_loop_run.callbacks++;
    if (WS_UNLIKELY(ws_race_tracking) && is_source && ws_loop_table.post && callback->due)
        ws_race_touch(callback, false, &posted_job, WS_CALLER);
    if (is_source && !ws_loop_table.post && !callback->live && callback->owner->state != ENDED)
        return; /* It is still being made, and its first signal is to come. */
    if (callback->live) ws_scene_publish(&callback->used);
    if (is_source)
        on_source(callback->owner);
    else
        on_timer(callback->owner, callback);
}

void *ws_job_spawn(void *self, ws_task *task) {
    (void)self;
    while ((size_t)(job_space.end - job_space.base) <= task->cursor.by * sizeof(job))
        ws_pool_extend(&job_space);
    jobs = (job *)(void *)job_space.base;
    job *j = &jobs[task->cursor.by];
    *j = (job){.source.owner = j, .task = task};
    if (ws_loop_run.closed) {
        end_job(j);
        return j;
    }
    if (!ws_loop_table.post) make_object(&j->source, ws_loop_table.source_new);
    wake(j);
    return j;
}

void ws_job_cancel(void *self, void *handle) {
    (void)self;
    job *j = handle;
    j->cancelled = true;
    if (j->state == RESTING) end_job(j);
}

void ws_job_wake_after(void *self, uint64_t delay_ns, ws_waker waker) {
    (void)self;
    job *j = &jobs[ws_timer_of(&waker)->task->cursor.by];
    if (j->timer && j->timer->due) {
        free_object(j->timer, ws_loop_table.timer_free);
        j->timer = NULL;
    }
    if (!j->timer) {
        j->timer = ws_pool_take(&timers);
        *j->timer = (ws_callback){.owner = j};
        make_object(j->timer, ws_loop_table.timer_new);
    }
    j->alarm = waker;
    j->timer->due = true;
    ws_scene_receive(&j->timer->made);
    ws_loop_table.timer_start(ws_loop_run.self, j->timer->object, delay_ns);
    ws_scene_publish(&j->timer->made);
}

static void await_zero(const uint32_t *count) {
    while (*count) ws_thread_wait(&ws_loop_run, WS_NEVER, "a call into the loop to return");
}

void ws_jobs_close(void) {
    ws_loop_run.closed = true;
    await_zero(&ws_loop_run.calls);
    for (uint32_t number = 0; number < ws_scene.tasks; number++) {
        if (jobs[number].state == RESTING) end_job(&jobs[number]);
        free_source_if_unused(&jobs[number]);
    }
    await_zero(&ws_loop_run.objects);
    ws_scene_receive(&ws_loop_run.calls_ended);
}
