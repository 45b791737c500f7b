/* Polls each task once, inside spawn, and uses a known amount of memory. */
#include <wakesim.h>

#include <stdlib.h>

static void *volatile scratch;

static void *create(void) {
    return malloc(ws_option_number("bytes", 1000));
}

static void *spawn(void *self, ws_task *task) {
    scratch = malloc(100);
    scratch = realloc(scratch, 108); /* NOLINT(bugprone-suspicious-realloc-usage) */
    ws_task_poll(task, &(ws_waker){self, NULL});
    ws_task_drop(task);
    free(scratch);
    return NULL;
}

const ws_executor *wakesim_executor(void) {
    static const ws_executor table = {.struct_size = sizeof table,
                                      .name = "ballast",
                                      .create = create,
                                      .spawn = spawn,
                                      .destroy = free};
    return &table;
}
