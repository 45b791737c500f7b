#include "scenario/idle.h"

#include "core/choice.h"
#include "scenario/outside.h"
#include "scenario/remote.h"
#include "scenario/spawn.h"
#include "scenario/timer.h"
#include "world/clock.h"
#include "world/fiber.h"
#include "world/world.h"

/* A call that only sleeps and retries for this long, or for this many parks, will never return. */
#define STUCK_NS (30 * WS_SECOND)
#define LINGER_NS (300 * WS_SECOND)
enum { LINGER_ODDS = 4 };
enum { STUCK_PARKS = 2000, BUDGET_CHECK_POLLS = 65536 };
enum { NAPS_PER_PARK = 512, NAPS_PER_SLACK = 128 };

typedef struct {
    bool driving, awaiting_quiet, in_feed, has_spun;
    uint64_t wasted_polls, last_wasted_poll, debts_in_spin;
    uint64_t progress, debts, quiet_since_ns, quiet_parks;
    uint64_t busy_since_ns, polls_at_lag;
    uint64_t foreign_calls_seen;
} idle_state;

static idle_state idle;

void ws_idle_reset(void) {
    idle = (idle_state){0};
}

void ws_set_driving(bool driving) {
    idle.driving = driving;
    if (!driving) return;
    idle.foreign_calls_seen = ws_scene.foreign_calls;
    /* The executor cannot have watched the clock before it was called. */
    idle.busy_since_ns = idle.quiet_since_ns = ws_now_ns;
    ws_scene.clock_lag_ns = 0;
}

/* Changes when a poll or a drop becomes owed. */
static uint64_t debts(void) {
    return (uint64_t)ws_scene.active << 32 | ws_scene.drops_due;
}

static void note_activity(void) {
    uint64_t progress = ws_scene.polls + ws_scene.dropped + ws_scene.tasks + ws_scene.phase;
    if (progress == idle.progress && debts() == idle.debts) return;
    idle.progress = progress;
    idle.debts = debts();
    idle.quiet_since_ns = ws_now_ns;
    idle.quiet_parks = 0;
    /* What other threads do leaves it in the same park. */
    if (idle.polls_at_lag != ws_scene.polls) ws_scene.clock_lag_ns = ws_now_ns - idle.busy_since_ns;
    idle.polls_at_lag = ws_scene.polls;
}

/* `parked` means that the executor is watching the clock meanwhile, or should be. */
static void move_clock(uint64_t to_ns, bool parked) {
    if (to_ns <= ws_now_ns) return;
    if (parked) {
        ws_scene.turn_start_ns = WS_MAX(ws_scene.turn_start_ns, idle.quiet_since_ns);
        idle.busy_since_ns = to_ns;
    } else {
        ws_scene.clock_lag_ns += to_ns - ws_now_ns; /* There may be no further poll to count it. */
    }
    if (ws_simulating()) ws_scene_hold_up(to_ns - ws_now_ns);
    ws_now_ns = to_ns;
    ws_emit_host(WS_EVENT_CLOCK, 0, parked ? idle.quiet_since_ns : WS_NEVER);
}

/* When something that the scenario waits for comes due. The executor's own timer is given its
 * deadline first, and then its slack. */
static uint64_t next_due_ns(bool parked) {
    uint64_t own_ns = ws_timer_next_deadline(true);
    if (own_ns <= ws_now_ns)
        own_ns = WS_MAX(own_ns, parked ? idle.quiet_since_ns : 0) + ws_timer_slack_ns(parked) + 1;
    return WS_MIN(own_ns, ws_timer_next_deadline(false));
}

static void fire_due_timers(void) {
    if (!ws_host_timer_is_due()) return;
    if (ws_has_courier())
        ws_courier_send(WS_ERRAND_TIMERS);
    else
        ws_timers_fire_due();
}

/* Stopping just short of one of the executor's timers gives it the chance to fire too soon. */
static uint64_t choose_waking_time(uint64_t due_ns) {
    static const int64_t oversleeps_ns[] = {0, 1, WS_MS / 2, 3 * WS_MS, 70 * WS_MS, -1, -1};
    bool own = due_ns == ws_timer_next_deadline(true) && due_ns > ws_now_ns + 1;
    uint32_t options = WS_COUNT(oversleeps_ns) - (own ? 0 : 2);
    return due_ns + (uint64_t)oversleeps_ns[ws_choose(WS_CHOICE_OVERSLEEP, options, ws_often_dull)];
}

