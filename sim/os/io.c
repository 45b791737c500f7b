/* Reading and writing descriptors of any kind. */
#include "os/descriptor.h"
#include "world/fault.h"

#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

static bool may_wait(const ws_file *file, int flags) {
    return !(file->flags & O_NONBLOCK) && !(flags & MSG_DONTWAIT);
}

ssize_t ws_descriptor_read(int descriptor, void *bytes, size_t size, int flags) {
    ws_step(ws_file_of(descriptor), 0, WS_CALLER);
    ws_file *file = ws_file_of(descriptor);
    if (descriptor == STDIN_FILENO) return 0;
    if (!file)
        return ws_descriptor_is_real(descriptor) ? read(descriptor, bytes, size)
                                                 : ws_os_fail(EBADF);
    if ((file->flags & O_ACCMODE) == O_WRONLY) return ws_os_fail(EBADF);
    if (!file->type->read) return ws_os_fail(EINVAL);
    for (;;) {
        if (size) ws_heap_check(bytes, "written to");
        ssize_t result = file->type->read(file, bytes, size);
        ws_handover_acquire(&file->written);
        if (result >= 0) return result;
        if (result != -EAGAIN || !may_wait(file, flags)) return ws_os_fail((int)-result);
        ws_files_wait(ws_file_deadline(file), "a descriptor to be readable");
    }
}

static ssize_t write_elsewhere(int descriptor, const void *bytes, size_t size) {
    if (ws_descriptor_is_real(descriptor)) return write(descriptor, bytes, size);
    if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO) return ws_os_fail(EBADF);
    ws_world_write(bytes, size);
    return (ssize_t)size;
}

ssize_t ws_descriptor_write(int descriptor, const void *bytes, size_t size, int flags) {
    if (ws_file_of(descriptor)) ws_step(ws_file_of(descriptor), 1, WS_CALLER);
    if (size) ws_heap_check(bytes, "read");
    ws_file *file = ws_file_of(descriptor);
    if (!file) return write_elsewhere(descriptor, bytes, size);
    if ((file->flags & O_ACCMODE) == O_RDONLY) return ws_os_fail(EBADF);
    if (!file->type->write) return ws_os_fail(EINVAL);
    size_t done = 0;
    for (;;) {
        ssize_t result = file->type->write(file, (const char *)bytes + done, size - done);
        if (result >= 0) done += (size_t)result;
        bool full = result == -EAGAIN || (result >= 0 && done < size && file->type->unread);
        if (!full || !may_wait(file, flags)) {
            ws_sync_step_after(WS_CALLER);
            return result < 0 && !done ? ws_os_fail((int)-result) : (ssize_t)done;
        }
        ws_files_wait(WS_NEVER, "a descriptor to be writable");
    }
}

static ssize_t model_read(int descriptor, void *bytes, size_t size) {
    return ws_descriptor_read(descriptor, bytes, size, 0);
}

static ssize_t model_write(int descriptor, const void *bytes, size_t size) {
    return ws_descriptor_write(descriptor, bytes, size, 0);
}

static ssize_t transfer(int descriptor, const struct iovec *pieces, size_t count, int flags,
                        bool writes) {
    ssize_t done = 0;
    for (size_t i = 0; i < count; i++) {
        void *bytes = pieces[i].iov_base;
        size_t size = pieces[i].iov_len;
        ssize_t result =
            writes ? ws_descriptor_write(descriptor, bytes, size, flags)
                   : ws_descriptor_read(descriptor, bytes, size, done ? MSG_DONTWAIT : flags);
        if (result < 0) return done ? done : result;
        done += result;
        if ((size_t)result < size) break;
    }
    return done;
}

static ssize_t model_readv(int descriptor, const struct iovec *pieces, int count) {
    return count < 0 ? ws_os_fail(EINVAL) : transfer(descriptor, pieces, (size_t)count, 0, false);
}

static ssize_t model_writev(int descriptor, const struct iovec *pieces, int count) {
    return count < 0 ? ws_os_fail(EINVAL) : transfer(descriptor, pieces, (size_t)count, 0, true);
}

static ssize_t model_recv(int descriptor, void *bytes, size_t size, int flags) {
    if (flags & (MSG_PEEK | MSG_WAITALL)) ws_unmodelled("recv with MSG_PEEK or MSG_WAITALL", NULL);
    return ws_descriptor_read(descriptor, bytes, size, flags);
}

static ssize_t model_recvmsg(int descriptor, struct msghdr *message, int flags) {
    message->msg_namelen = 0;
    message->msg_controllen = 0;
    message->msg_flags = 0;
    return transfer(descriptor, message->msg_iov, message->msg_iovlen, flags, false);
}

static ssize_t model_sendmsg(int descriptor, const struct msghdr *message, int flags) {
    if (message->msg_controllen) ws_unmodelled("sendmsg with control data", NULL);
    return transfer(descriptor, message->msg_iov, message->msg_iovlen, flags, true);
}

const ws_import ws_io_imports[] = {WS_MODEL(read),
                                   WS_MODEL_AS(__read_chk, model_read),
                                   WS_MODEL(write),
                                   WS_MODEL(readv),
                                   WS_MODEL(writev),
                                   WS_MODEL(recv),
                                   WS_MODEL_AS(recvfrom, model_recv),
                                   WS_MODEL(recvmsg),
                                   WS_MODEL_AS(send, ws_descriptor_write),
                                   WS_MODEL_AS(sendto, ws_descriptor_write),
                                   WS_MODEL(sendmsg),
                                   {0}};
