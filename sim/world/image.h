/* The code under test: a shared object and the libraries that it brings. One for each process. */
#pragma once

#include "core/status.h"

/* A libc function or variable, and what simulated code gets in its place. */
typedef struct {
    const char *name;
    void *model; /* NULL for a call that may block or escape, and that we do not model. */
} ws_import;

/* Looks a symbol up in the libc model. Returns NULL if the real one will do. */
typedef const ws_import *ws_import_lookup(const char *name);

typedef struct {
    char build_id[41];          /* Hex: the ELF build id, or a hash of the file. */
    bool uses_threads;          /* It, or a library of its own, can start threads. */
    bool instrumented_atomics;  /* They are scheduling steps. */
    bool instrumented_accesses; /* Plain accesses are checked for races and use after free. */
    /* Some code may synchronise unseen, so a race is reported only when both sides are caught at
     * it in the same moment. */
    bool hidden_synchronisation;
    const char *const *unmodelled; /* Imports that would make a run inconclusive if reached. */
    size_t unmodelled_count;
} ws_image_facts;

/* Loads the file and runs its constructors on a simulated thread, then calls `prepare` there too,
 * and takes the snapshot from which every run starts. A crash in any of that is an error. Forked
 * processes can go on using the image. */
ws_status ws_image_load(const char *path, ws_import_lookup *lookup, void (*prepare)(void *),
                        void *argument);

void *ws_image_symbol(const char *name); /* NULL if it has none. Also from `prepare`. */
const ws_image_facts *ws_image(void);
