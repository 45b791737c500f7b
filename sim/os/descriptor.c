#include "os/descriptor.h"

#include "world/fault.h"
#include "world/snapshot.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Above the host's own, so that a call with no model fails rather than touching one of those. */
enum { FIRST = 64, COUNT_MAX = 1 << 16, SETTABLE_FLAGS = O_NONBLOCK | O_APPEND };

typedef struct {
    ws_file *file;
    bool close_on_exec;
} entry;

static WS_RUN_STATE struct {
    entry *entries;
    int count;
    int first_free; /* None before it is. */
} table;

static bool is_standard(int descriptor) {
    return descriptor >= 0 && descriptor <= STDERR_FILENO;
}

ws_file *ws_file_of(int descriptor) {
    bool listed = descriptor >= FIRST && descriptor - FIRST < table.count;
    return listed ? table.entries[descriptor - FIRST].file : NULL;
}

void *ws_file_as(int descriptor, const ws_file_type *type, int wrong_type) {
    ws_file *file = ws_file_of(descriptor);
    if (file && file->type == type) return file;
    errno =
        file || is_standard(descriptor) || ws_descriptor_is_real(descriptor) ? wrong_type : EBADF;
    return NULL;
}

static int install(ws_file *file, int least, bool close_on_exec) {
    int index = WS_MAX(least - FIRST, table.first_free);
    bool from_first_free = index == table.first_free;
    while (ws_file_of(FIRST + index) || ws_descriptor_is_real(FIRST + index)) index++;
    if (index >= COUNT_MAX) ws_world_limit("the run has more than %d descriptors open", COUNT_MAX);
    if (index >= table.count) {
        table.count = 2 * index + 8;
        table.entries = ws_arena_grow_root(table.entries, (size_t)table.count * sizeof(entry));
    }
    if (from_first_free) table.first_free = index + 1;
    table.entries[index] = (entry){file, close_on_exec};
    file->descriptor_count++;
    return FIRST + index;
}

int ws_file_open(const ws_file_type *type, size_t size, int flags, void *file) {
    ws_file *opened = ws_arena_alloc_root(size, 1);
    opened->type = type;
    opened->flags = flags & (O_ACCMODE | SETTABLE_FLAGS);
    memcpy(file, &opened, sizeof(void *));
    return install(opened, FIRST, flags & O_CLOEXEC);
}

uint32_t ws_file_ready(ws_file *file) {
    return file->type->ready ? file->type->ready(file) : POLLIN | POLLOUT;
}

uint64_t ws_file_deadline(ws_file *file) {
    return file->type->deadline ? file->type->deadline(file) : WS_NEVER;
}

void ws_file_changed(ws_file *file, uint32_t events) {
    file->read_edges += (events & POLLIN) != 0;
    file->write_edges += (events & POLLOUT) != 0;
    ws_thread_wake_all(&table);
}

bool ws_files_wait(uint64_t deadline_ns, const char *what) {
    return ws_thread_wait(&table, deadline_ns, what);
}

static int close_now(int descriptor) {
    ws_file *file = ws_file_of(descriptor);
    if (!file) return is_standard(descriptor) ? 0 : ws_real_descriptor_close(descriptor);
    table.entries[descriptor - FIRST].file = NULL;
    table.first_free = WS_MIN(table.first_free, descriptor - FIRST);
    if (!--file->descriptor_count && file->type->close) file->type->close(file);
    return 0;
}

static int model_close(int descriptor) {
    ws_step(ws_file_of(descriptor), 0, WS_CALLER);
    return close_now(descriptor);
}

static int duplicate(int descriptor, int least, bool close_on_exec) {
    ws_file *file = ws_file_of(descriptor);
    if (file) return least < 0 ? ws_os_fail(EINVAL) : install(file, least, close_on_exec);
    if (!is_standard(descriptor) && !ws_descriptor_is_real(descriptor)) return ws_os_fail(EBADF);
    ws_unmodelled("dup on a real file", NULL);
}

static int model_dup(int descriptor) {
    return duplicate(descriptor, 0, false);
}

static int model_dup3(int descriptor, int target, int flags) {
    if (descriptor == target) return ws_os_fail(EINVAL);
    if (!ws_file_of(descriptor)) return duplicate(descriptor, target, false);
    if (target < FIRST) ws_unmodelled("dup2 onto a low descriptor", NULL);
    if (ws_file_of(target)) close_now(target);
    return duplicate(descriptor, target, flags & O_CLOEXEC);
}

static int model_dup2(int descriptor, int target) {
    return descriptor == target && ws_file_of(descriptor) ? target
                                                          : model_dup3(descriptor, target, 0);
}

static int model_fcntl(int descriptor, int command, long argument) {
    if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)
        return duplicate(descriptor, (int)argument, command == F_DUPFD_CLOEXEC);
    if (ws_descriptor_is_real(descriptor)) return fcntl(descriptor, command, argument);
    ws_file *file = ws_file_of(descriptor);
    if (!file) return is_standard(descriptor) ? 0 : ws_os_fail(EBADF);
    entry *own = &table.entries[descriptor - FIRST];
    switch (command) {
    case F_GETFD: return own->close_on_exec ? FD_CLOEXEC : 0;
    case F_SETFD: own->close_on_exec = argument & FD_CLOEXEC; return 0;
    case F_GETFL: return file->flags;
    case F_SETFL:
        file->flags = (file->flags & ~SETTABLE_FLAGS) | ((int)argument & SETTABLE_FLAGS);
        return 0;
    default: return ws_os_fail(EINVAL);
    }
}

static int model_ioctl(int descriptor, unsigned request, int *argument) {
    if (ws_descriptor_is_real(descriptor)) return ioctl(descriptor, request, argument);
    ws_file *file = ws_file_of(descriptor);
    if (!file) return ws_os_fail(is_standard(descriptor) ? ENOTTY : EBADF);
    if (request == FIOCLEX || request == FIONCLEX)
        return model_fcntl(descriptor, F_SETFD, request == FIOCLEX ? FD_CLOEXEC : 0);
    if (request == FIONBIO)
        return model_fcntl(descriptor, F_SETFL,
                           *argument ? file->flags | O_NONBLOCK : file->flags & ~O_NONBLOCK);
    if (request != FIONREAD || !file->type->unread) return ws_os_fail(ENOTTY);
    *argument = (int)file->type->unread(file);
    return 0;
}

static int model_fstat(int descriptor, struct stat *status) {
    if (ws_descriptor_is_real(descriptor)) return fstat(descriptor, status);
    const ws_file *file = ws_file_of(descriptor);
    if (!file && !is_standard(descriptor)) return ws_os_fail(EBADF);
    *status = (struct stat){.st_mode = (file ? file->type->mode : S_IFIFO) | S_IRUSR | S_IWUSR};
    return 0;
}

static int model_isatty(void) {
    errno = ENOTTY;
    return 0;
}

const ws_import ws_descriptor_imports[] = {WS_MODEL(close),
                                           WS_MODEL(dup),
                                           WS_MODEL(dup2),
                                           WS_MODEL(dup3),
                                           WS_MODEL(fcntl),
                                           WS_MODEL_AS(fcntl64, model_fcntl),
                                           WS_MODEL(ioctl),
                                           WS_MODEL(fstat),
                                           WS_MODEL_AS(fstat64, model_fstat),
                                           WS_MODEL(isatty),
                                           {0}};
