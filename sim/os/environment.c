/* Environment variables. A run's changes lie over the real ones, and end with it. */
#include "os/model.h"
#include "world/snapshot.h"

#include <stdlib.h>
#include <string.h>

typedef struct change {
    const struct change *older;
    char *value; /* NULL if it has been unset. */
    char name[];
} change;

static WS_RUN_STATE const change *newest;

static char *model_getenv(const char *name) {
    for (const change *at = newest; at; at = at->older)
        if (!strcmp(at->name, name)) return at->value;
    /* Rust would read its debug information anew for each panic, and a seed would mean something
     * else in another shell. Reports have the place anyway. */
    bool hidden = !strcmp(name, "RUST_BACKTRACE") || !strcmp(name, "RUST_LIB_BACKTRACE");
    return hidden ? NULL : getenv(name);
}

static int record(const char *name, size_t length, const char *value) {
    if (!length || memchr(name, '=', length)) return ws_os_fail(EINVAL);
    size_t value_size = value ? strlen(value) + 1 : 0;
    change *entry = ws_arena_alloc_root(sizeof *entry + length + 1 + value_size, 1);
    memcpy(entry->name, name, length);
    if (value) entry->value = memcpy(entry->name + length + 1, value, value_size);
    entry->older = newest;
    newest = entry;
    return 0;
}

static int model_setenv(const char *name, const char *value, int overwrites) {
    return !overwrites && model_getenv(name) ? 0 : record(name, strlen(name), value);
}

static int model_unsetenv(const char *name) {
    return record(name, strlen(name), NULL);
}

static int model_putenv(const char *setting) {
    size_t length = strcspn(setting, "=");
    return record(setting, length, setting[length] ? setting + length + 1 : NULL);
}

const ws_import ws_environment_imports[] = {
    WS_MODEL(getenv), WS_MODEL_AS(secure_getenv, model_getenv),
    WS_MODEL(setenv), WS_MODEL(unsetenv),
    WS_MODEL(putenv), {0}};
