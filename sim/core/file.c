#include "core/file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ws_status ws_file_read(const char *path, char **bytes, size_t *size) {
    FILE *file = fopen(path, "rbe");
    if (!file) return ws_error(WS_ERR_INPUT, "%s: %s", path, strerror(errno));
    WS_LIST(char) read = {0};
    do {
        WS_RESERVE(&read, WS_MIN(read.count + 4096, WS_FILE_BYTES_MAX + 2));
        size_t room = WS_MIN(read.capacity, WS_FILE_BYTES_MAX + 2) - read.count - 1;
        read.count += fread(read.items + read.count, 1, room, file);
    } while (!feof(file) && !ferror(file) && read.count <= WS_FILE_BYTES_MAX);

    ws_status status = WS_OK;
    if (ferror(file)) status = ws_error(WS_ERR_INPUT, "%s: %s", path, strerror(errno));
    if (read.count > WS_FILE_BYTES_MAX)
        status = ws_error(WS_ERR_INPUT, "%s: larger than the limit of %zu MB", path,
                          WS_FILE_BYTES_MAX >> 20);
    fclose(file);
    if (status != WS_OK) {
        free(read.items);
        return status;
    }
    read.items[read.count] = '\0';
    *bytes = read.items;
    *size = read.count;
    return WS_OK;
}

ws_status ws_make_folders(const char *path) {
    char *partial = ws_format("%s/", path);
    ws_status status = WS_OK;
    for (char *slash = strchr(partial + 1, '/'); slash && status == WS_OK;
         slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial, 0777) != 0 && errno != EEXIST)
            status = ws_error(WS_ERR_INPUT, "cannot create %s: %s", partial, strerror(errno));
        *slash = '/';
    }
    free(partial);
    return status;
}

static int remove_entry(const char *path, const struct stat *facts, int type, struct FTW *walk) {
    (void)facts, (void)type, (void)walk;
    remove(path);
    return 0;
}

void ws_remove_tree(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static bool write_all(int descriptor, const char *bytes, size_t size) {
    while (size) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, bytes, size));
        if (written < 0) return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static bool write_to(const char *path, int flags, const void *bytes, size_t size) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor < 0) return false;
    bool written = write_all(descriptor, bytes, size);
    return close(descriptor) == 0 && written;
}

ws_status ws_file_write(const char *path, const void *bytes, size_t size) {
    /* A link stays, and what it leads to is replaced. But /dev/stdout may lead to an open file. */
    bool is_stream = !strncmp(path, "/dev/", 5) || !strncmp(path, "/proc/", 6);
    char *real = is_stream ? NULL : realpath(path, NULL);
    if (!real) real = ws_copy_text(path);
    char *copy = ws_copy_text(real);
    const char *folder = dirname(copy);
    /* Machines that share a folder may share a process id too. */
    char *draft =
        ws_format("%s/.wakesim-draft-%d-%llx", folder, getpid(), (unsigned long long)ws_wall_ns());
    ws_status status = ws_make_folders(folder);
    if (status == WS_OK) {
        /* Renaming would replace a link, device or pipe, such as /dev/stdout. */
        struct stat existing;
        bool special = lstat(real, &existing) == 0 && !S_ISREG(existing.st_mode);
        if (special ? !write_to(real, O_TRUNC, bytes, size)
                    : !write_to(draft, O_EXCL, bytes, size) || rename(draft, real) != 0) {
            status = ws_error(WS_ERR_INPUT, "cannot write %s: %s", path, strerror(errno));
            unlink(draft);
        }
    }
    free(draft);
    free(real);
    free(copy);
    return status;
}

FILE *ws_buffer_open(ws_buffer *buffer) {
    buffer->stream = open_memstream(&buffer->bytes, &buffer->size);
    if (!buffer->stream) ws_die("out of memory");
    return buffer->stream;
}

char *ws_buffer_close(ws_buffer *buffer) {
    if (fclose(buffer->stream) != 0) ws_die("out of memory");
    return buffer->bytes;
}

ws_status ws_buffer_save(ws_buffer *buffer, const char *path) {
    char *bytes = ws_buffer_close(buffer);
    ws_status status = ws_file_write(path, bytes, buffer->size);
    free(bytes);
    return status;
}

bool ws_path_ends_in(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && !strcasecmp(dot, ending);
}

char *ws_resource_path(const char *name) {
    char *program = realpath("/proc/self/exe", NULL);
    if (!program) ws_die("cannot find the running program: %s", strerror(errno));
    /* Programs stand beside lib/ in a build folder, and one level down once installed. */
    const char *folder = dirname(program);
    char *path = ws_format("%s/lib/wakesim/%s", folder, name);
    if (access(path, F_OK) != 0) {
        free(path);
        path = ws_format("%s/../lib/wakesim/%s", folder, name);
    }
    free(program);
    return path;
}

char *ws_path_for_shell(const char *path) {
    ws_buffer buffer;
    FILE *word = ws_buffer_open(&buffer);
    if (*path == '-' || !strchr(path, '/')) fputs("./", word);
    bool plain = true;
    for (const char *at = path; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("/._+-", *at);
    if (!plain) fputc('\'', word);
    for (const char *at = path; *at; at++) {
        if (*at == '\'') fputs("'\\'", word);
        fputc(*at, word);
    }
    if (!plain) fputc('\'', word);
    return ws_buffer_close(&buffer);
}
