#include "world/crash.h"

#include "world/cpu.h"
#include "world/fault.h"
#include "world/fiber.h"
#include "world/heap_fault.h"
#include "world/module.h"

#include <setjmp.h>
#include <string.h>

enum { SPARE_STACK_BYTES = 256 * 1024, FIELD_OFFSET_MAX = 1 << 20 };

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
static struct sigaction earlier[NSIG];
static ws_range spare_stack;

static sigjmp_buf unwinding_failed;
static volatile sig_atomic_t unwinding;

const ws_stack *ws_signal_stack(void) {
    static ws_stack stack;
    unwinding = true;
    if (!sigsetjmp(unwinding_failed, 0)) ws_stack_collect(&stack);
    unwinding = false;
    ws_fiber_forget_frames(spare_stack);
    return &stack;
}

/* Following a pointer that was read from freed or unwritten memory leaves it in some register. */
static const ws_block *find_poison(const void *context, bool *unwritten) {
    for (size_t i = 0; i < WS_CPU_REGISTERS; i++) {
        uint64_t word = ws_cpu_register(context, i);
        if (word - WS_UNWRITTEN_WORD < FIELD_OFFSET_MAX) *unwritten = true;
        uint32_t number = (uint32_t)(word >> WS_POISON_SHIFT);
        uint64_t offset = (word & WS_POISON_MASK) - WS_POISON + FIELD_OFFSET_MAX;
        if (offset < (uint64_t)2 * FIELD_OFFSET_MAX && number < ws_arena.block_count &&
            WS_BLOCKS[number].state == WS_BLOCK_FREED)
            return &WS_BLOCKS[number];
    }
    return NULL;
}

static const char *explain_signal(int number, const siginfo_t *info, bool unwritten) {
    if (number == SIGFPE) return "an arithmetic error, such as a division by zero";
    if (number == SIGILL || number == SIGTRAP) return "a trap or an illegal instruction";
    if (number == SIGABRT) return "the C library aborted";
    if (unwritten) return "it followed a pointer that was never initialised";
    if (info->si_code != SI_KERNEL && (uintptr_t)info->si_addr < WS_PAGE)
        return "it followed a null pointer";
    return "it touched memory that is not its own";
}

/* The function that recurs, since the one that happens to meet the guard may be any. */
static ws_stack recurring_call(const ws_stack *stack) {
    uintptr_t lowest = UINTPTR_MAX;
    for (uint32_t i = 0; i < stack->count; i++)
        for (uint32_t j = 0; j < i; j++)
            if (stack->pcs[i] == stack->pcs[j]) lowest = WS_MIN(lowest, stack->pcs[i]);
    return lowest == UINTPTR_MAX ? *stack : ws_stack_of_call(lowest + 1);
}

static void describe(int number, const siginfo_t *info, void *context) {
    uintptr_t address = (uintptr_t)info->si_addr;
    bool bad_access = number == SIGSEGV || number == SIGBUS;
    if (bad_access && address == ws_cpu_pc(context)) ws_cpu_undo_call(context);
    const ws_stack *stack = ws_signal_stack();
    const char *call = bad_access ? ws_module_trap_name(address) : NULL;
    if (call) ws_unmodelled(call, stack);

    bool unwritten = false;
    const ws_block *freed =
        bad_access && info->si_code == SI_KERNEL ? find_poison(context, &unwritten) : NULL;
    if (freed) {
        ws_heap_describe_use(freed, "used", stack);
        return;
    }
    ws_range own = ws_running_fiber->stack;
    if (bad_access && ws_range_has((ws_range){own.end - WS_STACK_SLOT, own.start}, address)) {
        ws_fault_set(WS_CRASH, "stack overflow", "The code overflowed its stack of %zu MiB.",
                     (own.end - own.start) / WS_MIB);
        ws_stack recurring = recurring_call(stack);
        ws_fault_add_site(&recurring);
    } else {
        char name[16];
        snprintf(name, sizeof name, "SIG%s", sigabbrev_np(number));
        ws_fault_set(WS_CRASH, name, "The code crashed with %s: %s.", name,
                     explain_signal(number, info, unwritten));
        ws_fault_add_site(stack);
    }
    ws_fault_add_line(stack, "crashed");
}

static void on_fatal_signal(int number, siginfo_t *info, void *context) {
    if (unwinding) siglongjmp(unwinding_failed, 1);
    if (ws_simulating()) {
        describe(number, info, context);
        ws_world_stop(WS_STOP_FAULT);
    }
    /* A fault strikes again on return, and then meets the earlier handler. */
    sigaction(number, &earlier[number], NULL);
    if (info->si_code <= 0 || number == SIGTRAP) raise(number);
}

void ws_signal_handle(int number, void (*handler)(int, siginfo_t *, void *),
                      struct sigaction *old) {
    /* Nothing is blocked meanwhile, so leaving by a plain switch leaves nothing to undo. */
    struct sigaction action = {.sa_sigaction = handler,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART};
    struct sigaction before;
    sigaction(number, &action, &before);
    if (old && before.sa_sigaction != handler) *old = before;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void ws_crash_catch(void) {
    if (!spare_stack.start) {
        spare_stack.start = (uintptr_t)ws_map(SPARE_STACK_BYTES, false);
        spare_stack.end = spare_stack.start + SPARE_STACK_BYTES;
    }
    sigaltstack(&(stack_t){.ss_sp = (void *)spare_stack.start, .ss_size = SPARE_STACK_BYTES}, NULL);
    for (size_t i = 0; i < WS_COUNT(fatal_signals); i++)
        ws_signal_handle(fatal_signals[i], on_fatal_signal, &earlier[fatal_signals[i]]);
}
