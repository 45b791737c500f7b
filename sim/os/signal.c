/* Signals. The real handlers are ours; the code's own are called only when it raises a signal. */
#include "os/model.h"
#include "os/process.h"
#include "world/fault.h"
#include "world/snapshot.h"

#include <signal.h>
#include <string.h>

static WS_RUN_STATE struct sigaction *actions; /* NULL until one is set. */

static int model_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    if (number < 1 || number >= NSIG || (action && (number == SIGKILL || number == SIGSTOP)))
        return ws_os_fail(EINVAL);
    struct sigaction before = actions ? actions[number] : (struct sigaction){0};
    if (action) {
        if (!actions) actions = ws_arena_alloc_root(NSIG * sizeof *actions, 1);
        actions[number] = *action;
    }
    if (old) *old = before;
    return 0;
}

static sighandler_t model_signal(int number, sighandler_t handler) {
    struct sigaction old;
    if (model_sigaction(number, &(struct sigaction){.sa_handler = handler}, &old)) return SIG_ERR;
    return old.sa_handler;
}

static int model_raise(int number) {
    struct sigaction action;
    if (!number) return 0;
    if (model_sigaction(number, NULL, &action)) return -1;
    if (action.sa_handler == SIG_IGN) return 0;
    if (action.sa_handler != SIG_DFL) {
        action.sa_sigaction(number, &(siginfo_t){.si_signo = number}, &(ucontext_t){0});
        return 0;
    }
    if (number == SIGCHLD || number == SIGURG || number == SIGWINCH || number == SIGCONT) return 0;
    char name[16];
    snprintf(name, sizeof name, "SIG%s", sigabbrev_np(number) ? sigabbrev_np(number) : "RT");
    ws_crash(name, "The code raised %s.", name);
}

static int model_kill(pid_t process, int number) {
    if (process != WS_PROCESS_ID) ws_unmodelled("kill", NULL);
    return model_raise(number);
}

static int model_sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    (void)how, (void)set;
    if (old) sigemptyset(old);
    return 0;
}

static int model_sigaltstack(const stack_t *stack, stack_t *old) {
    (void)stack;
    if (old) *old = (stack_t){0}; /* Says that there is one, so that runtimes make no other. */
    return 0;
}

const ws_import ws_signal_imports[] = {WS_MODEL(sigaction),
                                       WS_MODEL(signal),
                                       WS_MODEL_AS(__sysv_signal, model_signal),
                                       WS_MODEL(raise),
                                       WS_MODEL(kill),
                                       WS_MODEL(sigprocmask),
                                       WS_MODEL_AS(pthread_sigmask, model_sigprocmask),
                                       WS_MODEL(sigaltstack),
                                       {0}};
