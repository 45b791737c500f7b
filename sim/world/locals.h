/* Thread-locals. Each simulated thread has a block in the arena for those of the whole image, and
 * each way in which compiled code finds a thread-local is made to lead there. */
#pragma once

#include "core/base.h"

typedef struct {
    size_t module_id, offset;
} ws_locals_index;

void ws_locals_lay_out(void); /* Once the modules are found. */
char *ws_locals_create(void); /* NULL if the image has none. */

/* Stands in for __tls_get_addr. */
void *ws_locals_address(const ws_locals_index *index);

/* The slot holds a distance from the thread pointer, and must follow the current thread. */
void ws_locals_track_offset(uintptr_t *slot);
void ws_locals_switch(char *locals);
