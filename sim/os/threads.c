#include "os/threads.h"

#include "world/fault.h"
#include "world/snapshot.h"

#include <setjmp.h>
#include <string.h>
#include <unwind.h>

/* Constructors may have used the first thread's, so it is part of the snapshot. */
static WS_RUN_STATE ws_pthread *first_thread;

static void destroy_locals(void) {
    ws_pthread *self = ws_self->model;
    if (!self) return;
    ws_destructors_run(&self->destructors);
    ws_keys_destroy(self);
}

static ws_pthread *new_record(void) {
    ws_thread_destructor = destroy_locals;
    return ws_arena_alloc_root(sizeof(ws_pthread), 1);
}

WS_NOINLINE static ws_pthread *adopt_self(void) {
    ws_pthread *self = ws_self->number || !first_thread ? new_record() : first_thread;
    self->number = ws_self->number;
    if (!self->number) first_thread = self;
    return ws_self->model = self;
}

ws_pthread *ws_pthread_self(void) {
    return WS_LIKELY(ws_self->model) ? ws_self->model : adopt_self();
}

/* The function may be a C11 thread's, which returns an int. */
WS_UNSANITIZED static void run_thread(void *record) {
    ws_pthread *self = ws_self->model = record;
    void *argument = self->value;
    self->value = NULL;
    self->value = self->function(argument);
}

int ws_pthread_create(ws_pthread **created, const pthread_attr_t *attributes,
                      void *(*function)(void *), void *argument) {
    size_t stack_bytes = 0;
    int state = PTHREAD_CREATE_JOINABLE;
    if (attributes) {
        void *stack = NULL;
        pthread_attr_getstack(attributes, &stack, &stack_bytes); /* 0 unless it has been set. */
        pthread_attr_getdetachstate(attributes, &state);
    }
    ws_pthread *thread = *created = new_record();
    thread->function = function;
    thread->value = argument;
    thread->detached = state == PTHREAD_CREATE_DETACHED;
    thread->number = ws_thread_start_with_stack(run_thread, thread, stack_bytes);
    ws_step(NULL, thread->number, WS_CALLER);
    return 0;
}

/* glibc has freed its record by then, and may have given it to another thread. */
static void check_not_joined(const ws_pthread *thread, const char *verb) {
    if (thread->joined)
        ws_crash("use of a joined thread", "Thread %u was %s after it had been joined.",
                 thread->number, verb);
}

static int join(ws_pthread *thread, void **result, uint64_t deadline_ns) {
    if (!ws_arena_has(thread)) return ESRCH;
    if (thread == ws_pthread_self()) return EDEADLK;
    if (thread->detached) return EINVAL;
    if (!ws_thread_join_until(thread->number, deadline_ns)) return ETIMEDOUT;
    check_not_joined(thread, "joined again");
    thread->joined = true;
    if (result) *result = thread->value;
    thread->value = NULL;
    return 0;
}

int ws_pthread_join(ws_pthread *thread, void **result) {
    return join(thread, result, WS_NEVER);
}

static int model_pthread_tryjoin_np(ws_pthread *thread, void **result) {
    int error = join(thread, result, 0);
    return error == ETIMEDOUT ? EBUSY : error;
}

static int model_pthread_clockjoin_np(ws_pthread *thread, void **result, clockid_t clock,
                                      const struct timespec *time) {
    return join(thread, result, ws_deadline_at(clock, time));
}

static int model_pthread_timedjoin_np(ws_pthread *thread, void **result,
                                      const struct timespec *time) {
    return model_pthread_clockjoin_np(thread, result, CLOCK_REALTIME, time);
}

int ws_pthread_detach(ws_pthread *thread) {
    if (!ws_arena_has(thread)) return ESRCH;
    if (thread->detached) return EINVAL;
    check_not_joined(thread, "detached");
    thread->detached = true;
    return 0;
}

/* A process outlives its first thread for as long as it has any other. */
_Noreturn static void finish_exit(void) {
    if (ws_self->number) ws_thread_exit();
    destroy_locals();
    for (uint32_t number = 1; number < ws_threads.started; number++) ws_thread_join(number);
    ws_process_exit(0);
}

