/* One-time initialisation: pthread_once, and the guards of C++ static variables. */
#include "os/threads.h"
#include "world/race.h"

/* Compiled C++ tests the first byte itself, with an acquiring load. */
typedef struct __attribute__((may_alias)) {
    uint8_t done;
    uint8_t running;
} guard;

static int begin(guard *self) {
    if (!self->done) ws_word_step(self, 0, WS_CALLER);
    while (self->running) ws_thread_wait(self, WS_NEVER, "a one-time initialisation");
    ws_race_acquire_at(self);
    self->running = !self->done;
    return self->running;
}

static void give_up(guard *self) {
    ws_race_release_at(self);
    self->running = false;
    ws_thread_wake_all(self);
}

static void finish(guard *self) {
    self->done = true;
    give_up(self);
}

static void give_up_if_unwinding(guard *const *self) {
    if (!(*self)->done) give_up(*self);
}

int ws_once(int *state, void (*function)(void)) {
    if (!begin((guard *)state)) return 0;
    __attribute__((cleanup(give_up_if_unwinding))) guard *self = (guard *)state;
    function();
    finish(self);
    return 0;
}

const ws_import ws_once_imports[] = {WS_MODEL_AS(pthread_once, ws_once),
                                     WS_MODEL_AS(__cxa_guard_acquire, begin),
                                     WS_MODEL_AS(__cxa_guard_release, finish),
                                     WS_MODEL_AS(__cxa_guard_abort, give_up),
                                     {0}};
