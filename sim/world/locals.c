#include "world/locals.h"

#include "world/arena.h"
#include "world/cpu.h"
#include "world/module.h"

#include <string.h>

typedef struct {
    const void *initial; /* NULL for a module outside the image. */
    size_t offset, initial_size, size;
} part;

typedef struct {
    uintptr_t *slot;
    size_t offset;
} tracked_slot;

static WS_LIST(part) parts; /* By module id. */
static WS_LIST(tracked_slot) tracked;
static size_t block_size, block_alignment;
static char *current;

void *loader_locals_address(const ws_locals_index *index) __asm__("__tls_get_addr");

void ws_locals_lay_out(void) {
    for (size_t i = 0; i < ws_modules.count; i++) {
        const ws_module *module = &ws_modules.items[i];
        const Elf64_Phdr *header = ws_module_header(module, PT_TLS);
        if (!header || !module->locals_id) continue;
        while (parts.count <= module->locals_id) WS_PUSH(&parts, (part){0});
        size_t alignment = WS_MAX(header->p_align, 1);
        size_t offset = WS_ROUND_UP(block_size, alignment);
        parts.items[module->locals_id] = (part){(void *)ws_module_segment(module, header).start,
                                                offset, header->p_filesz, header->p_memsz};
        block_size = offset + header->p_memsz;
        block_alignment = WS_MAX(block_alignment, alignment);
    }
}

char *ws_locals_create(void) {
    if (!block_size) return NULL;
    char *block = ws_arena_alloc_root(block_size, block_alignment);
    for (size_t id = 0; id < parts.count; id++) {
        const part *own = &parts.items[id];
        if (own->initial_size) memcpy(block + own->offset, own->initial, own->initial_size);
    }
    return block;
}

void *ws_locals_address(const ws_locals_index *index) {
    if (WS_UNLIKELY(index->module_id >= parts.count || !parts.items[index->module_id].initial))
        return loader_locals_address(index);
    return current + parts.items[index->module_id].offset + index->offset;
}

void ws_locals_track_offset(uintptr_t *slot) {
    uintptr_t address = ws_cpu_thread_pointer() + *slot;
    for (size_t id = 0; id < parts.count; id++) {
        if (!parts.items[id].initial) continue;
        size_t within = address - (uintptr_t)loader_locals_address(&(ws_locals_index){id, 0});
        if (within < parts.items[id].size)
            WS_PUSH(&tracked, (tracked_slot){slot, parts.items[id].offset + within});
    }
}

void ws_locals_switch(char *locals) {
    current = locals;
    for (size_t i = 0; WS_UNLIKELY(i < tracked.count); i++)
        *tracked.items[i].slot =
            (uintptr_t)locals + tracked.items[i].offset - ws_cpu_thread_pointer();
}
