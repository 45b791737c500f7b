#include "os/descriptor.h"

#include <string.h>
#include <sys/epoll.h>

enum { ALWAYS_WATCHED = EPOLLERR | EPOLLHUP };

typedef struct {
    ws_file *file;
    int descriptor;
    uint32_t events; /* Zero once a one-shot watch has fired. */
    uint64_t data;
    uint32_t read_edges, write_edges; /* The file's, when it was last reported. */
    bool fresh;                       /* Counts as an edge. */
} watch;

typedef struct {
    ws_file file;
    watch *watches;
    uint32_t count, capacity;
    uint32_t next; /* Where to go on when the last call had no room for all that was ready. */
} watcher;

static uint32_t events_of(const watch *item) {
    if (!item->file->descriptor_count) return 0;
    uint32_t events = ws_file_ready(item->file) & item->events;
    if (!(item->events & EPOLLET) || item->fresh) return events;
    bool read_edge = item->read_edges != item->file->read_edges;
    bool write_edge = item->write_edges != item->file->write_edges;
    bool edge = (read_edge && (item->events & EPOLLIN)) ||
                (write_edge && (item->events & EPOLLOUT)) || (read_edge && write_edge);
    return edge ? events : 0;
}

static uint32_t ready(ws_file *file) {
    const watcher *self = (const watcher *)file;
    for (uint32_t i = 0; i < self->count; i++)
        if (events_of(&self->watches[i])) return POLLIN;
    return 0;
}

static uint64_t deadline(ws_file *file) {
    const watcher *self = (const watcher *)file;
    uint64_t earliest = WS_NEVER;
    for (uint32_t i = 0; i < self->count; i++) {
        const watch *item = &self->watches[i];
        if (!item->file->descriptor_count || !(item->events & EPOLLIN)) continue;
        uint64_t own = ws_file_deadline(item->file);
        earliest = WS_MIN(earliest, own);
    }
    return earliest;
}

/* What its watches point to must no longer count as reachable. */
static void close_watcher(ws_file *file) {
    watcher *self = (watcher *)file;
    if (self->watches) ws_arena_free(self->watches, 0);
    self->count = 0;
}

static const ws_file_type type = {.ready = ready, .deadline = deadline, .close = close_watcher};

static int model_epoll_create1(int flags) {
    watcher *self = NULL;
    return flags & ~EPOLL_CLOEXEC ? ws_os_fail(EINVAL)
                                  : ws_file_open(&type, sizeof *self, flags | O_RDWR, &self);
}

static int model_epoll_create(int size) {
    return size > 0 ? model_epoll_create1(0) : ws_os_fail(EINVAL);
}

static void remove_watch(watcher *self, watch *item) {
    watch *last = &self->watches[--self->count];
    memmove(item, item + 1, (size_t)(last - item) * sizeof *item);
    *last = (watch){0};
}

/* Also forgets the files that have been closed, as the kernel does. */
static watch *find_watch(watcher *self, const ws_file *file, int descriptor) {
    for (uint32_t i = self->count; i-- > 0;) {
        watch *item = &self->watches[i];
        if (item->file == file && item->descriptor == descriptor) return item;
        if (!item->file->descriptor_count) remove_watch(self, item);
    }
    return NULL;
}

static bool watches(const ws_file *outer, const ws_file *inner) {
    const watcher *self = (const watcher *)outer;
    for (uint32_t i = 0; outer->type == &type && i < self->count; i++)
        if (watches(self->watches[i].file, inner)) return true;
    return outer == inner;
}

static int model_epoll_ctl(int own, int operation, int descriptor,
                           const struct epoll_event *event) {
    ws_step(ws_file_of(own), (uint64_t)operation, WS_CALLER);
    watcher *self = ws_file_as(own, &type, EINVAL);
    if (!self) return -1;
    ws_file *file = ws_file_of(descriptor);
    if (!file) return ws_file_as(descriptor, NULL, EPERM) ? 0 : -1;
    if (!file->type->ready) return ws_os_fail(EPERM);
    if (file == &self->file || operation < EPOLL_CTL_ADD || operation > EPOLL_CTL_MOD)
        return ws_os_fail(EINVAL);
    watch *item = find_watch(self, file, descriptor);
    if (operation == EPOLL_CTL_ADD) {
        if (item) return ws_os_fail(EEXIST);
        if (watches(file, &self->file)) return ws_os_fail(ELOOP);
        if (self->count == self->capacity) {
            self->capacity = 2 * self->capacity + 4;
            self->watches = ws_arena_grow_root(self->watches, self->capacity * sizeof *item);
        }
        item = &self->watches[self->count++];
    }
    if (!item) return ws_os_fail(ENOENT);
    if (operation == EPOLL_CTL_DEL)
        remove_watch(self, item);
    else
        *item = (watch){file, descriptor, event->events | ALWAYS_WATCHED, event->data.u64,
                        .fresh = true};
    ws_handover_release(&self->file.written);
    ws_file_changed(&self->file, POLLIN);
    return 0;
}

static int collect(watcher *self, struct epoll_event *events, int room) {
    int count = 0;
    uint32_t first = self->next;
    self->next = 0;
    for (uint32_t i = 0; i < self->count && count < room; i++) {
        uint32_t index = (first + i) % self->count;
        watch *item = &self->watches[index];
        uint32_t found = events_of(item);
        item->read_edges = item->file->read_edges;
        item->write_edges = item->file->write_edges;
        item->fresh = false;
        if (!found) continue;
        events[count++] = (struct epoll_event){found, {.u64 = item->data}};
        ws_handover_acquire(&item->file->written);
        if (item->events & EPOLLONESHOT) item->events = 0;
        if (count == room) self->next = index + 1;
    }
    if (count) ws_handover_acquire(&self->file.written);
    return count;
}

static int wait_until(int own, struct epoll_event *events, int room, uint64_t deadline_ns,
                      uintptr_t caller) {
    ws_step(ws_file_of(own), 0, caller);
    if (room <= 0) return ws_os_fail(EINVAL);
    watcher *self = ws_file_as(own, &type, EINVAL);
    if (!self) return -1;
    for (;;) {
        int count = collect(self, events, room);
        if (count || deadline_ns <= ws_now_ns) return count;
        uint64_t wake_ns = deadline(&self->file);
        ws_files_wait(WS_MIN(wake_ns, deadline_ns), "descriptors in epoll");
    }
}

static int model_epoll_wait(int own, struct epoll_event *events, int room, int timeout_ms) {
    return wait_until(own, events, room, ws_deadline_after_ms(timeout_ms), WS_CALLER);
}

static int model_epoll_pwait2(int own, struct epoll_event *events, int room,
                              const struct timespec *timeout) {
    if (!ws_duration_valid(timeout)) return ws_os_fail(EINVAL);
    return wait_until(own, events, room, ws_deadline_after(timeout), WS_CALLER);
}

const ws_import ws_epoll_imports[] = {WS_MODEL(epoll_create),
                                      WS_MODEL(epoll_create1),
                                      WS_MODEL(epoll_ctl),
                                      WS_MODEL(epoll_wait),
                                      WS_MODEL_AS(epoll_pwait, model_epoll_wait),
                                      WS_MODEL(epoll_pwait2),
                                      {0}};