static _Unwind_Reason_Code unwind_frame(int version, _Unwind_Action actions, uint64_t language,
                                        struct _Unwind_Exception *exception,
                                        struct _Unwind_Context *context, void *unused) {
    (void)version, (void)language, (void)unused;
    __pthread_unwind_buf_t *cleanup = ws_pthread_self()->cleanup;
    bool at_end = actions & _UA_END_OF_STACK;
    if (!at_end && (!cleanup || _Unwind_GetCFA(context) <= (uintptr_t)cleanup))
        return _URC_NO_REASON;
    ws_arena_free(exception, 0);
    if (!cleanup) finish_exit();
    ws_pthread_self()->cleanup = cleanup->__pad[0];
    /* The handler runs, and then calls __pthread_unwind_next. */
    _longjmp((void *)cleanup, 1);
}

/* Runs destructors and cleanup handlers on the way out, as glibc does. */
_Noreturn static void unwind(void) {
    _Unwind_ForcedUnwind(ws_arena_alloc_root(sizeof(struct _Unwind_Exception), 1), unwind_frame,
                         NULL);
    finish_exit();
}

void ws_pthread_exit(void *result) {
    ws_pthread_self()->value = result;
    unwind();
}

static void push_cleanup(__pthread_unwind_buf_t *cleanup) {
    cleanup->__pad[0] = ws_pthread_self()->cleanup;
    ws_pthread_self()->cleanup = cleanup;
}

static void pop_cleanup(const __pthread_unwind_buf_t *cleanup) {
    ws_pthread_self()->cleanup = cleanup->__pad[0];
}

static int at_thread_exit(void (*function)(void *), void *argument) {
    ws_destructor_push(&ws_pthread_self()->destructors, function, argument);
    return 0;
}

static int model_pthread_setname_np(ws_pthread *thread, const char *name) {
    if (strlen(name) >= sizeof thread->name) return ERANGE;
    memcpy(thread->name, name, strlen(name) + 1);
    return 0;
}

static int model_pthread_getname_np(const ws_pthread *thread, char *name, size_t size) {
    if (size < sizeof thread->name) return ERANGE;
    memcpy(name, thread->name, sizeof thread->name);
    return 0;
}

static int model_pthread_getattr_np(const ws_pthread *thread, pthread_attr_t *attributes) {
    ws_range stack = ws_thread_table[thread->number].fiber->stack;
    pthread_attr_init(attributes);
    pthread_attr_setdetachstate(attributes, thread->detached);
    return pthread_attr_setstack(attributes, (void *)stack.start, stack.end - stack.start);
}

static int model_pthread_getschedparam(const ws_pthread *thread, int *policy,
                                       struct sched_param *parameters) {
    (void)thread;
    *policy = SCHED_OTHER;
    *parameters = (struct sched_param){0};
    return 0;
}

static int model_pthread_getcpuclockid(const ws_pthread *thread, clockid_t *clock) {
    (void)thread;
    *clock = CLOCK_THREAD_CPUTIME_ID;
    return 0;
}

static int model_sched_yield(void) {
    ws_self->object = NULL;
    ws_thread_yield();
    return 0;
}

const ws_import ws_threads_imports[] = {WS_MODEL_AS(pthread_self, ws_pthread_self),
                                        WS_MODEL_AS(pthread_create, ws_pthread_create),
                                        WS_MODEL_AS(pthread_join, ws_pthread_join),
                                        WS_MODEL(pthread_tryjoin_np),
                                        WS_MODEL(pthread_timedjoin_np),
                                        WS_MODEL(pthread_clockjoin_np),
                                        WS_MODEL_AS(pthread_detach, ws_pthread_detach),
                                        WS_MODEL_AS(pthread_exit, ws_pthread_exit),
                                        WS_MODEL_AS(__pthread_register_cancel, push_cleanup),
                                        WS_MODEL_AS(__pthread_unregister_cancel, pop_cleanup),
                                        WS_MODEL_AS(__pthread_unwind_next, unwind),
                                        WS_MODEL_AS(__cxa_thread_atexit_impl, at_thread_exit),
                                        WS_MODEL(pthread_setname_np),
                                        WS_MODEL(pthread_getname_np),
                                        WS_MODEL(pthread_getattr_np),
                                        WS_MODEL(pthread_getschedparam),
                                        WS_MODEL(pthread_getcpuclockid),
                                        WS_MODEL_AS(pthread_setschedparam, ws_os_succeed),
                                        WS_MODEL_AS(pthread_setschedprio, ws_os_succeed),
                                        WS_MODEL_AS(pthread_setaffinity_np, ws_os_succeed),
                                        WS_MODEL(sched_yield),
                                        WS_MODEL_AS(pthread_yield, model_sched_yield),
                                        WS_MODEL_AS(thrd_yield, model_sched_yield),
                                        {0}};
