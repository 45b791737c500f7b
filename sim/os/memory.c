/* Allocation, in C and C++. */
#include "os/model.h"
#include "world/fault.h"
#include "world/heap_fault.h"
#include "world/module.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static WS_INLINE void *allocate(size_t size, size_t alignment, bool zeroed, uintptr_t caller) {
    if (WS_LIKELY(size <= PTRDIFF_MAX)) return ws_arena_alloc(size, alignment, zeroed, caller);
    errno = ENOMEM;
    return NULL;
}

static size_t product(size_t count, size_t size) {
    size_t total = 0;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

/* Some of libc's functions return memory from its own heap. */
WS_COLD static void *check_foreign(void *pointer) {
    uintptr_t address = (uintptr_t)pointer;
    bool ours = address >> 40 == WS_SPACE_ARENA >> 40 || ws_space_is_stack(address);
    if (ours || address % 16 || address >> 47 || address < WS_MIB || ws_module_at(address))
        ws_heap_bad_free(pointer);
    return pointer;
}

static void *model_malloc(size_t size) {
    return allocate(size, 1, false, WS_CALLER);
}

static void *model_calloc(size_t count, size_t size) {
    return allocate(product(count, size), 1, true, WS_CALLER);
}

static WS_INLINE void release(void *pointer, uintptr_t caller) {
    if (WS_LIKELY(ws_arena_has(pointer)))
        ws_arena_free(pointer, caller);
    else if (pointer)
        free(check_foreign(pointer));
}

static void model_free(void *pointer) {
    release(pointer, WS_CALLER);
}

static void *resize(void *pointer, size_t size, uintptr_t caller) {
    if (!pointer || size > PTRDIFF_MAX) return allocate(size, 1, false, caller);
    if (!size) {
        release(pointer, caller);
        return NULL;
    }
    if (!ws_arena_has(pointer)) return realloc(check_foreign(pointer), size);
    return ws_arena_resize(pointer, size, caller);
}

static void *model_realloc(void *pointer, size_t size) {
    return resize(pointer, size, WS_CALLER);
}

static void *model_reallocarray(void *pointer, size_t count, size_t size) {
    return resize(pointer, product(count, size), WS_CALLER);
}

static void *model_memalign(size_t alignment, size_t size) {
    size_t power = 1;
    while (power < alignment && power <= PTRDIFF_MAX) power *= 2;
    return allocate(size, power, false, WS_CALLER);
}

static int model_posix_memalign(void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
    if (size > PTRDIFF_MAX) return ENOMEM;
    *result = ws_arena_alloc(size, alignment, false, WS_CALLER);
    return 0;
}

static void *model_valloc(size_t size) {
    return allocate(size, WS_PAGE, false, WS_CALLER);
}

static size_t model_malloc_usable_size(void *pointer) {
    return ws_arena_has(pointer) ? ws_arena_block(pointer)->size : malloc_usable_size(pointer);
}

static void *new_object(size_t size) {
    return ws_arena_alloc(size, 1, false, WS_CALLER);
}

static void *new_aligned_object(size_t size, size_t alignment) {
    return ws_arena_alloc(size, alignment, false, WS_CALLER);
}

static char *copy_text(const char *text, size_t length, uintptr_t caller) {
    return memcpy(ws_arena_alloc(length + 1, 1, true, caller), text, length);
}

static char *model_strdup(const char *text) {
    return copy_text(text, strlen(text), WS_CALLER);
}

static char *model_strndup(const char *text, size_t most) {
    return copy_text(text, strnlen(text, most), WS_CALLER);
}

WS_PRINTF(2, 0)
static int print_new(char **result, const char *format, va_list arguments, uintptr_t caller) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0) return length;
    *result = ws_arena_alloc((size_t)length + 1, 1, false, caller);
    return vsnprintf(*result, (size_t)length + 1, format, arguments);
}

WS_PRINTF(2, 0) static int model_vasprintf(char **result, const char *format, va_list arguments) {
    return print_new(result, format, arguments, WS_CALLER);
}

WS_PRINTF(3, 0)
static int checked_vasprintf(char **result, int level, const char *format, va_list arguments) {
    (void)level;
    return print_new(result, format, arguments, WS_CALLER);
}

WS_PRINTF(2, 3) static int model_asprintf(char **result, const char *format, ...) {
    WS_RETURN_WITH_ARGUMENTS(format, print_new(result, format, arguments, WS_CALLER));
}

WS_PRINTF(3, 4) static int checked_asprintf(char **result, int level, const char *format, ...) {
    (void)level;
    WS_RETURN_WITH_ARGUMENTS(format, print_new(result, format, arguments, WS_CALLER));
}

