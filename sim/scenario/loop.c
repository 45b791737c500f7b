#include "scenario/loop.h"

#include "scenario/director.h"
#include "scenario/job.h"
#include "world/clock.h"

#include <string.h>

static void *create(void) {
    ws_jobs_reset();
    return ws_loop_run.self = ws_loop_table.create();
}

static void run_by_turns(void *self) {
    uint64_t before = 0;
    do {
        before = ws_loop_run.callbacks;
        ws_scene.turn_start_ns = ws_now_ns;
        ws_loop_table.turn(self);
        ws_scene_spend();
    } while (ws_loop_run.callbacks != before);
}

static void block_on(void *self, ws_task *root) {
    ws_job_spawn(self, root);
    if (root->state & WS_TASK_DROPPED) return;
    ws_loop_run.stoppable = true;
    ws_loop_table.run_until_stopped(self);
    ws_loop_run.stoppable = false;
}

static void destroy(void *self) {
    ws_jobs_close();
    ws_loop_table.destroy(self);
}

static const char *problem_with(const ws_loop *loop) {
    int source_hooks = !!loop->source_new + !!loop->source_signal + !!loop->source_free;
    int timer_hooks = !!loop->timer_new + !!loop->timer_start + !!loop->timer_free;
    if (loop->struct_size < offsetof(ws_loop, starvation_bound))
        return "its struct_size is too small; set it to sizeof(ws_loop)";
    if (source_hooks != (loop->post ? 0 : 3))
        return "its table needs either 'post', or all of 'source_new', 'source_signal' and "
               "'source_free'";
    if (timer_hooks % 3)
        return "its table needs all of 'timer_new', 'timer_start' and 'timer_free', or none";
    if (loop->run && loop->turn) return "its table has both 'run' and 'turn'; give one";
    if (!loop->run_until_stopped != !loop->stop)
        return "its table needs both 'run_until_stopped' and 'stop', or neither";
    if (loop->flags & WS_FLAGS_NOT_FOR_LOOPS)
        return "WS_LATE_DROPS, WS_BORROWED_WAKERS and WS_NO_SPAWN_IN_DESTROY do not apply to a "
               "ws_loop, whose tasks and wakers are the host's";
    return NULL;
}

const char *ws_stage_set_loop(const ws_loop *given) {
    const ws_loop *loop = &ws_loop_table;
    memcpy(&ws_loop_table, given, WS_MIN(given->struct_size, sizeof *loop));
    /* To post is to spawn. */
    bool posts_from_afar = loop->post && (loop->flags & WS_REMOTE_WAKE);
    ws_stage_set_executor(&(ws_executor){
        .struct_size = sizeof(ws_executor),
        .name = loop->name,
        .flags = loop->flags | (posts_from_afar ? WS_REMOTE_SPAWN : 0),
        .fairness = loop->fairness,
        .create = loop->create ? create : NULL,
        .spawn = ws_job_spawn,
        .cancel = ws_job_cancel,
        .run = loop->turn ? run_by_turns : loop->run,
        .block_on = loop->run_until_stopped ? block_on : NULL,
        .wake_after = loop->timer_new ? ws_job_wake_after : NULL,
        .destroy = loop->destroy ? destroy : NULL,
        .starvation_bound = loop->starvation_bound,
        .timer_slack_ns = loop->timer_slack_ns,
        .longest_park_ns = loop->longest_park_ns,
        .max_live_tasks = loop->max_live_tasks,
        .description = loop->description,
    });
    return problem_with(loop);
}

const ws_loop *ws_stage_loop(void) {
    return ws_loop_table.struct_size ? &ws_loop_table : NULL;
}
