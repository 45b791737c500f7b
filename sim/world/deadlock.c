#include "core/words.h"
#include "world/clock.h"
#include "world/fault.h"
#include "world/scheduler.h"

static const ws_thread *holder_of(const ws_thread *thread) {
    bool held = thread->blocked && thread->holder;
    uint32_t number = held ? *thread->holder - 1 : WS_NONE;
    return number < ws_threads.started ? &ws_thread_table[number] : NULL;
}

static bool is_in_cycle(const ws_thread *thread) {
    const ws_thread *other = holder_of(thread);
    for (uint32_t i = 0; other && i < ws_threads.started; i++, other = holder_of(other)) {
        if (other->deadline_ns != WS_NEVER) return false;
        if (other == thread) return true;
    }
    return false;
}

bool ws_thread_cycle_exists(void) {
    for (uint32_t i = 0; i < ws_scheduler.blocked_count; i++)
        if (is_in_cycle(ws_scheduler.blocked[i])) return true;
    return false;
}

/* Those who wait for a thread that waits in turn are only bystanders. */
static bool is_cause(const ws_thread *thread, bool cycle) {
    const ws_thread *holder = holder_of(thread);
    return cycle ? is_in_cycle(thread) : !holder || holder->ended;
}

static void add_thread(const ws_thread *thread, bool cause) {
    ws_stack stack = ws_stack_of_suspended(thread->fiber->suspended);
    const ws_thread *holder = holder_of(thread);
    if (cause) ws_fault_add_site(&stack);
    if (!holder)
        ws_fault_add_line(&stack, "thread %u waits for %s", thread->number, thread->what);
    else
        ws_fault_add_line(&stack, "thread %u waits for %s thread %u%s", thread->number,
                          thread->what, holder->number, holder->ended ? ", which has ended," : "");
}

void ws_world_describe_deadlock(void) {
    uint32_t count = ws_scheduler.blocked_count;
    bool cycle = ws_thread_cycle_exists();
    if (ws_clock_next_deadline() != WS_NEVER)
        ws_fault_set(WS_DEADLOCK, "", "%s",
                     cycle ? "Threads wait for each other in a circle."
                           : "No thread does more than wait, and look again.");
    else if (count == 1)
        ws_fault_set(WS_DEADLOCK, "", "The only thread is blocked for good.");
    else
        ws_fault_set(WS_DEADLOCK, "", "All %u threads are blocked for good.", count);

    uint32_t shown = 0;
    for (uint32_t i = 0; i < ws_threads.runnable && shown < WS_FAULT_LINES_MAX; i++, shown++) {
        ws_stack stack = ws_stack_of_suspended(ws_scheduler.runnable[i]->fiber->suspended);
        ws_fault_add_line(&stack, "thread %u spins", ws_scheduler.runnable[i]->number);
    }
    for (int causes = 1; causes >= (ws_world.explain ? 0 : 1); causes--) {
        for (uint32_t i = 0; i < ws_threads.started && shown < WS_FAULT_LINES_MAX; i++) {
            const ws_thread *thread = &ws_thread_table[i];
            if (!thread->blocked || !thread->what || is_cause(thread, cycle) != causes) continue;
            add_thread(thread, causes);
            shown++;
        }
    }
}

/* Whom the first thread waits for, by joins and locks, is what keeps the run from ending. */
void ws_world_limit_of_endurance(uint32_t limit, const char *units) {
    const ws_thread *thread = ws_thread_table;
    for (uint32_t i = 0; i < ws_threads.started && holder_of(thread) && !holder_of(thread)->ended;
         i++)
        thread = holder_of(thread);
    bool is_running = ws_simulating() && thread == ws_self;
    ws_stack stack = is_running ? ws_stack_here() : ws_stack_of_suspended(thread->fiber->suspended);
    bool waits = thread->blocked && thread->what;
    ws_fault_set(WS_CRASH, "", "after the limit of %s %s, thread %u still %s%s%s",
                 ws_count_word(limit).text, units, thread->number, waits ? "waits for " : "runs",
                 waits ? thread->what : "", holder_of(thread) ? " another" : "");
    ws_fault_end_with_place(&stack);
    ws_world_cut_short();
}
