/* syscall(), by way of the models of the functions that wrap the same calls. */
#include "os/os.h"
#include "os/sync.h"
#include "world/fault.h"

#include <sys/syscall.h>
#include <unistd.h>

enum { NUMBERS = 512 };

typedef enum { UNMODELLED, AS_INT, AS_LONG, REAL, ABSENT, IGNORED } treatment;

#define LIKE(name, function, how) [SYS_##name] = {#function, how, NULL}
#define SAME(name, how) LIKE(name, name, how)

static struct {
    const char *function;
    treatment how;
    void *model; /* Looked up when first needed. */
} calls[NUMBERS] = {SAME(read, AS_LONG),
                    SAME(write, AS_LONG),
                    SAME(readv, AS_LONG),
                    SAME(writev, AS_LONG),
                    SAME(getrandom, AS_LONG),
                    SAME(close, AS_INT),
                    SAME(openat, AS_INT),
                    SAME(dup, AS_INT),
                    SAME(dup3, AS_INT),
                    SAME(fcntl, AS_INT),
                    SAME(ioctl, AS_INT),
                    SAME(pipe2, AS_INT),
                    LIKE(eventfd2, eventfd, AS_INT),
                    SAME(timerfd_create, AS_INT),
                    SAME(timerfd_settime, AS_INT),
                    SAME(timerfd_gettime, AS_INT),
                    SAME(epoll_create1, AS_INT),
                    SAME(epoll_ctl, AS_INT),
                    SAME(epoll_wait, AS_INT),
                    SAME(epoll_pwait, AS_INT),
                    SAME(epoll_pwait2, AS_INT),
                    SAME(poll, AS_INT),
                    SAME(ppoll, AS_INT),
                    SAME(gettid, AS_INT),
                    SAME(getpid, AS_INT),
                    SAME(sched_yield, AS_INT),
                    SAME(nanosleep, AS_INT),
                    SAME(clock_gettime, AS_INT),
                    SAME(clock_getres, AS_INT),
                    SAME(gettimeofday, AS_INT),
                    LIKE(exit_group, _exit, AS_INT),
                    SAME(statx, REAL),
                    SAME(getuid, REAL),
                    SAME(geteuid, REAL),
                    SAME(getdents64, REAL),
                    SAME(membarrier, ABSENT),
                    SAME(io_uring_setup, ABSENT),
                    SAME(pidfd_open, ABSENT),
                    SAME(sched_getattr, ABSENT),
                    SAME(getcpu, ABSENT),
                    SAME(rseq, ABSENT),
                    SAME(sched_setattr, IGNORED),
                    SAME(sched_setaffinity, IGNORED),
                    SAME(prctl, IGNORED),
                    SAME(rt_sigprocmask, IGNORED)};

static long with_errno(long result) {
    return result < 0 ? ws_os_fail((int)-result) : result;
}

/* Callers pass fewer arguments, and the models take fewer. The registers make up for both. */
WS_UNSANITIZED static long model_syscall(long number, long a, long b, long c, long d, long e,
                                         long f) {
    if (number == SYS_futex)
        return with_errno(
            ws_futex((uint32_t *)a, (int)b, (uint32_t)c, (void *)d, (uint32_t)f, WS_CALLER));
    if (number == SYS_clock_nanosleep)
        return ws_os_status(ws_clock_nanosleep((clockid_t)a, (int)b, (void *)c));
    treatment how = number >= 0 && number < NUMBERS ? calls[number].how : UNMODELLED;
    if (how == REAL) return syscall(number, a, b, c, d, e, f);
    if (how == ABSENT) return ws_os_fail(ENOSYS);
    if (how == IGNORED) return 0;
    if (how == UNMODELLED) {
        char name[32];
        snprintf(name, sizeof name, "syscall(%ld)", number);
        ws_unmodelled(name, NULL);
    }
    if (!calls[number].model) calls[number].model = ws_os_import(calls[number].function)->model;
    long result =
        ((long (*)(long, long, long, long, long, long))calls[number].model)(a, b, c, d, e, f);
    return how == AS_INT ? (int)result : result;
}

const ws_import ws_syscall_imports[] = {WS_MODEL(syscall), {0}};
