#include "os/descriptor.h"

#include <string.h>
#include <sys/timerfd.h>

typedef struct {
    ws_file file;
    clockid_t clock;
    uint64_t due_ns, interval_ns, expirations;
} timer;

/* Nothing happens as time passes; whoever looks at the timer brings it up to date. */
static timer *refresh(ws_file *file) {
    timer *self = (timer *)file;
    if (self->due_ns > ws_now_ns) return self;
    bool repeats = self->interval_ns && self->interval_ns != WS_NEVER;
    uint64_t count = repeats ? (ws_now_ns - self->due_ns) / self->interval_ns + 1 : 1;
    self->due_ns = repeats ? self->due_ns + count * self->interval_ns : WS_NEVER;
    file->read_edges += !self->expirations;
    self->expirations += count;
    return self;
}

static ssize_t read_expirations(ws_file *file, void *bytes, size_t size) {
    timer *self = refresh(file);
    if (size < sizeof self->expirations) return -EINVAL;
    if (!self->expirations) return -EAGAIN;
    memcpy(bytes, &self->expirations, sizeof self->expirations);
    self->expirations = 0;
    ws_file_changed(file, 0);
    return sizeof self->expirations;
}

static uint32_t ready(ws_file *file) {
    return refresh(file)->expirations ? POLLIN : 0;
}

static uint64_t deadline(ws_file *file) {
    const timer *self = refresh(file);
    return self->expirations ? WS_NEVER : self->due_ns;
}

static const ws_file_type type = {.read = read_expirations, .ready = ready, .deadline = deadline};

static int model_timerfd_create(clockid_t clock, int flags) {
    bool known = clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC ||
                 (clock >= CLOCK_BOOTTIME && clock <= CLOCK_BOOTTIME_ALARM);
    if (!known || (flags & ~(TFD_CLOEXEC | TFD_NONBLOCK))) return ws_os_fail(EINVAL);
    timer *self = NULL;
    int descriptor = ws_file_open(&type, sizeof *self, flags | O_RDWR, &self);
    self->clock = clock;
    self->due_ns = WS_NEVER;
    return descriptor;
}

static int model_timerfd_gettime(int descriptor, struct itimerspec *setting) {
    timer *self = ws_file_as(descriptor, &type, EINVAL);
    if (!self) return -1;
    refresh(&self->file);
    setting->it_value = ws_timespec_from(self->due_ns == WS_NEVER ? 0 : self->due_ns - ws_now_ns);
    setting->it_interval = ws_timespec_from(self->interval_ns);
    return 0;
}

static int model_timerfd_settime(int descriptor, int flags, const struct itimerspec *setting,
                                 struct itimerspec *old) {
    ws_step(ws_file_of(descriptor), 1, WS_CALLER);
    struct itimerspec wanted = *setting;
    if ((flags & ~(TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET)) ||
        !ws_duration_valid(&wanted.it_value) || !ws_duration_valid(&wanted.it_interval))
        return ws_os_fail(EINVAL);
    timer *self = ws_file_as(descriptor, &type, EINVAL);
    if (!self) return -1;
    if (old) model_timerfd_gettime(descriptor, old);
    self->due_ns = flags & TFD_TIMER_ABSTIME ? ws_deadline_at(self->clock, &wanted.it_value)
                                             : ws_deadline_after(&wanted.it_value);
    if (!ws_timespec_ns(&wanted.it_value)) self->due_ns = WS_NEVER;
    self->interval_ns = ws_timespec_ns(&wanted.it_interval);
    self->expirations = 0;
    ws_handover_release(&self->file.written);
    ws_file_changed(&self->file, 0);
    return 0;
}

const ws_import ws_timerfd_imports[] = {
    WS_MODEL(timerfd_create), WS_MODEL(timerfd_gettime), WS_MODEL(timerfd_settime), {0}};
