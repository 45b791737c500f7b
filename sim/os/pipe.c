/* Pipes, and socket pairs as a pipe each way. Writing to one with no reader fails with EPIPE, as if
 * SIGPIPE were ignored. */
#include "os/descriptor.h"
#include "world/fault.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>

enum { CAPACITY = 65536 };

typedef struct end {
    ws_file file;
    struct end *peer;
    char *bytes; /* On their way to this end. */
    size_t start, stop, room;
    bool reads, writes; /* Still. */
} end;

static size_t unread(const ws_file *file) {
    const end *self = (const end *)file;
    return self->stop - self->start;
}

static ssize_t read_end(ws_file *file, void *bytes, size_t size) {
    end *self = (end *)file;
    if (!size) return 0;
    if (!unread(file)) return self->reads && self->peer->writes ? -EAGAIN : 0;
    size = WS_MIN(size, unread(file));
    memcpy(bytes, self->bytes + self->start, size);
    self->start += size;
    ws_file_changed(&self->peer->file, POLLOUT);
    return (ssize_t)size;
}

static void append(end *to, const void *bytes, size_t size) {
    if (to->stop + size > to->room) {
        size_t kept = unread(&to->file);
        if (kept) memmove(to->bytes, to->bytes + to->start, kept);
        to->start = 0;
        to->stop = kept;
        to->room = WS_MAX(to->room, 2 * (kept + size));
        to->bytes = ws_arena_grow_root(to->bytes, to->room);
    }
    memcpy(to->bytes + to->stop, bytes, size);
    to->stop += size;
}

static ssize_t write_end(ws_file *file, const void *bytes, size_t size) {
    end *self = (end *)file;
    if (!size) return 0;
    if (!self->writes || !self->peer->reads) return -EPIPE;
    size_t space = CAPACITY - unread(&self->peer->file);
    if (!space || (size <= PIPE_BUF && size > space)) return -EAGAIN;
    size = WS_MIN(size, space);
    append(self->peer, bytes, size);
    ws_handover_release(&self->peer->file.written);
    ws_file_changed(&self->peer->file, POLLIN);
    return (ssize_t)size;
}

static uint32_t data_and_space(const end *self) {
    bool space = unread(&self->peer->file) + PIPE_BUF <= CAPACITY;
    return (unread(&self->file) ? POLLIN : 0) | (space ? POLLOUT : 0);
}

static uint32_t pipe_ready(ws_file *file) {
    const end *self = (const end *)file;
    if (self->reads) return (data_and_space(self) & POLLIN) | (self->peer->writes ? 0 : POLLHUP);
    return (data_and_space(self) & POLLOUT) | (self->peer->reads ? 0 : POLLERR);
}

static uint32_t socket_ready(ws_file *file) {
    const end *self = (const end *)file;
    if (self->reads && self->peer->writes) return data_and_space(self);
    bool sends = self->writes && self->peer->reads;
    return data_and_space(self) | POLLIN | POLLRDHUP | (sends ? 0 : POLLHUP);
}

static void shut(end *self, int how) {
    self->reads &= how == SHUT_WR;
    self->writes &= how == SHUT_RD;
    ws_handover_release(&self->peer->file.written);
    ws_file_changed(&self->peer->file, POLLIN | POLLOUT);
}

static void close_end(ws_file *file) {
    end *self = (end *)file;
    if (self->bytes) ws_arena_free(self->bytes, 0);
    self->bytes = NULL;
    shut(self, SHUT_RDWR);
}

static const ws_file_type pipe_type = {read_end, write_end, pipe_ready, NULL,
                                       unread,   close_end, S_IFIFO};
static const ws_file_type socket_type = {read_end, write_end, socket_ready, NULL,
                                         unread,   close_end, S_IFSOCK};

static int open_pair(const ws_file_type *type, int flags, int descriptors[2]) {
    end *ends[2];
    for (int i = 0; i < 2; i++) {
        int one_way = i ? O_WRONLY : O_RDONLY;
        int access = type == &pipe_type ? one_way : O_RDWR;
        descriptors[i] = ws_file_open(type, sizeof(end), flags | access, &ends[i]);
        ends[i]->reads = access != O_WRONLY;
        ends[i]->writes = access != O_RDONLY;
    }
    ends[0]->peer = ends[1];
    ends[1]->peer = ends[0];
    return 0;
}

static int model_pipe2(int descriptors[2], int flags) {
    if (flags & O_DIRECT) ws_unmodelled("pipe2 with O_DIRECT", NULL);
    return flags & ~(O_NONBLOCK | O_CLOEXEC) ? ws_os_fail(EINVAL)
                                             : open_pair(&pipe_type, flags, descriptors);
}

static int model_pipe(int descriptors[2]) {
    return model_pipe2(descriptors, 0);
}

static int model_socketpair(int family, int type, int protocol, int descriptors[2]) {
    int flags = type & (SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (family != AF_UNIX || protocol) return ws_os_fail(EOPNOTSUPP);
    if (type - flags != SOCK_STREAM) ws_unmodelled("socketpair for datagrams", NULL);
    return open_pair(&socket_type, flags, descriptors);
}

static int model_shutdown(int descriptor, int how) {
    ws_step(ws_file_of(descriptor), 0, WS_CALLER);
    end *self = ws_file_as(descriptor, &socket_type, ENOTSOCK);
    if (!self) return -1;
    if (how < SHUT_RD || how > SHUT_RDWR) return ws_os_fail(EINVAL);
    shut(self, how);
    return 0;
}

static int model_setsockopt(int descriptor) {
    return ws_file_as(descriptor, &socket_type, ENOTSOCK) ? 0 : -1;
}

const ws_import ws_pipe_imports[] = {WS_MODEL(pipe),     WS_MODEL(pipe2),      WS_MODEL(socketpair),
                                     WS_MODEL(shutdown), WS_MODEL(setsockopt), {0}};
