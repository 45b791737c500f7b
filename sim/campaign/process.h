/* Child processes, which keep an executor's worst from reaching the one that reports it. */
#pragma once

#include "core/words.h"

#include <stdio.h>
#include <sys/types.h>

/* Calls the function in a child, which ends when it returns or when this process does. */
pid_t ws_start_child(void (*function)(void *), void *context);

/* Whether the child has ended. `*status` is then 0 if its function returned, and otherwise a wait
 * status. Our own failure in a child ends this process too. */
bool ws_child_has_ended(pid_t child, bool wait, int *status);

/* Starts a child, waits for it, and returns that status. */
int ws_isolate(void (*function)(void *), void *context);

/* The same, and hands back all that the function wrote. The caller frees the bytes, which are
 * followed by a NUL. */
int ws_isolate_output(void (*function)(void *, FILE *), void *context, char **bytes, size_t *size);

ws_word ws_death_word(int status); /* Such as "was killed by SIGKILL". */

/* Sleeps until a child ends, a signal comes or the time is up. */
void ws_wait_for_children(uint64_t most_ns);

/* From now on, Ctrl-C and SIGTERM only set a flag that children see too. A second one kills. */
void ws_catch_interrupts(void);
bool ws_is_interrupted(void);
