#include "campaign/metrics.h"

#include "scenario/scene.h"
#include "world/arena.h"
#include "world/clock.h"

#include <math.h>

const char *const ws_metric_names[WS_METRICS] = {
    "findings",       "delay-median",     "delay-p99",    "delay-worst", "delay-time-median",
    "delay-time-p99", "delay-time-worst", "wasted-polls", "spin-time",   "fairness",
    "cancel-to-drop", "completion-time",  "peak-memory"};

typedef struct {
    uint64_t owed_at_poll, owed_at_ns;
    ws_waiting waiting;
    uint32_t identity; /* The same under any executor, unlike its number. 0 for the host's root. */
    bool cancelled;
} task_record;

typedef struct {
    /* Equal delays come in streaks, and a streak goes into the histograms as one. */
    uint64_t streak, streak_polls, streak_ns;
    uint32_t order, later_tasks;
    bool lacks_tasks;
    uint64_t wasted_polls, spin_ns, completed_ns;
    uint64_t spun_at_poll, spun_until_ns;
    uint64_t cancels, undropped;
    uint64_t cancel_to_drop_ns; /* The drops' times less the cancels', modulo 2^64. */
} run_record;

static task_record *tasks;
static run_record run;
static ws_delays run_delays;

static void end_streak(void) {
    if (!run.streak) return;
    ws_histogram_add(&run_delays.polls, run.streak_polls, run.streak);
    ws_histogram_add(&run_delays.time_ns, run.streak_ns, run.streak);
}

static WS_NOINLINE void begin_streak(uint64_t polls, uint64_t delay_ns) {
    end_streak();
    run.streak = 1;
    run.streak_polls = polls;
    run.streak_ns = delay_ns;
}

static WS_INLINE void begin_wait(task_record *task) {
    task->owed_at_poll = ws_scene.polls;
    task->owed_at_ns = ws_now_ns;
}

static WS_INLINE void end_wait(task_record *task) {
    uint64_t polls = ws_scene.polls - task->owed_at_poll;
    uint64_t delay_ns = ws_now_ns - task->owed_at_ns;
    task->waiting.wakes++;
    task->waiting.delay_polls += polls;
    if (WS_LIKELY(polls == run.streak_polls && delay_ns == run.streak_ns))
        run.streak++;
    else
        begin_streak(polls, delay_ns);
}

static WS_INLINE void on_spawn(uint8_t detail, uint32_t task) {
    uint32_t actor = ws_scene_task(task)->actor;
    uint32_t identity = actor + 1;
    if (identity && ((detail & WS_SPAWN_HELPER) || ws_stage.scenario->actors.items[actor].spawned))
        identity += ++run.later_tasks * 0x85ebca6bU;
    tasks[task] = (task_record){.identity = identity};
    begin_wait(&tasks[task]);
}

static void on_cancel(uint8_t detail, uint32_t task) {
    if (tasks[task].cancelled || (detail & (WS_TASK_READY | WS_TASK_DROPPED))) return;
    tasks[task].cancelled = true;
    run.cancels++;
    run.undropped++;
    run.cancel_to_drop_ns -= ws_now_ns;
}

static WS_INLINE void on_drop(uint8_t detail, uint32_t task) {
    if (!tasks[task].cancelled || (detail & WS_TASK_DROPPED)) return;
    run.undropped--;
    run.cancel_to_drop_ns += ws_now_ns;
}

static WS_INLINE void on_poll(uint8_t detail, uint32_t task) {
    if (WS_LIKELY(detail & WS_TASK_OWED)) {
        if (WS_LIKELY(ws_poll_is_a_turn(detail) && tasks[task].identity))
            run.order = (run.order + tasks[task].identity) * 0x9e3779b1U;
        end_wait(&tasks[task]);
    } else {
        run.wasted_polls++;
        run.spin_ns += ws_scene.active ? 0 : WS_POLL_NS;
    }
}

WS_INLINE void ws_meter(ws_event_kind kind, uint8_t detail, uint32_t task) {
    switch (kind) {
    case WS_EVENT_POLL: on_poll(detail, task); break;
    case WS_EVENT_WAKE:
        if (detail & WS_WAKE_OWES) begin_wait(&tasks[task]);
        break;
    case WS_EVENT_SPAWN: on_spawn(detail, task); break;
    case WS_EVENT_SPAWN_SKIPPED: run.lacks_tasks |= ws_scene.phase == WS_PHASE_OPEN; break;
    case WS_EVENT_READY: run.completed_ns = ws_now_ns; break;
    case WS_EVENT_CANCEL: on_cancel(detail, task); break;
    case WS_EVENT_DROP: on_drop(detail, task); break;
    case WS_EVENT_IDLE:
        run.spun_at_poll = detail == WS_IDLE_SPINNING ? ws_scene.polls : WS_NEVER;
        run.spun_until_ns = ws_now_ns;
        break;
    case WS_EVENT_CLOCK:
        /* The host skips ahead through a spin, which would really have lasted all that time. */
        if (run.spun_at_poll == ws_scene.polls) run.spin_ns += ws_now_ns - run.spun_until_ns;
        run.spun_until_ns = ws_now_ns;
        break;
    default: break;
    }
}

