/* Thread-specific data. */
#include "os/threads.h"
#include "world/snapshot.h"

#include <limits.h>
#include <string.h>

typedef struct {
    uint32_t count;
    struct {
        void (*destructor)(void *);
        bool exists;
    } keys[];
} key_table;

static WS_RUN_STATE key_table *table;

static bool exists(pthread_key_t key) {
    return table && key < table->count && table->keys[key].exists;
}

int ws_key_create(pthread_key_t *created, void (*destructor)(void *)) {
    pthread_key_t key = 0;
    while (exists(key)) key++;
    if (key == PTHREAD_KEYS_MAX) return EAGAIN;
    if (!table || key == table->count) {
        uint32_t count = 2 * key + 4;
        table = ws_arena_grow_root(table, sizeof *table + count * sizeof table->keys[0]);
        table->count = count;
    }
    table->keys[key].destructor = destructor;
    table->keys[key].exists = true;
    *created = key;
    return 0;
}

int ws_key_delete(pthread_key_t key) {
    if (!exists(key)) return EINVAL;
    table->keys[key].exists = false;
    ws_pthread_self(); /* The first thread may have values from before the snapshot. */
    for (uint32_t i = 0; i < ws_threads.started; i++) {
        ws_pthread *thread = ws_thread_table[i].model;
        if (thread && key < thread->specific_count) thread->specifics[key] = NULL;
    }
    return 0;
}

void *ws_key_get(pthread_key_t key) {
    const ws_pthread *self = ws_pthread_self();
    return key < self->specific_count ? self->specifics[key] : NULL;
}

int ws_key_set(pthread_key_t key, const void *value) {
    if (!exists(key)) return EINVAL;
    ws_pthread *self = ws_pthread_self();
    if (key >= self->specific_count) {
        self->specifics = ws_arena_grow_root(self->specifics, table->count * sizeof(void *));
        self->specific_count = table->count;
    }
    self->specifics[key] = (void *)value;
    return 0;
}

void ws_keys_destroy(ws_pthread *thread) {
    if (!thread->specifics) return;
    for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
        for (pthread_key_t key = 0; key < thread->specific_count; key++) {
            void *value = thread->specifics[key];
            thread->specifics[key] = NULL;
            if (value && table->keys[key].destructor) table->keys[key].destructor(value);
        }
    }
    memset(thread->specifics, 0, thread->specific_count * sizeof(void *));
}

const ws_import ws_keys_imports[] = {WS_MODEL_AS(pthread_key_create, ws_key_create),
                                     WS_MODEL_AS(__pthread_key_create, ws_key_create),
                                     WS_MODEL_AS(pthread_key_delete, ws_key_delete),
                                     WS_MODEL_AS(pthread_getspecific, ws_key_get),
                                     WS_MODEL_AS(pthread_setspecific, ws_key_set),
                                     {0}};