/* libc would hand the caller's buffer to its own realloc. */
static ssize_t model_getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    static char *text;
    static size_t text_capacity;
    ssize_t length = getdelim(&text, &text_capacity, delimiter, stream);
    if (length < 0) return length;
    if (!*line || *capacity <= (size_t)length) {
        *capacity = (size_t)length + 1;
        *line = resize(*line, *capacity, WS_CALLER);
    }
    memcpy(*line, text, (size_t)length + 1);
    return length;
}

static ssize_t model_getline(char **line, size_t *capacity, FILE *stream) {
    return model_getdelim(line, capacity, '\n', stream);
}

static void *model_mmap(void *address, size_t size, int protection, int flags, int file,
                        off_t offset) {
    if (!size || size > PTRDIFF_MAX) {
        errno = size ? ENOMEM : EINVAL;
        return MAP_FAILED;
    }
    if (protection & PROT_EXEC) ws_unmodelled("mmap with PROT_EXEC", NULL);
    bool anonymous = flags & MAP_ANONYMOUS;
    if (!anonymous && (flags & MAP_SHARED) && (protection & PROT_WRITE))
        ws_unmodelled("mmap to write to a file", NULL);
    if ((flags & MAP_FIXED) && !ws_arena_has(address)) ws_unmodelled("mmap with MAP_FIXED", NULL);
    void *pages = flags & MAP_FIXED ? memset(address, 0, size)
                                    : ws_arena_alloc_root(WS_ROUND_UP(size, WS_PAGE), WS_PAGE);
    return anonymous || pread(file, pages, size, offset) >= 0 ? pages : MAP_FAILED;
}

static int model_munmap(void *address, size_t size) {
    /* A mapping that is given back in parts stays until the run ends. */
    const ws_block *block = ws_arena_find((uintptr_t)address);
    if (block && block->state == WS_BLOCK_ROOT && ws_block_bytes(block) == address &&
        WS_ROUND_UP(size, WS_PAGE) >= block->size)
        ws_arena_free(address, WS_CALLER);
    return 0;
}

/* Protection would outlast the run, so guard pages guard nothing. */
static int model_mprotect(void *address, size_t size, int protection) {
    if (protection & PROT_EXEC) ws_unmodelled("mprotect with PROT_EXEC", NULL);
    (void)size;
    return (uintptr_t)address % WS_PAGE ? ws_os_fail(EINVAL) : 0;
}

static int model_madvise(void *address, size_t size, int advice) {
    if (advice == MADV_DONTNEED && ws_arena_has(address)) memset(address, 0, size);
    return 0;
}

#define NEW_AND_DELETE(new, delete)                                                                \
    {new "m", (void *)new_object}, {new "mRKSt9nothrow_t", (void *)model_malloc},                  \
        {new "mSt11align_val_t", (void *)new_aligned_object},                                      \
        {new "mSt11align_val_tRKSt9nothrow_t", (void *)new_aligned_object},                        \
        {delete "Pv", (void *)model_free}, {delete "Pvm", (void *)model_free},                     \
        {delete "PvRKSt9nothrow_t", (void *)model_free},                                           \
        {delete "PvSt11align_val_t", (void *)model_free},                                          \
        {delete "PvmSt11align_val_t", (void *)model_free}, {                                       \
        delete "PvSt11align_val_tRKSt9nothrow_t", (void *)model_free                               \
    }

const ws_import ws_memory_imports[] = {WS_MODEL(malloc),
                                       WS_MODEL(calloc),
                                       WS_MODEL(free),
                                       WS_MODEL(realloc),
                                       WS_MODEL(reallocarray),
                                       WS_MODEL(memalign),
                                       WS_MODEL_AS(aligned_alloc, model_memalign),
                                       WS_MODEL(posix_memalign),
                                       WS_MODEL(valloc),
                                       WS_MODEL(malloc_usable_size),
                                       NEW_AND_DELETE("_Znw", "_Zdl"),
                                       NEW_AND_DELETE("_Zna", "_Zda"),
                                       WS_MODEL(strdup),
                                       WS_MODEL(strndup),
                                       WS_MODEL(asprintf),
                                       WS_MODEL(vasprintf),
                                       WS_MODEL_AS(__asprintf_chk, checked_asprintf),
                                       WS_MODEL_AS(__vasprintf_chk, checked_vasprintf),
                                       WS_MODEL(getline),
                                       WS_MODEL(getdelim),
                                       WS_MODEL_AS(__getdelim, model_getdelim),
                                       WS_MODEL(mmap),
                                       WS_MODEL_AS(mmap64, model_mmap),
                                       WS_MODEL(munmap),
                                       WS_MODEL(mprotect),
                                       WS_MODEL(madvise),
                                       {0}};
