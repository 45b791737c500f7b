#pragma once

/* The same on every machine, so that a seed is too. */
enum { WS_PROCESS_ID = 1000, WS_CPU_COUNT = 4 };

/* A list of calls to make at the end of a thread or of the process, the newest first. */
typedef struct ws_destructor {
    void (*function)(void *);
    void *argument;
    struct ws_destructor *next;
} ws_destructor;

void ws_destructor_push(ws_destructor **list, void (*function)(void *), void *argument);
void ws_destructors_run(ws_destructor **list);

_Noreturn void ws_process_exit(int status);
