/* `fifo`, with something that no signal handler can catch when a task is cancelled. */
#include "../../executors/job_waker.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

static inline void schedule(job *it) {
    push_back(it);
}

static inline bool poll_next(executor *self) {
    return take_turn(pop_front(self));
}

static void cancel_later(job *it) {
    it->cancelled = true;
    push_back(it);
}

static void cancel_unruly(void *self, void *handle) {
    /* Read this late on purpose. */
    const char *habit = ws_option("habit", "");
    if (strcmp(habit, "exits") == 0)
        __asm__ volatile("syscall" : : "a"(SYS_exit_group), "D"(0) : "rcx", "r11", "memory");
    if (strcmp(habit, "chatters") == 0) {
        ws_note("cancelling %s \x1b[2J \xff", handle ? "a job" : "nothing");
        puts("{ noise");
    }
    if (strcmp(habit, "forks") == 0 && fork() == 0) _exit(0);
    if (strcmp(habit, "jitters-and-forgets") == 0) {
        (void)job_take_task(handle);
        for (job *it = LIST_FIRST(&((executor *)self)->live); it; it = LIST_NEXT(it, in_live))
            if (__builtin_parityll(__builtin_ia32_rdtsc())) push_back(it);
    }
    if (strcmp(habit, "polls-garbage") == 0) ws_task_poll(self, NULL);
    if (strcmp(habit, "asserts") == 0 && handle)
        ws_fail("%p: %s", handle, ((job *)handle)->polling ? "it is running" : "it is not running");
    if (strcmp(habit, "hashes-tasks") == 0 && handle && (uintptr_t)((job *)handle)->task % 1021 % 2)
        cancel_later(handle);
    else
        local_cancel(self, handle);
}

static void block_on_unruly(void *self, ws_task *root) {
    if (strcmp(ws_option("habit", ""), "keeps-root") != 0) {
        local_block_on(self, root);
        return;
    }
    job *it = admit(self, root);
    ws_waker waker = job_waker(it);
    ws_note("keeping %s", ws_task_name(root));
    while (ws_task_poll(root, &waker) != WS_READY) continue;
}

const ws_executor *wakesim_executor(void) {
    static ws_executor table = {LOCAL_EXECUTOR, .name = "unruly"};
    table.cancel = cancel_unruly;
    table.block_on = block_on_unruly;
    return &table;
}
