#include "os/descriptor.h"

#include <string.h>
#include <sys/eventfd.h>

#define COUNT_MAX (UINT64_MAX - 1)

typedef struct {
    ws_file file;
    uint64_t count;
    bool one_at_a_time;
} counter;

static ssize_t read_count(ws_file *file, void *bytes, size_t size) {
    counter *self = (counter *)file;
    if (size < sizeof self->count) return -EINVAL;
    if (!self->count) return -EAGAIN;
    uint64_t taken = self->one_at_a_time ? 1 : self->count;
    memcpy(bytes, &taken, sizeof taken);
    self->count -= taken;
    ws_file_changed(file, POLLOUT);
    return sizeof taken;
}

static ssize_t write_count(ws_file *file, const void *bytes, size_t size) {
    counter *self = (counter *)file;
    uint64_t added = 0;
    if (size < sizeof added) return -EINVAL;
    memcpy(&added, bytes, sizeof added);
    if (added > COUNT_MAX) return -EINVAL;
    if (added > COUNT_MAX - self->count) return -EAGAIN;
    self->count += added;
    ws_handover_release(&file->written);
    ws_file_changed(file, POLLIN);
    return sizeof added;
}

static uint32_t ready(ws_file *file) {
    const counter *self = (const counter *)file;
    return (self->count ? POLLIN : 0) | (self->count < COUNT_MAX ? POLLOUT : 0);
}

static int model_eventfd(unsigned count, int flags) {
    static const ws_file_type type = {.read = read_count, .write = write_count, .ready = ready};
    if (flags & ~(EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE)) return ws_os_fail(EINVAL);
    counter *self = NULL;
    int descriptor = ws_file_open(&type, sizeof *self, (flags & ~EFD_SEMAPHORE) | O_RDWR, &self);
    self->count = count;
    self->one_at_a_time = flags & EFD_SEMAPHORE;
    return descriptor;
}

static int model_eventfd_read(int descriptor, uint64_t *count) {
    return ws_descriptor_read(descriptor, count, sizeof *count, 0) == sizeof *count ? 0 : -1;
}

static int model_eventfd_write(int descriptor, uint64_t count) {
    return ws_descriptor_write(descriptor, &count, sizeof count, 0) == sizeof count ? 0 : -1;
}

const ws_import ws_eventfd_imports[] = {
    WS_MODEL(eventfd), WS_MODEL(eventfd_read), WS_MODEL(eventfd_write), {0}};