static void move_clock_toward(uint64_t due_ns, bool parked) {
    if (!parked) due_ns = choose_waking_time(due_ns);
    uint64_t thread_due_ns = ws_threads.started > 1 || parked ? ws_clock_next_deadline() : WS_NEVER;
    move_clock(thread_due_ns > ws_now_ns ? WS_MIN(due_ns, thread_due_ns) : due_ns, parked);
    fire_due_timers();
}

static uint32_t seldom(ws_random *random, uint32_t options) {
    (void)options;
    return ws_random_one_in(random, LINGER_ODDS);
}

/* What comes next may meet a thread just as its own timed park ends, say to retire. No duration in
 * a scenario could be aimed at that. */
static void perhaps_linger(uint64_t due_ns, bool parked) {
    if (ws_threads.started == 1 || ws_scene.active || ws_scene.drops_due) return;
    uint64_t deadline_ns = ws_clock_next_deadline();
    if (deadline_ns > ws_now_ns && deadline_ns <= WS_MIN(due_ns, ws_now_ns + LINGER_NS) &&
        ws_choose(WS_CHOICE_LAG, 2, seldom))
        move_clock(deadline_ns, parked);
}

bool ws_make_move(void) {
    const ws_executor *executor = &ws_stage.executor;
    bool parked = !executor->run && !executor->block_on;
    if (parked) note_activity();
    uint64_t due_ns = next_due_ns(parked);
    ws_outsider *outsider = ws_outside_pick(due_ns != WS_NEVER);
    /* Looking for a step may have started an outside actor's sleep. */
    if (ws_timers_quiet_until(false) < due_ns) due_ns = next_due_ns(parked);
    if (outsider || due_ns == WS_NEVER || ws_scene.destroy_wanted) {
        perhaps_linger(due_ns, parked);
        ws_outside_deliver(outsider);
        return outsider != NULL;
    }
    ws_scene_spend();
    move_clock_toward(due_ns, parked);
    return true;
}

WS_NOINLINE void ws_attend(void) {
    if (ws_scene.polls + ws_scene.steps >= ws_scene_budget()) ws_scene_spend();
    ws_scene.attention_ns = ws_now_ns + BUDGET_CHECK_POLLS * WS_POLL_NS;
    if (ws_scene.phase >= WS_PHASE_CLOSING) return;
    fire_due_timers();
    uint64_t landing_poll = ws_outside_attend();

    uint64_t polls_to_landing = landing_poll - WS_MIN(landing_poll, ws_scene.polls);
    uint64_t next_ns = ws_now_ns + WS_MIN(polls_to_landing, BUDGET_CHECK_POLLS) * WS_POLL_NS;
    next_ns = WS_MIN(next_ns, ws_timers_quiet_until(false));
    const ws_timer *own = ws_timer_next(true);
    if (own) {
        uint64_t overdue_ns = own->deadline_ns + ws_timer_slack_ns(false);
        next_ns = WS_MIN(next_ns, overdue_ns);
        if (ws_now_ns > overdue_ns)
            ws_emit_at(&own->cursor, WS_EVENT_TIMER_OVERDUE, 0, own->task->cursor.by,
                       own->deadline_ns);
    }
    ws_scene.attention_ns = next_ns;
}

/* The host's own root has no reason to go on once the scenario wants the executor stopped. */
static bool root_is_in_the_way(void) {
    return ws_scene.destroy_wanted ||
           (ws_scene.shutdown_wanted && (ws_scene.root->spawn_bits & WS_SPAWN_HELPER));
}

static bool destructor_is_coming(void) {
    if (!ws_scene.drops_due || ws_executor_has(WS_LATE_DROPS)) return false;
    for (uint32_t number = ws_scene_first_undropped(); number < ws_scene.tasks; number++) {
        const ws_task *task = ws_scene_task(number);
        if ((task->state & (WS_TASK_READY | WS_TASK_CANCELLED)) &&
            !(task->state & WS_TASK_DROPPED) && (task->guards || task->ended.waiters))
            return true;
    }
    return false;
}

