#include "probe.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <unistd.h>

static char bytes[100000];

static int readiness(int descriptor, int timeout_ms) {
    struct pollfd item = {descriptor, POLLIN | POLLOUT, 0};
    poll(&item, 1, timeout_ms);
    return item.revents;
}

static void probe_eventfd(void) {
    uint64_t value = 0;
    TRY(eventfd(0, 2));
    int counter = eventfd(2, EFD_NONBLOCK | EFD_CLOEXEC);
    SHOW(fcntl(counter, F_GETFD));
    SHOW(fcntl(counter, F_GETFL));
    TRY(read(counter, &value, 4));
    TRY(eventfd_write(counter, UINT64_MAX));
    TRY(eventfd_write(counter, UINT64_MAX - 2));
    TRY(eventfd_write(counter, UINT64_MAX - 3));
    SHOW(readiness(counter, 0));
    TRY(eventfd_read(counter, &value));
    SHOW(value);
    TRY(eventfd_read(counter, &value));
    SHOW(readiness(counter, 0));
    TRY(syscall(SYS_close, counter));
    TRY(close(counter));
    TRY(read(counter, &value, 8));
    SHOW(readiness(counter, 0));
    counter = eventfd(2, EFD_SEMAPHORE);
    TRY(eventfd_read(counter, &value));
    SHOW(value);
}

static void *write_all(void *descriptor) {
    ssize_t written = write(*(int *)descriptor, bytes, sizeof bytes);
    close(*(int *)descriptor);
    return (void *)written;
}

static void probe_pipe(void) {
    int ends[2];
    int unread = 0;
    TRY(pipe2(ends, O_NONBLOCK));
    TRY(read(ends[0], bytes, 1));
    TRY(read(ends[1], bytes, 1));
    TRY(write(ends[0], bytes, 1));
    TRY(writev(ends[1], (struct iovec[]){{"ab", 2}, {"cde", 3}}, 2));
    TRY(ioctl(ends[0], FIONREAD, &unread));
    SHOW(unread);
    TRY(read(ends[0], bytes, 10));
    puts(bytes);
    TRY(write(ends[1], bytes, sizeof bytes));
    TRY(write(ends[1], bytes, 1));
    SHOW(readiness(ends[1], 1));
    int copy = dup(ends[0]);
    close(ends[0]);
    SHOW(readiness(copy, 0));
    close(copy);
    SHOW(readiness(ends[1], 0));
    TRY(write(ends[1], bytes, 1));

    TRY(pipe(ends));
    pthread_t writer;
    pthread_create(&writer, NULL, write_all, &ends[1]);
    long total = 0;
    char piece[7000];
    for (ssize_t size = 1; size > 0; total += size) size = read(ends[0], piece, sizeof piece);
    void *written = NULL;
    pthread_join(writer, &written);
    SHOW(total);
    SHOW((intptr_t)written);
    SHOW(readiness(ends[0], 0));
}

