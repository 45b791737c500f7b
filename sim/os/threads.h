/* Threads as libc shows them. A pthread_t is the address of a record. */
#pragma once

#include "os/process.h"
#include "os/sync.h"

typedef struct {
    void *(*function)(void *);
    void *value; /* Its argument, and then its result. */
    uint32_t number;
    bool detached, joined;
    void **specifics; /* By key. */
    uint32_t specific_count;
    ws_destructor *destructors; /* Of thread-locals. */
    void *cleanup;              /* The innermost pthread_cleanup_push of C code. */
    char name[16];
} ws_pthread;

ws_pthread *ws_pthread_self(void);
int ws_pthread_create(ws_pthread **created, const pthread_attr_t *attributes,
                      void *(*function)(void *), void *argument);
int ws_pthread_join(ws_pthread *thread, void **result);
int ws_pthread_detach(ws_pthread *thread);
_Noreturn void ws_pthread_exit(void *result);

int ws_key_create(pthread_key_t *key, void (*destructor)(void *));
int ws_key_delete(pthread_key_t key);
void *ws_key_get(pthread_key_t key);
int ws_key_set(pthread_key_t key, const void *value);
void ws_keys_destroy(ws_pthread *thread); /* As it ends. */

int ws_once(int *state, void (*function)(void));
