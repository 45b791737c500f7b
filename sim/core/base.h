/* Assertions, compiler hints and allocation, for the host's own code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WS_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define WS_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WS_MAX(a, b) ((a) > (b) ? (a) : (b))
#define WS_NONE UINT32_MAX
#define WS_NEVER UINT64_MAX

#define WS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define WS_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define WS_COLD __attribute__((cold, noinline))
#define WS_NOINLINE __attribute__((noinline))
/* For the path of a poll. Link-time optimisation carries it across files. */
#define WS_INLINE __attribute__((always_inline)) inline
#define WS_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

typedef enum {
    WS_EXIT_CLEAN,
    WS_EXIT_FINDINGS,
    WS_EXIT_USAGE,
    WS_EXIT_INCONCLUSIVE,
    WS_EXIT_INTERNAL
} ws_exit;

/* For our own mistakes only. It stays in release builds. */
#define WS_ASSERT(condition)                                                                       \
    (WS_LIKELY(condition) ? (void)0 : ws_die("%s:%d: %s", __FILE__, __LINE__, #condition))

/* Ends the process with WS_EXIT_INTERNAL. */
_Noreturn void ws_die(const char *format, ...) WS_PRINTF(1, 2);

/* These never return NULL. */
void *ws_alloc(size_t count, size_t size); /* Zeroed. */
char *ws_format(const char *format, ...) WS_PRINTF(1, 2);
char *ws_copy_text(const char *text);
void *ws_grow(void *items, size_t *capacity, size_t needed, size_t size);

/* Zeroed pages that cost nothing until touched. Shared ones stay common to forked processes. */
void *ws_map(size_t bytes, bool shared);
void ws_unmap(void *pages, size_t bytes);

/* A growable array. Zero-initialise it, and free() its items. */
#define WS_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define WS_RESERVE(list, needed)                                                                   \
    ((list)->capacity < (needed)                                                                   \
         ? (void)((list)->items = ws_grow((list)->items, &(list)->capacity, (needed),              \
                                          sizeof(__typeof__((list)->items[0]))))                   \
         : (void)0)
#define WS_PUSH(list, ...)                                                                         \
    (WS_RESERVE(list, (list)->count + 1), (list)->items[(list)->count] = (__VA_ARGS__),            \
     (void)(list)->count++)

typedef WS_LIST(const char *) ws_texts;

/* The real monotonic clock. Nothing in a run may depend on it. */
uint64_t ws_wall_ns(void);
