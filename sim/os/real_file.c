/* Real files. Those that a run leaves open are closed before the next. */
#include "core/words.h"
#include "os/descriptor.h"
#include "os/random.h"
#include "os/streams.h"
#include "world/fault.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    int descriptor;
    FILE *stream; /* Or NULL. */
    bool lasting; /* A constructor opened it. */
} real_file;

static WS_LIST(real_file) files;

static real_file *find(int descriptor) {
    for (size_t i = 0; i < files.count; i++)
        if (files.items[i].descriptor == descriptor) return &files.items[i];
    return NULL;
}

bool ws_descriptor_is_real(int descriptor) {
    return find(descriptor) != NULL;
}

static int release(real_file *file) {
    if (file->lasting && !ws_scheduler.loading) return 0;
    real_file gone = *file;
    *file = files.items[--files.count];
    return gone.stream ? fclose(gone.stream) : close(gone.descriptor);
}

static void release_all(void) {
    for (size_t i = files.count; i-- > 0;) release(&files.items[i]);
}

int ws_real_descriptor_close(int descriptor) {
    real_file *file = find(descriptor);
    return file ? release(file) : ws_os_fail(EBADF);
}

static int track(int descriptor, FILE *stream) {
    if (descriptor < 0) return descriptor;
    WS_PUSH(&files, (real_file){descriptor, stream, ws_scheduler.loading});
    ws_world_on_reset(release_all);
    if (ws_file_of(descriptor)) ws_world_limit("the run has too many real files open");
    return descriptor;
}

/* These would tell of this machine's processors, where every run should see the same. */
static bool is_hidden(const char *path) {
    static const char *const prefixes[] = {
        "/sys/", "/proc/self/cgroup", "/proc/self/mountinfo", "/proc/cpuinfo", "/proc/stat", NULL};
    if (!ws_starts_with_any(path, prefixes)) return false;
    errno = ENOENT;
    return true;
}

static bool is_random(const char *path) {
    return !strcmp(path, "/dev/urandom") || !strcmp(path, "/dev/random");
}

static ssize_t read_random(ws_file *file, void *bytes, size_t size) {
    (void)file;
    return ws_getrandom(bytes, size);
}

static int model_openat(int folder, const char *path, int flags, mode_t mode) {
    static const ws_file_type random_device = {.read = read_random, .mode = S_IFCHR};
    ws_file *file = NULL;
    if (is_random(path)) return ws_file_open(&random_device, sizeof *file, flags, &file);
    return is_hidden(path) ? -1 : track(openat(folder, path, flags, mode), NULL);
}

static int model_open(const char *path, int flags, mode_t mode) {
    return model_openat(AT_FDCWD, path, flags, mode);
}

static int model_creat(const char *path, mode_t mode) {
    return model_open(path, O_CREAT | O_WRONLY | O_TRUNC, mode);
}

static int model_mkstemp(char *pattern) {
    return track(mkstemp(pattern), NULL);
}

static FILE *model_fopen(const char *path, const char *mode) {
    if (is_random(path)) return ws_stream_of_entropy();
    FILE *stream = is_hidden(path) ? NULL : fopen(path, mode);
    if (stream) track(fileno(stream), stream);
    return stream;
}

static FILE *model_fdopen(int descriptor, const char *mode) {
    real_file *file = find(descriptor);
    if (!file) ws_unmodelled("fdopen on a simulated descriptor", NULL);
    return file->stream = fdopen(descriptor, mode);
}

static int model_fclose(FILE *stream) {
    if (ws_stream_is_ours(stream)) return 0;
    real_file *file = find(fileno(stream));
    return file ? release(file) : fclose(stream);
}

const ws_import ws_real_file_imports[] = {WS_MODEL(open),
                                          WS_MODEL_AS(open64, model_open),
                                          WS_MODEL_AS(__open_2, model_open),
                                          WS_MODEL_AS(__open64_2, model_open),
                                          WS_MODEL(openat),
                                          WS_MODEL_AS(openat64, model_openat),
                                          WS_MODEL_AS(__openat_2, model_openat),
                                          WS_MODEL_AS(__openat64_2, model_openat),
                                          WS_MODEL(creat),
                                          WS_MODEL(mkstemp),
                                          WS_MODEL_AS(mkstemp64, model_mkstemp),
                                          WS_MODEL(fopen),
                                          WS_MODEL_AS(fopen64, model_fopen),
                                          WS_MODEL(fdopen),
                                          WS_MODEL(fclose),
                                          {0}};
