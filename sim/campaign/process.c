#include "campaign/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Not 0, which an executor that escapes the simulation could exit with as well. */
enum { CHILD_RETURNED = 86 };

static volatile uint64_t *interrupted_at_ns;
static pid_t catcher;

static sigset_t child_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

pid_t ws_start_child(void (*function)(void *), void *context) {
    sigset_t set = child_signal();
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL); /* If it were inherited as ignored, no status would be kept. */
    fflush(NULL);
    pid_t parent = getpid();
    pid_t child = fork();
    if (child < 0) ws_die("cannot start a process: %s", strerror(errno));
    if (child > 0) return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent) function(context);
    fflush(NULL);
    _exit(CHILD_RETURNED);
}

bool ws_child_has_ended(pid_t child, bool wait, int *status) {
    if (TEMP_FAILURE_RETRY(waitpid(child, status, wait ? 0 : WNOHANG)) != child) return false;
    if (!WIFEXITED(*status)) return true;
    int code = WEXITSTATUS(*status);
    if (code == WS_EXIT_INTERNAL) _exit(WS_EXIT_INTERNAL);
    if (code == CHILD_RETURNED) *status = 0;
    if (code == 0) *status = W_EXITCODE(CHILD_RETURNED, 0);
    return true;
}

int ws_isolate(void (*function)(void *), void *context) {
    int status = 0;
    WS_ASSERT(ws_child_has_ended(ws_start_child(function, context), true, &status));
    return status;
}

typedef struct {
    void (*function)(void *, FILE *);
    void *context;
    FILE *file;
} writer;

static void write_output(void *context) {
    const writer *w = context;
    w->function(w->context, w->file);
}

int ws_isolate_output(void (*function)(void *, FILE *), void *context, char **bytes, size_t *size) {
    int descriptor = memfd_create("wakesim", MFD_CLOEXEC);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (!file) ws_die("cannot make a file in memory: %s", strerror(errno));
    int status = ws_isolate(write_output, &(writer){function, context, file});
    size_t length = (size_t)lseek(descriptor, 0, SEEK_END);
    *bytes = ws_alloc(length + 1, 1);
    WS_ASSERT(fseek(file, 0, SEEK_SET) == 0);
    *size = fread(*bytes, 1, length, file);
    fclose(file);
    return status;
}

ws_word ws_death_word(int status) {
    ws_word word;
    if (WIFSIGNALED(status))
        snprintf(word.text, sizeof word.text, "was killed by signal %d (%.60s)", WTERMSIG(status),
                 strsignal(WTERMSIG(status)));
    else
        snprintf(word.text, sizeof word.text, "exited with status %d",
                 WEXITSTATUS(status) == CHILD_RETURNED ? 0 : WEXITSTATUS(status));
    return word;
}

void ws_wait_for_children(uint64_t most_ns) {
    sigset_t set = child_signal();
    sigtimedwait(&set, NULL,
                 &(struct timespec){(time_t)(most_ns / WS_SECOND), (long)(most_ns % WS_SECOND)});
}

static void on_interrupt(int number) {
    /* One Ctrl-C reaches every process of the group, some of them late, and `timeout` signals
     * twice. */
    if (getpid() != catcher) return;
    if (!*interrupted_at_ns) {
        *interrupted_at_ns = ws_wall_ns();
    } else if (ws_wall_ns() - *interrupted_at_ns > WS_SECOND) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void ws_catch_interrupts(void) {
    if (interrupted_at_ns) return;
    catcher = getpid();
    interrupted_at_ns = ws_map(sizeof *interrupted_at_ns, true);
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART | SA_ONSTACK};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool ws_is_interrupted(void) {
    return interrupted_at_ns && *interrupted_at_ns;
}