static void probe_socket_pair(void) {
    int ends[2];
    TRY(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    TRY(recv(ends[0], bytes, 1, MSG_DONTWAIT));
    TRY(send(ends[0], "abc", 3, 0));
    SHOW(readiness(ends[1], 0));
    TRY(shutdown(ends[0], SHUT_WR));
    TRY(send(ends[0], "abc", 3, 0));
    TRY(recv(ends[1], bytes, 9, 0));
    TRY(recv(ends[1], bytes, 9, 0));
    close(ends[0]);
    SHOW(readiness(ends[1], 0));
}

static void probe_timerfd(void) {
    uint64_t count = 0;
    struct itimerspec left;
    TRY(timerfd_create(CLOCK_THREAD_CPUTIME_ID, 0));
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    TRY(timerfd_settime(timer, 0, &(struct itimerspec){.it_value = bad_time}, NULL));
    TRY(timerfd_settime(timer, 0, &(struct itimerspec){{7, 0}, {1000, 0}}, NULL));
    SHOW(readiness(timer, 0));
    struct itimerspec once = {.it_value = *soon(CLOCK_MONOTONIC)};
    TRY(timerfd_settime(timer, TFD_TIMER_ABSTIME, &once, &left));
    SHOW(left.it_interval.tv_sec);
    SHOW(readiness(timer, -1));
    TRY(read(timer, &count, sizeof count));
    SHOW(count);
    TRY(timerfd_gettime(timer, &left));
    SHOW(left.it_value.tv_nsec);
    TRY(write(timer, &count, sizeof count));
    TRY(timerfd_settime(timer, 0, &(struct itimerspec){{0, 1000}, {0, 1000}}, NULL));
    usleep(1000);
    TRY(read(timer, &count, sizeof count));
    SHOW(count > 900);
    TRY(timerfd_gettime(eventfd(0, 0), &left));
}

static int watch(int set, int operation, int descriptor, uint32_t events) {
    return epoll_ctl(set, operation, descriptor, &(struct epoll_event){events, {.u64 = 1000}});
}

static long next_event(int epoll, int timeout_ms) {
    struct epoll_event event;
    return epoll_wait(epoll, &event, 1, timeout_ms) == 1 ? (long)(event.data.u64 + event.events)
                                                         : 0;
}

static void probe_epoll(void) {
    TRY(epoll_create(0));
    int epoll = epoll_create1(EPOLL_CLOEXEC);
    int counter = eventfd(1, EFD_NONBLOCK);
    TRY(watch(epoll, EPOLL_CTL_MOD, counter, EPOLLIN));
    TRY(watch(epoll, EPOLL_CTL_ADD, epoll, EPOLLIN));
    TRY(watch(counter, EPOLL_CTL_ADD, epoll, EPOLLIN));
    TRY(watch(epoll, EPOLL_CTL_ADD, 9999, EPOLLIN));
    TRY(watch(epoll, EPOLL_CTL_ADD, counter, EPOLLIN));
    TRY(watch(epoll, EPOLL_CTL_ADD, counter, EPOLLIN));
    static const uint32_t modes[] = {0, EPOLLET, EPOLLONESHOT, EPOLLET | EPOLLOUT};
    for (size_t i = 0; i < sizeof modes / sizeof modes[0]; i++) {
        uint64_t value = 0;
        TRY(watch(epoll, EPOLL_CTL_MOD, counter, EPOLLIN | modes[i]));
        SHOW(next_event(epoll, 0));
        SHOW(next_event(epoll, 1));
        eventfd_write(counter, 1);
        SHOW(readiness(epoll, 0));
        SHOW(next_event(epoll, 0));
        eventfd_read(counter, &value);
        SHOW(next_event(epoll, 0));
        eventfd_write(counter, 1);
    }
    close(counter);
    SHOW(next_event(epoll, 0));

    int outer = epoll_create1(0);
    int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    TRY(watch(outer, EPOLL_CTL_ADD, epoll, EPOLLIN));
    TRY(watch(epoll, EPOLL_CTL_ADD, outer, EPOLLIN));
    TRY(watch(epoll, EPOLL_CTL_ADD, timer, EPOLLIN | EPOLLET));
    timerfd_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000000}}, NULL);
    SHOW(next_event(outer, -1));
    SHOW(next_event(epoll, -1));
    SHOW(next_event(epoll, 0));
    TRY(watch(epoll, EPOLL_CTL_DEL, timer, 0));
    TRY(watch(epoll, EPOLL_CTL_DEL, timer, 0));
}

static void probe_select(void) {
    int ends[2];
    TRY(pipe(ends));
    fd_set readers;
    FD_ZERO(&readers);
    FD_SET(ends[0], &readers);
    fd_set writers = readers;
    FD_SET(ends[1], &writers);
    TRY(select(ends[1] + 1, &readers, &writers, NULL, NULL));
    SHOW(FD_ISSET(ends[0], &readers) + 2 * FD_ISSET(ends[1], &writers));
    FD_SET(ends[0], &readers);
    struct timeval timeout = {0, 1000};
    TRY(select(ends[1] + 1, &readers, NULL, NULL, &timeout));
    SHOW(timeout.tv_usec);
    close(ends[1]);
    TRY(select(ends[1] + 1, NULL, &writers, NULL, NULL));
    TRY(ppoll(NULL, 0, &bad_time, NULL));
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    probe_eventfd();
    probe_pipe();
    probe_socket_pair();
    probe_timerfd();
    probe_epoll();
    probe_select();
    return 0;
}
