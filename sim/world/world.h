/* A run's disposable world: simulated threads on fibers, with virtual time and an arena.
 *
 * "The host" is the real thread, outside ws_world_run. Code on a simulated thread may be abandoned
 * at any call into the plug-in, so it must hold nothing that needs cleaning up. */
#pragma once

#include "core/kind.h"

typedef enum {
    WS_STOP_DONE,       /* The first thread's function returned. */
    WS_STOP_IDLE,       /* No thread can run. Wake one or move the clock, and run again. */
    WS_STOP_ABANDONED,  /* By ws_world_abandon. */
    WS_STOP_FAULT,      /* The simulated code went wrong: see ws_world_fault. */
    WS_STOP_LIMIT,      /* It met one of our limits, which the fault's message names. */
    WS_STOP_UNMODELLED, /* It reached a call that we cannot control, which the message names. */
} ws_stop;

typedef struct {
    ws_kind kind; /* crash, hang, deadlock, use-after-free, data-race or leak. */
    /* Tells faults of one kind apart, and survives a rebuild: function names, a signal's name, an
     * assertion's text. Never an address or a line number. May be empty. */
    char site[192];
    /* For people: a sentence, then any lines such as "freed in task_release (queue.c:41)". Files
     * and lines are looked up only under ws_world_settings.explain. */
    char message[1536];
} ws_fault;

typedef struct {
    bool explain;          /* The run will be shown, so faults are worth describing in full. */
    bool ignore_races;     /* Go on past a data race. */
    size_t heap_bytes_max; /* 0 means 256 MiB. Set it before loading. */
} ws_world_settings;

extern ws_world_settings ws_world;

/* From the host. Resets the world to just after the plug-in was loaded, with one thread that will
 * call `entry`. Choices and events must have begun. */
void ws_world_begin(void (*entry)(void *), void *argument);
ws_stop ws_world_run(void);

/* For the libc model: called once, before the next reset, to give back what is not memory. */
void ws_world_on_reset(void (*callback)(void));

/* These end the run. On a simulated thread they do not return. On the host they do, and the next
 * ws_world_run returns the reason at once. */
void ws_world_abandon(void);
void ws_world_limit(const char *format, ...) WS_PRINTF(1, 2);
void ws_world_limit_of_endurance(uint32_t limit,
                                 const char *units); /* Names the thread to look at. */

const ws_fault *ws_world_fault(void); /* From the host. */

/* What the run has written to standard output and error. It is kept only under `explain`. */
const char *ws_world_output(void);
void ws_world_write(const char *bytes, size_t size);

/* From the host. Each fills in ws_world_fault. */
bool ws_world_find_leak(void);         /* After WS_STOP_DONE. Cheap if everything was freed. */
void ws_world_describe_deadlock(void); /* After WS_STOP_IDLE: who waits for what, held by whom. */

/* How much CPU time may pass without an event or a scheduling step before the run is a `hang`.
 * Where one has hung before, a moment is enough. WS_NEVER is for a debugger. */
void ws_world_set_patience(uint64_t patience_ns);
