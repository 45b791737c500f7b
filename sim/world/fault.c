#include "world/fault.h"

#include "wakesim.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { SITES_MAX = WS_FAULT_LINES_MAX, CALLERS_SHOWN = 3 };

static ws_fault fault;

/* What has yet to be put into words. */
static struct {
    size_t site_count, line_count;
    bool outermost;
    ws_stack ending;
    uintptr_t global;
    ws_stack sites[SITES_MAX];
    struct {
        ws_stack stack;
        char text[128];
    } lines[WS_FAULT_LINES_MAX];
} pending;

#define APPEND(text, ...) snprintf((text) + strlen(text), sizeof(text) - strlen(text), __VA_ARGS__)

WS_PRINTF(3, 0)
static void set(ws_kind kind, const char *site, const char *format, va_list arguments) {
    pending.site_count = pending.line_count = pending.ending.count = 0;
    pending.outermost = false;
    pending.global = 0;
    fault.kind = kind;
    snprintf(fault.site, sizeof fault.site, "%s", site);
    vsnprintf(fault.message, sizeof fault.message, format, arguments);
}

void ws_fault_set(ws_kind kind, const char *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set(kind, site, format, arguments);
    va_end(arguments);
}

void ws_fault_add_site(const ws_stack *stack) {
    if (stack->count && pending.site_count < SITES_MAX)
        pending.sites[pending.site_count++] = *stack;
}

void ws_fault_add_entry_site(const ws_stack *stack) {
    pending.outermost = true;
    ws_fault_add_site(stack);
}

void ws_fault_add_line(const ws_stack *stack, const char *format, ...) {
    if (pending.line_count == WS_FAULT_LINES_MAX) return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(pending.lines[pending.line_count].text, sizeof pending.lines[0].text, format,
              arguments);
    va_end(arguments);
    pending.lines[pending.line_count++].stack = *stack;
}

void ws_fault_add_global(uintptr_t address) {
    pending.global = address;
}

void ws_fault_end_with_place(const ws_stack *stack) {
    pending.ending = *stack;
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void word_site(void) {
    const char *names[SITES_MAX];
    size_t count = 0;
    for (size_t i = 0; i < pending.site_count; i++) {
        const ws_place *place = NULL;
        if (!ws_stack_places(&pending.sites[i], &place, 1)) continue;
        while (pending.outermost && place->caller) place = place->caller;
        names[count++] = place->function;
    }
    qsort(names, count, sizeof names[0], compare_names);
    for (size_t i = 0; i < count; i++) {
        if (i && !strcmp(names[i], names[i - 1])) continue;
        APPEND(fault.site, "%s%s", i ? ", " : fault.site[0] ? " in " : "", names[i]);
    }
}

static void word_lines(void) {
    char *global = pending.line_count ? ws_global_at(pending.global) : NULL;
    if (global) APPEND(fault.message, " It is in the variable %s.", global);
    free(global);
    size_t wanted = pending.line_count > CALLERS_SHOWN + 1 ? 1 : 1 + CALLERS_SHOWN;
    for (size_t i = 0; i < pending.line_count; i++) {
        const ws_place *places[1 + CALLERS_SHOWN];
        size_t count = ws_stack_places(&pending.lines[i].stack, places, wanted);
        if (!count && !strchr(pending.lines[i].text, ' ')) continue; /* It would say nothing. */
        APPEND(fault.message, "\n%s", pending.lines[i].text);
        for (size_t depth = 0; depth < count; depth++)
            APPEND(fault.message, "%s %s (%s)", depth ? "\n  called from" : " in",
                   places[depth]->function, places[depth]->source);
    }
}

const ws_fault *ws_world_fault(void) {
    if (pending.site_count) word_site();
    const ws_place *place = NULL;
    if (pending.ending.count && ws_stack_places(&pending.ending, &place, 1))
        APPEND(fault.message, ", in %s (%s)", place->function, place->source);
    if (ws_world.explain) word_lines();
    pending.site_count = pending.line_count = pending.ending.count = 0;
    return &fault;
}

_Noreturn static void stop_here(bool in_site) {
    ws_stack stack = ws_stack_here();
    if (in_site) ws_fault_add_site(&stack);
    ws_fault_add_line(&stack, "stopped");
    ws_world_stop(WS_STOP_FAULT);
}

void ws_crash(const char *site, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set(WS_CRASH, site, format, arguments);
    va_end(arguments);
    stop_here(true);
}

/* A format with words of its own names the assertion. One like "%s:%d: %s" is shared by many, so
 * there the message does, without the numbers that vary from run to run and build to build. */
static void name_assertion(const char *format) {
    for (const char *at = format; *at; at++) {
        if (*at == '%')
            at += strcspn(at, "sdiuxXpcfg");
        else if (isalpha((unsigned char)*at))
            return;
        if (!*at) break;
    }
    size_t length = 0;
    for (const char *at = fault.message; *at && length + 1 < sizeof fault.site; at++) {
        if (at[0] == '0' && at[1] == 'x')
            at += 1 + strspn(at + 2, "0123456789abcdef");
        else if (!isdigit((unsigned char)*at))
            fault.site[length++] = *at;
    }
    fault.site[length] = '\0';
}

void ws_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    set(WS_CRASH, format, format, arguments);
    va_end(arguments);
    name_assertion(format);
    if (!ws_world.explain) ws_world_stop(WS_STOP_FAULT);
    stop_here(false);
}

void ws_unmodelled(const char *call, const ws_stack *stack) {
    ws_stack here = stack ? *stack : ws_stack_here();
    ws_fault_set(WS_CRASH, call, "the code called %s, which the simulator does not model", call);
    ws_fault_end_with_place(&here);
    ws_world_stop(WS_STOP_UNMODELLED);
}
