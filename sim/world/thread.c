/* How threads start and end. */
#include "world/thread.h"

#include "core/event.h"
#include "world/arena.h"
#include "world/fault.h"
#include "world/locals.h"
#include "world/race.h"
#include "world/spin.h"
#include "world/strategy.h"

/* As much stack as glibc gives, while that costs little address space. */
enum { ROOMY_THREADS = 16, FRESH_STACKS = 128 };
#define ROOMY_STACK_BYTES (8 * WS_MIB)
#define STACK_BYTES (2 * WS_MIB)

enum { TURNS_TO_SETTLE = 64 };

typedef struct {
    void (*entry)(void *);
    void *argument;
    size_t stack_bytes;
} thread_request;

ws_thread ws_thread_table[WS_THREADS_MAX];
void (*ws_thread_destructor)(void);

/* Stacks are no part of the snapshot, so threads that constructors start begin with each run. */
static WS_LIST(thread_request) early_threads;
static char *first_locals;
static uint32_t slots_used;
static WS_LIST(ws_fiber *) spare_fibers; /* Of threads that have ended. */

static WS_INLINE void set_up(ws_thread *thread, uint32_t number, ws_fiber *fiber, char *locals,
                             thread_request request) {
    thread->fiber = fiber;
    thread->locals = locals;
    thread->number = number;
    thread->saved_errno = 0;
    thread->round = UINT64_MAX;
    thread->object = NULL;
    thread->caller = (uintptr_t)request.entry;
    ws_spin_begin(thread);
    thread->blocked = thread->ended = false;
    thread->clock = thread->fenced_release = thread->unfenced_acquire = 0;
    thread->access.bytes = (ws_range){0};
    thread->entry = request.entry;
    thread->argument = request.argument;
    thread->model = NULL;
}

void ws_scheduler_begin(void (*entry)(void *), void *argument) {
    ws_fiber *fiber = ws_fiber_prepare(0, ROOMY_STACK_BYTES);
    if (WS_UNLIKELY(!fiber)) ws_die("cannot map a stack at its fixed address");
    slots_used = 1;
    spare_fibers.count = 0;
    set_up(ws_thread_table, 0, fiber, first_locals, (thread_request){entry, argument, 0});
    ws_scheduler_reset(ws_thread_table);
}

void ws_scheduler_adopt_locals(void) {
    ws_self->locals = first_locals = ws_locals_create();
    ws_locals_switch(first_locals);
}

static ws_fiber *find_fiber(uint32_t number, size_t stack_bytes) {
    uint32_t slot = slots_used;
    if (slot >= FRESH_STACKS && spare_fibers.count) {
        ws_range stack = spare_fibers.items[--spare_fibers.count]->stack;
        slot = (uint32_t)((stack.start - WS_SPACE_STACKS) / WS_STACK_SLOT);
        ws_race_forget(stack);
    } else if (slots_used++ == WS_FIBERS_MAX) {
        ws_world_limit("the run had more than %d threads at once", WS_FIBERS_MAX);
    }
    size_t usual = slot < ROOMY_THREADS ? ROOMY_STACK_BYTES : STACK_BYTES;
    ws_fiber *fiber = ws_fiber_prepare(slot, WS_MAX(stack_bytes, usual));
    if (!fiber) ws_world_limit("the system has no room for the stack of thread %u", number);
    return fiber;
}

uint32_t ws_thread_start_with_stack(void (*entry)(void *), void *argument, size_t stack_bytes) {
    thread_request request = {entry, argument, stack_bytes};
    uint32_t number =
        ws_threads.started + (ws_scheduler.loading ? (uint32_t)early_threads.count : 0);
    if (number == WS_THREADS_MAX)
        ws_world_limit("the run started more than %d threads", WS_THREADS_MAX);
    if (WS_UNLIKELY(ws_scheduler.loading)) {
        WS_PUSH(&early_threads, request);
        return number;
    }
    ws_thread *thread = &ws_thread_table[number];
    set_up(thread, number, find_fiber(number, stack_bytes), ws_locals_create(), request);
    if (number == 1) ws_strategy_begin();
    ws_threads.started++;
    ws_race_start_thread(thread);
    ws_strategy_admit(thread);
    ws_scheduler_admit(thread);
    ws_scheduler.own_events++;
    ws_emit_host(WS_EVENT_THREAD_START, 0, number);
    return number;
}

uint32_t ws_thread_start(void (*entry)(void *), void *argument) {
    return ws_thread_start_with_stack(entry, argument, 0);
}

static ws_fiber *end_thread(void) {
    ws_thread *self = ws_self;
    if (ws_thread_destructor) ws_thread_destructor();
    if (self->locals) ws_arena_free(self->locals, 0);
    self->ended = true;
    if (self->number) WS_PUSH(&spare_fibers, self->fiber);
    ws_thread_wake_all(self);
    ws_scheduler.own_events++;
    ws_emit_host(WS_EVENT_THREAD_EXIT, 0, self->number);
    return ws_scheduler_retire();
}

ws_fiber *ws_fiber_main(void) {
    ws_thread *self = ws_self;
    for (size_t i = 0; WS_UNLIKELY(i < early_threads.count) && !self->number; i++) {
        thread_request request = early_threads.items[i];
        ws_thread_start_with_stack(request.entry, request.argument, request.stack_bytes);
    }
    self->entry(self->argument);
    if (self->number) return end_thread();
    self->ended = ws_scheduler.finished = true;
    return &ws_host_fiber;
}

void ws_thread_exit(void) {
    ws_fiber_switch(end_thread());
    __builtin_unreachable();
}

void ws_thread_exit_all(void) {
    ws_scheduler.finished = true;
    ws_fiber_switch(&ws_host_fiber);
    __builtin_unreachable();
}

bool ws_thread_join_until(uint32_t thread, uint64_t deadline_ns) {
    ws_thread *other = &ws_thread_table[thread];
    uint32_t holder = thread + 1;
    if (!other->ended) ws_thread_wait_for_holder(other, deadline_ns, "the end of", &holder);
    if (other->ended) ws_handover_acquire(&other->clock);
    return other->ended;
}

void ws_thread_join(uint32_t thread) {
    ws_thread_join_until(thread, WS_NEVER);
}

void ws_thread_let_settle(uint32_t thread) {
    const ws_thread *other = &ws_thread_table[thread];
    for (int turn = 0; turn < TURNS_TO_SETTLE && !other->blocked && !other->ended; turn++)
        ws_thread_give_way();
}