static void stop_root(void) {
    ws_scene.feeding = false;
    ws_stop_task(ws_scene.root, &ws_stage.host);
}

/* Returns false if the executor will come back by itself. */
static bool feed_once(void) {
    /* On other threads, the next block_on may have begun by the time that a root is stopped. */
    if (root_is_in_the_way()) {
        stop_root();
        return true;
    }
    uint64_t host_ns = ws_timer_next_deadline(false);
    uint64_t own_ns = ws_timer_next_deadline(true);
    ws_outsider *outsider = ws_outside_pick(WS_MIN(host_ns, own_ns) != WS_NEVER);
    host_ns = ws_timer_next_deadline(false);
    if (outsider) {
        ws_outside_deliver(outsider);
    } else if (host_ns < own_ns) {
        move_clock(host_ns, false);
        ws_timers_fire_due();
    } else if (own_ns == WS_NEVER && !destructor_is_coming()) {
        stop_root();
    } else {
        return false;
    }
    ws_scene_spend();
    return true;
}

WS_NOINLINE void ws_feed(const ws_task *task) {
    if (idle.in_feed || (!task && ws_scene.dropping)) return;
    idle.in_feed = true;
    ws_scene.dropping += !task;
    while (ws_scene.feeding && ws_scene.active == (task != NULL) &&
           !(task && (task->state & WS_TASK_OWED)) && feed_once()) {
    }
    ws_scene.dropping -= !task;
    idle.in_feed = false;
}

void ws_count_wasted_poll(const ws_task *task) {
    /* A sweep pays a debt without knowing of it, so a new debt gets the whole bound. */
    bool in_a_row = idle.last_wasted_poll + 1 == ws_scene.polls && idle.debts_in_spin == debts();
    idle.wasted_polls = in_a_row ? idle.wasted_polls + 1 : 1;
    idle.debts_in_spin = debts();
    idle.last_wasted_poll = ws_scene.polls;
    /* Once it is known to spin, and there is nothing to judge, two sweeps are wait enough. */
    bool settled = idle.has_spun && ws_scene.active == 1 && !ws_scene.drops_due;
    if (idle.wasted_polls <= (settled ? 2 * ((uint64_t)ws_scene.live + 1) : ws_scene_bound()))
        return;
    if (ws_remote_is_busy()) {
        ws_thread_step();
        return;
    }
    idle.wasted_polls = 0;
    idle.has_spun = true;
    ws_emit(WS_EVENT_IDLE, WS_IDLE_SPINNING, task->cursor.by, WS_BY_HOST, WS_NONE, 0);
    if (ws_scene.phase < WS_PHASE_CLOSING && ws_make_move()) return;
    if (ws_scene.root && !(ws_scene.root->state & (WS_TASK_STOPPING | WS_TASK_READY)))
        stop_root();
    else
        ws_world_abandon(); /* It would spin for ever, and has been reported for that. */
}

void ws_await_quiet(void) {
    if (WS_LIKELY(ws_threads.started == 1)) return;
    idle.awaiting_quiet = true;
    while (idle.awaiting_quiet) ws_thread_wait(&idle.awaiting_quiet, WS_NEVER, NULL);
}

static bool resume_first_thread(void) {
    idle.awaiting_quiet = false;
    ws_thread_wake_all(&idle.awaiting_quiet);
    return true;
}

/* Lets a sleeping thread wake, unless all that it has done for a long time is sleep again. */
static bool sit_out_sleep(uint64_t deadline_ns, bool parked) {
    if (deadline_ns == WS_NEVER) return false;
    if (++idle.quiet_parks > STUCK_PARKS && ws_now_ns - idle.quiet_since_ns > STUCK_NS)
        return false;
    move_clock(deadline_ns, parked);
    return true;
}