/* Counts the waits that never ended, and returns Jain's index of the tasks' mean waits. */
static float settle_tasks(ws_waiting *actors) {
    float sum = 0;
    float squares = 0;
    uint32_t count = 0;
    for (uint32_t number = 0; number < ws_scene.tasks; number++) {
        const ws_task *task = ws_scene_task(number);
        const ws_waiting *waiting = &tasks[number].waiting;
        if (task->state & WS_TASK_OWED) end_wait(&tasks[number]);
        if (!waiting->wakes) continue;
        float turn = 1 + (float)(int64_t)waiting->delay_polls / (float)(int64_t)waiting->wakes;
        sum += turn;
        squares += turn * turn;
        count++;
        if (!actors || task->actor == WS_NONE) continue;
        actors[task->actor].wakes += waiting->wakes;
        actors[task->actor].delay_polls += waiting->delay_polls;
    }
    return count ? sum * sum / ((float)count * squares) : NAN;
}

static void take_quantiles(float *values, ws_histogram *of_run, ws_histogram *of_all) {
    if (!of_run->total) return;
    ws_quantiles quantiles = ws_histogram_drain(of_run, of_all);
    values[0] = (float)quantiles.median;
    values[1] = (float)quantiles.p99;
    values[2] = (float)quantiles.worst;
}

ws_sample ws_sample_of_nothing(ws_fate fate) {
    ws_sample sample = {.fate = fate};
    for (size_t metric = 0; metric < WS_METRICS; metric++) sample.values[metric] = NAN;
    if (fate != WS_SKIPPED) sample.values[WS_METRIC_FINDINGS] = fate == WS_FAILED ? 1.0F : 0.0F;
    return sample;
}

static ws_fate fate_of(const ws_outcome *outcome) {
    if (ws_verdict.ended) return WS_FAILED;
    return outcome->end != WS_RUN_JUDGED || run.lacks_tasks ? WS_SKIPPED : WS_FINISHED;
}

static bool blames_executor(uint32_t kinds) {
    for (; kinds; kinds &= kinds - 1) {
        ws_kind kind = (ws_kind)__builtin_ctz(kinds);
        if (!ws_finding_blames_task(kind, &ws_verdict.findings[kind])) return true;
    }
    return false;
}

ws_outcome ws_measure(const ws_scenario *scenario, const ws_choice_source *choices,
                      ws_sample *sample, ws_delays *delays, ws_waiting *actors) {
    if (WS_UNLIKELY(!tasks)) tasks = ws_map(ws_run_size * sizeof *tasks, false);
    run = (run_record){.spun_at_poll = WS_NEVER};
    ws_events_meter();
    ws_outcome outcome = ws_run(scenario, choices);
    ws_events_listen(NULL, NULL);

    *sample = ws_sample_of_nothing(fate_of(&outcome));
    sample->polls = (uint32_t)outcome.polls;
    sample->order = run.order;
    float *values = sample->values;
    bool blamed = blames_executor(outcome.kinds);
    if (blamed || sample->fate != WS_SKIPPED) values[WS_METRIC_FINDINGS] = blamed ? 1.0F : 0.0F;
    values[WS_METRIC_PEAK_MEMORY] = (float)ws_arena.peak_bytes;
    bool ends_with_a_task = sample->fate == WS_FINISHED && scenario->actors.count;
    values[WS_METRIC_COMPLETION_TIME] = (float)(ends_with_a_task ? run.completed_ns : ws_now_ns);
    if (!scenario->actors.count) return outcome;

    values[WS_METRIC_FAIRNESS] = settle_tasks(actors);
    end_streak();
    take_quantiles(&values[WS_METRIC_DELAY_MEDIAN], &run_delays.polls, &delays->polls);
    take_quantiles(&values[WS_METRIC_DELAY_TIME_MEDIAN], &run_delays.time_ns, &delays->time_ns);
    values[WS_METRIC_WASTED_POLLS] = (float)run.wasted_polls;
    values[WS_METRIC_SPIN_TIME] = (float)run.spin_ns;
    if (run.cancels)
        values[WS_METRIC_CANCEL_TO_DROP] =
            (float)(run.cancel_to_drop_ns + run.undropped * ws_now_ns) / (float)run.cancels;
    return outcome;
}
