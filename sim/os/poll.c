/* poll and select. */
#include "core/words.h"
#include "os/descriptor.h"

#include <sys/select.h>
#include <sys/time.h>
#include <unistd.h>

enum { ALWAYS_WATCHED = POLLERR | POLLHUP | POLLNVAL };

/* What is ready among `wanted`. Brings `*wake_ns` forward to when that may change by itself. */
static uint32_t look_at(int descriptor, uint32_t wanted, uint64_t *wake_ns) {
    ws_file *file = ws_file_of(descriptor);
    bool plain = descriptor <= STDERR_FILENO || ws_descriptor_is_real(descriptor);
    uint32_t events = plain ? POLLIN | POLLOUT : POLLNVAL;
    if (file) {
        events = ws_file_ready(file);
        uint64_t deadline_ns = ws_file_deadline(file);
        *wake_ns = WS_MIN(*wake_ns, deadline_ns);
        if (events & wanted) ws_handover_acquire(&file->written);
    }
    events |= (events & POLLIN ? POLLRDNORM : 0) | (events & POLLOUT ? POLLWRNORM : 0);
    return events & (wanted | ALWAYS_WATCHED);
}

static int poll_until(struct pollfd *items, nfds_t count, uint64_t deadline_ns, uintptr_t caller) {
    ws_step(count ? ws_file_of(items[0].fd) : NULL, 2, caller);
    for (;;) {
        int ready = 0;
        uint64_t wake_ns = deadline_ns;
        for (struct pollfd *item = items; item != items + count; item++) {
            item->revents = 0;
            if (item->fd >= 0)
                item->revents = (short)look_at(item->fd, (uint16_t)item->events, &wake_ns);
            ready += item->revents != 0;
        }
        if (ready || deadline_ns <= ws_now_ns) return ready;
        ws_files_wait(wake_ns, "descriptors in poll or select");
    }
}

static int model_poll(struct pollfd *items, nfds_t count, int timeout_ms) {
    return poll_until(items, count, ws_deadline_after_ms(timeout_ms), WS_CALLER);
}

static int model_ppoll(struct pollfd *items, nfds_t count, const struct timespec *timeout) {
    if (!ws_duration_valid(timeout)) return ws_os_fail(EINVAL);
    return poll_until(items, count, ws_deadline_after(timeout), WS_CALLER);
}

/* For the sets of readers, writers and exceptions. */
static const short asked[3] = {POLLIN, POLLOUT, POLLPRI};
static const short answered[3] = {POLLIN | POLLHUP | POLLERR, POLLOUT | POLLERR, POLLPRI};

static int mark_ready(fd_set *const *sets, const struct pollfd *items, nfds_t count) {
    int ready = 0;
    for (const struct pollfd *item = items; item != items + count; item++) {
        if (item->revents & POLLNVAL) return ws_os_fail(EBADF);
        for (size_t set = 0; set < WS_COUNT(asked); set++) {
            if (!sets[set] || !(item->events & asked[set])) continue;
            if (item->revents & answered[set])
                ready++;
            else
                FD_CLR(item->fd, sets[set]);
        }
    }
    return ready;
}

static int model_pselect(int limit, fd_set *readers, fd_set *writers, fd_set *exceptions,
                         const struct timespec *timeout) {
    if (limit < 0 || !ws_duration_valid(timeout)) return ws_os_fail(EINVAL);
    fd_set *const sets[] = {readers, writers, exceptions};
    struct pollfd items[FD_SETSIZE];
    nfds_t count = 0;
    for (int descriptor = 0; descriptor < WS_MIN(limit, FD_SETSIZE); descriptor++) {
        int events = 0;
        for (size_t set = 0; set < WS_COUNT(sets); set++)
            if (sets[set] && FD_ISSET(descriptor, sets[set])) events |= asked[set];
        if (events) items[count++] = (struct pollfd){descriptor, (short)events, 0};
    }
    poll_until(items, count, ws_deadline_after(timeout), WS_CALLER);
    return mark_ready(sets, items, count);
}

static int model_select(int limit, fd_set *readers, fd_set *writers, fd_set *exceptions,
                        struct timeval *timeout) {
    if (!timeout) return model_pselect(limit, readers, writers, exceptions, NULL);
    if (timeout->tv_sec < 0 || timeout->tv_usec < 0) return ws_os_fail(EINVAL);
    struct timespec delay = ws_timespec_from((uint64_t)timeout->tv_usec * WS_US);
    delay.tv_sec += timeout->tv_sec;
    uint64_t deadline_ns = ws_deadline_after(&delay);
    int ready = model_pselect(limit, readers, writers, exceptions, &delay);
    struct timespec left = ws_timespec_from(deadline_ns - WS_MIN(deadline_ns, ws_now_ns));
    TIMESPEC_TO_TIMEVAL(timeout, &left);
    return ready;
}

const ws_import ws_poll_imports[] = {WS_MODEL(poll),
                                     WS_MODEL_AS(__poll_chk, model_poll),
                                     WS_MODEL(ppoll),
                                     WS_MODEL_AS(__ppoll_chk, model_ppoll),
                                     WS_MODEL(select),
                                     WS_MODEL(pselect),
                                     {0}};