/* The executor has parked inside `run` or `block_on`, so only other threads can reach it. */
static bool move_from_afar(uint64_t deadline_ns) {
    bool reachable = ws_has_courier();
    uint64_t due_ns = next_due_ns(true);
    bool root_waits = reachable && ws_scene.root && ws_scene.root->control;
    if (root_waits && !root_is_in_the_way()) {
        ws_outsider *outsider = ws_outside_pick(due_ns != WS_NEVER);
        if (outsider && outsider->remote) {
            perhaps_linger(next_due_ns(true), true);
            ws_remote_release(outsider);
            return true;
        }
        if (outsider) {
            ws_outside_hurry();
            ws_courier_send(WS_ERRAND_WAKE_ROOT);
            return true;
        }
        due_ns = next_due_ns(true);
    }
    if (root_waits && (due_ns == WS_NEVER || root_is_in_the_way())) {
        ws_courier_send(WS_ERRAND_STOP_ROOT);
        return true;
    }
    if (!root_waits && !ws_timer_next(true)) return sit_out_sleep(deadline_ns, true);
    if (!reachable)
        due_ns =
            WS_MAX(ws_timer_next_deadline(true), idle.quiet_since_ns) + ws_timer_slack_ns(true) + 1;
    move_clock(WS_MIN(due_ns, deadline_ns), true);
    if (reachable) fire_due_timers();
    return true;
}

/* A thread that spins is not asleep: it sees its timer come due, and gets many turns before it is
 * judged to have left work undone. */
static uint64_t latest_end_of_nap(bool nothing_to_judge) {
    const ws_executor *executor = &ws_stage.executor;
    uint64_t end_ns = ws_timer_next_deadline(true);
    if (end_ns <= ws_now_ns) end_ns = ws_now_ns + executor->timer_slack_ns / NAPS_PER_SLACK + 1;
    if (nothing_to_judge) return end_ns;
    return WS_MIN(end_ns, ws_now_ns + executor->longest_park_ns / NAPS_PER_PARK + 1);
}

bool ws_resolve_stall(void) {
    uint64_t deadline_ns = ws_clock_next_deadline();
    note_activity();
    if (ws_scene.working) {
        move_clock(deadline_ns, false);
        idle.quiet_since_ns = ws_now_ns;
        return true;
    }
    if (ws_thread_cycle_exists()) return false; /* Waiting for a lock is no park. */
    uint64_t patience_ns = idle.quiet_since_ns + ws_stage.executor.longest_park_ns;
    if (ws_scene.lock_waiters && deadline_ns > patience_ns) {
        ws_emit_host(WS_EVENT_IDLE, WS_IDLE_LOCKED, 0);
        ws_world_abandon();
        return true;
    }
    bool in_call = !(idle.driving || idle.awaiting_quiet) || ws_scene.calls || ws_scene.dropping ||
                   ws_remote_is_busy() || (ws_scene.active && ws_scene_find(WS_TASK_POLLING, 0));
    if (in_call) return sit_out_sleep(deadline_ns, false);

    /* What other threads did since `run` began is work for the next `run`. */
    bool between_runs = idle.awaiting_quiet && ws_stage.executor.run;
    if (between_runs && idle.foreign_calls_seen != ws_scene.foreign_calls)
        return resume_first_thread();
    /* A thread that seems to spin may be on its way to a timer. */
    bool timer_in_hand = ws_threads.runnable && ws_timer_next_deadline(true) <= ws_now_ns;
    bool nothing_to_judge = !ws_scene.active && !ws_scene.drops_due && !timer_in_hand &&
                            (ws_scene.phase < WS_PHASE_DESTROYING || !ws_scene.live);
    if (ws_threads.runnable) deadline_ns = WS_MIN(deadline_ns, latest_end_of_nap(nothing_to_judge));
    if (!nothing_to_judge && deadline_ns != WS_NEVER) {
        /* However long it has been quiet, that thread gets its turns until the slack is over. */
        if (timer_in_hand && !between_runs) patience_ns = WS_MAX(patience_ns, next_due_ns(true));
        move_clock(WS_MIN(deadline_ns, patience_ns), !between_runs);
        if (deadline_ns <= patience_ns) return true;
    }
    if (idle.awaiting_quiet) return resume_first_thread();
    ws_emit_host(WS_EVENT_IDLE, WS_IDLE_PARKED, 0);
    return move_from_afar(deadline_ns);
}
