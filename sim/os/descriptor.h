/* Descriptors that live in the arena. Any change to a file wakes every thread that waits for one,
 * and each then looks again. */
#pragma once

#include "os/sync.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/types.h>

typedef struct ws_file ws_file;

/* Each is optional. None blocks; read and write return a negative error number instead. */
typedef struct {
    ssize_t (*read)(ws_file *file, void *bytes, size_t size);
    ssize_t (*write)(ws_file *file, const void *bytes, size_t size);
    uint32_t (*ready)(ws_file *file);      /* POLL* bits. Without it, the file is always ready. */
    uint64_t (*deadline)(ws_file *file);   /* When it will become ready by itself. */
    size_t (*unread)(const ws_file *file); /* In bytes. */
    void (*close)(ws_file *file);
    mode_t mode;
} ws_file_type;

/* The first member of each kind of file. It outlasts its last descriptor, for those who wait. */
struct ws_file {
    const ws_file_type *type;
    uint32_t descriptor_count;
    int flags; /* O_* */
    ws_handover written;
    uint32_t read_edges, write_edges; /* How often waiters of each kind would have been woken. */
};

/* Returns a descriptor, and the zeroed file of `size` bytes. `flags` may hold O_CLOEXEC. */
int ws_file_open(const ws_file_type *type, size_t size, int flags, void *file);
ws_file *ws_file_of(int descriptor); /* NULL if it is not one of these. */
/* The file if it has this type. Otherwise it sets errno, to `wrong_type` or EBADF. */
void *ws_file_as(int descriptor, const ws_file_type *type, int wrong_type);

uint32_t ws_file_ready(ws_file *file);
uint64_t ws_file_deadline(ws_file *file);
void ws_file_changed(ws_file *file, uint32_t events); /* POLLIN, POLLOUT or both. */
bool ws_files_wait(uint64_t deadline_ns, const char *what);

/* `flags` are MSG_*. */
ssize_t ws_descriptor_read(int descriptor, void *bytes, size_t size, int flags);
ssize_t ws_descriptor_write(int descriptor, const void *bytes, size_t size, int flags);

/* Whether the code has opened this real descriptor. The host's own do not exist for it. */
bool ws_descriptor_is_real(int descriptor);
int ws_real_descriptor_close(int descriptor);
