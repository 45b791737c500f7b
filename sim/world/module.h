/* The ELF objects that make up the image. */
#pragma once

#include "world/image.h"
#include "world/space.h"

#include <link.h>

typedef struct {
    const char *path, *name;
    uintptr_t base;
    ws_range extent;
    const Elf64_Phdr *headers;
    size_t header_count;
    size_t locals_id;      /* The loader's number for its thread-locals, or 0. */
    bool shared;           /* The host had loaded it already, and uses it too. */
    bool language_runtime; /* A C++ standard library. */
    bool instrumented_atomics, instrumented_accesses;
} ws_module;

typedef WS_LIST(ws_module) ws_module_list;
extern ws_module_list ws_modules; /* The file that was asked for comes first. */

/* Call one before loading, and the other after. The C library and its kin are never listed. */
void ws_modules_note_host(void);
void ws_modules_find(void);

const ws_module *ws_module_at(uintptr_t address); /* Or NULL. */
const Elf64_Phdr *ws_module_header(const ws_module *module, uint32_t type);
ws_range ws_module_segment(const ws_module *module, const Elf64_Phdr *header);
Elf64_Dyn *ws_module_tag(const ws_module *module, int64_t tag);
const void *ws_module_table(const ws_module *module, int64_t tag); /* What the tag points to. */

/* Points every module's imports at their models, and audits them. */
void ws_modules_bind(ws_import_lookup *lookup, ws_image_facts *facts);

/* What simulated code gets for a name, or NULL if the real one will do. */
void *ws_module_import(const char *name);

/* The unmodelled call that was bound to this address, or NULL. */
const char *ws_module_trap_name(uintptr_t address);

/* Shared modules see the models only while the world runs. */
void ws_modules_share(bool simulating);
