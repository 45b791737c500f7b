/* The bytes that libc's string functions touch for instrumented code, which gets these in their
 * place. Compilers leave such calls for the sanitizer to intercept. */
#include "os/hooks.h"
#include "os/model.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

WS_TSAN_HOOK(void *, memmove, void *to, const void *from, size_t size) {
    ws_on_range(from, size, false, WS_CALLER);
    ws_on_range(to, size, true, WS_CALLER);
    return memmove(to, from, size);
}

__attribute__((visibility("default"), used, alias("__tsan_memmove"))) void *
hook_memcpy(void *to, const void *from, size_t size) __asm__("__tsan_memcpy");

WS_TSAN_HOOK(void *, memset, void *to, int byte, size_t size) {
    ws_on_range(to, size, true, WS_CALLER);
    return memset(to, byte, size);
}

static size_t read_text(const char *text, size_t most, uintptr_t caller) {
    ws_on_range(text, WS_MIN(strnlen(text, most) + 1, most), false, caller);
    return strnlen(text, most); /* Afresh, since another thread may have had a turn. */
}

static size_t checked_strlen(const char *text) {
    return read_text(text, PTRDIFF_MAX, WS_CALLER);
}

static size_t checked_strnlen(const char *text, size_t most) {
    return read_text(text, most, WS_CALLER);
}

/* What follows the first difference does not count as read. */
static void read_alike(const char *a, const char *b, size_t most, bool text, uintptr_t caller) {
    size_t alike = 0;
    while (alike < most && a[alike] == b[alike] && (a[alike] || !text)) alike++;
    ws_on_range(a, WS_MIN(alike + 1, most), false, caller);
    ws_on_range(b, WS_MIN(alike + 1, most), false, caller);
}

static int checked_memcmp(const void *a, const void *b, size_t size) {
    read_alike(a, b, size, false, WS_CALLER);
    return memcmp(a, b, size);
}

static int checked_strcmp(const char *a, const char *b) {
    read_alike(a, b, SIZE_MAX, true, WS_CALLER);
    return strcmp(a, b);
}

static int checked_strncmp(const char *a, const char *b, size_t most) {
    read_alike(a, b, most, true, WS_CALLER);
    return strncmp(a, b, most);
}

/* Returns the end of the copy. */
static char *copy_text(char *to, const char *from, uintptr_t caller) {
    size_t length = read_text(from, PTRDIFF_MAX, caller);
    ws_on_range(to, length + 1, true, caller);
    return (char *)memmove(to, from, length + 1) + length;
}

static char *checked_stpcpy(char *to, const char *from) {
    return copy_text(to, from, WS_CALLER);
}

static char *checked_strcpy(char *to, const char *from) {
    copy_text(to, from, WS_CALLER);
    return to;
}

static char *checked_strcat(char *to, const char *from) {
    copy_text(to + read_text(to, PTRDIFF_MAX, WS_CALLER), from, WS_CALLER);
    return to;
}

static char *checked_strncpy(char *to, const char *from, size_t size) {
    read_text(from, size, WS_CALLER);
    ws_on_range(to, size, true, WS_CALLER);
    return strncpy(to, from, size);
}

WS_PRINTF(3, 0)
static int print_into(char *to, size_t size, const char *format, va_list arguments,
                      uintptr_t caller) {
    ws_on_range(to, size > 0, true, caller); /* Before the text covers the signs of a free. */
    int length =
        size == SIZE_MAX ? vsprintf(to, format, arguments) : vsnprintf(to, size, format, arguments);
    if (length > 0 && size > 1) ws_on_range(to + 1, WS_MIN((size_t)length, size - 1), true, caller);
    return length;
}

WS_PRINTF(3, 0)
static int checked_vsnprintf(char *to, size_t size, const char *format, va_list arguments) {
    return print_into(to, size, format, arguments, WS_CALLER);
}

WS_PRINTF(3, 4) static int checked_snprintf(char *to, size_t size, const char *format, ...) {
    WS_RETURN_WITH_ARGUMENTS(format, print_into(to, size, format, arguments, WS_CALLER));
}

WS_PRINTF(2, 3) static int checked_sprintf(char *to, const char *format, ...) {
    WS_RETURN_WITH_ARGUMENTS(format, print_into(to, SIZE_MAX, format, arguments, WS_CALLER));
}

#define CHECKED(name) WS_MODEL_AS(__tsan_##name, checked_##name)

const ws_import ws_strings_imports[] = {WS_MODEL_AS(__tsan_memcpy, hook_memmove),
                                        WS_MODEL_AS(__tsan_memmove, hook_memmove),
                                        WS_MODEL_AS(__tsan_memset, hook_memset),
                                        WS_MODEL_AS(__tsan_bcmp, checked_memcmp),
                                        CHECKED(memcmp),
                                        CHECKED(strlen),
                                        CHECKED(strnlen),
                                        CHECKED(strcmp),
                                        CHECKED(strncmp),
                                        CHECKED(stpcpy),
                                        CHECKED(strcpy),
                                        CHECKED(strcat),
                                        CHECKED(strncpy),
                                        CHECKED(vsnprintf),
                                        CHECKED(snprintf),
                                        CHECKED(sprintf),
                                        {0}};
