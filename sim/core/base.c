#include "core/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

void ws_die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("wakesim: internal failure: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    /* Not abort(): in a run, that would be taken for the executor's crash. */
    _exit(WS_EXIT_INTERNAL);
}

static void *or_die(void *memory) {
    if (!memory) ws_die("out of memory");
    return memory;
}

void *ws_alloc(size_t count, size_t size) {
    return or_die(calloc(WS_MAX(count, 1), size));
}

char *ws_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return or_die(length < 0 ? NULL : text);
}

char *ws_copy_text(const char *text) {
    return or_die(strdup(text));
}

void *ws_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    *capacity = WS_MAX(WS_MAX(needed, 8), *capacity * 2);
    return or_die(reallocarray(items, *capacity, size));
}

void *ws_map(size_t bytes, bool shared) {
    int flags = MAP_ANONYMOUS | MAP_NORESERVE | (shared ? MAP_SHARED : MAP_PRIVATE);
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
    return or_die(pages == MAP_FAILED ? NULL : pages);
}

void ws_unmap(void *pages, size_t bytes) {
    if (pages) munmap(pages, bytes);
}

uint64_t ws_wall_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
