/* Rewrites the image's relocations by name. The host's own calls into libc stay as they are. */
#include "world/cpu.h"
#include "world/locals.h"
#include "world/module.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

typedef struct {
    uintptr_t *slot;
    uintptr_t values[2]; /* For the host, and for the world. */
} shared_slot;

static ws_import_lookup *find_model;
static WS_LIST(shared_slot) shared_slots;
/* A call with no model is bound to an unmapped address, which tells the crash handler its name. */
static WS_LIST(const char *) traps;

static void *trap_for(const char *name) {
    size_t index = 0;
    while (index < traps.count && traps.items[index] != name) index++;
    if (index == traps.count) WS_PUSH(&traps, name);
    return (void *)(WS_SPACE_TRAPS + index);
}

const char *ws_module_trap_name(uintptr_t address) {
    return address - WS_SPACE_TRAPS < traps.count ? traps.items[address - WS_SPACE_TRAPS] : NULL;
}

void *ws_module_import(const char *name) {
    if (!strcmp(name, "__tls_get_addr")) return (void *)ws_locals_address;
    const ws_import *import = find_model(name);
    if (!import) return NULL;
    return import->model ? import->model : trap_for(import->name);
}

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

typedef void relocation_visitor(ws_module *module, const Elf64_Rela *relocation,
                                const Elf64_Sym *symbol, const char *name, ws_image_facts *facts);

/* Of libatomic, which is not reset or searched for atomics like the image's other libraries. */
static bool is_unseen_atomic(const char *name) {
    return (starts_with(name, "atomic_") || starts_with(name, "__atomic_")) && !find_model(name) &&
           !strstr(name, "is_lock_free") && !strstr(name, "feraiseexcept");
}

static void audit(ws_module *module, const Elf64_Rela *relocation, const Elf64_Sym *symbol,
                  const char *name, ws_image_facts *facts) {
    (void)relocation;
    if (symbol->st_shndx != SHN_UNDEF || module->language_runtime) return;
    if (starts_with(name, "__tsan_")) module->instrumented_atomics = true;
    if (starts_with(name, "__tsan_read") || starts_with(name, "__tsan_write"))
        module->instrumented_accesses = true;
    facts->hidden_synchronisation |= is_unseen_atomic(name);
    if (!strcmp(name, "pthread_create") || !strcmp(name, "thrd_create") ||
        starts_with(name, "_ZNSt6thread15_M_start_thread"))
        facts->uses_threads = true;
}

static void *model_for(const ws_module *module, const char *name) {
    /* Compilers leave memcpy and its kin for the sanitizer to intercept. */
    char checked[32];
    snprintf(checked, sizeof checked, "__tsan_%s", name);
    void *model = module->instrumented_accesses ? ws_module_import(checked) : NULL;
    return model ? model : ws_module_import(name);
}

static void rebind(ws_module *module, const Elf64_Rela *relocation, const Elf64_Sym *symbol,
                   const char *name, ws_image_facts *facts) {
    (void)facts;
    uintptr_t *slot = (uintptr_t *)(module->base + relocation->r_offset);
    ws_relocation_kind kind = ws_cpu_relocation_kind((uint32_t)ELF64_R_TYPE(relocation->r_info));
    if (kind == WS_RELOCATION_OTHER) return;
    if (kind != WS_RELOCATION_ADDRESS) {
        if (module->shared) return;
        if (kind == WS_RELOCATION_LOCAL_DESCRIPTOR) ws_cpu_flatten_descriptor(slot++);
        ws_locals_track_offset(slot);
        return;
    }
    void *model = name[0] ? model_for(module, name) : NULL;
    if (!model) return;
    uintptr_t value = (uintptr_t)model;
    /* Code that defines such a name means its own, as it would in a program. */
    if (symbol->st_shndx != SHN_UNDEF && !module->language_runtime)
        value = module->base + symbol->st_value;
    value += (uintptr_t)relocation->r_addend;
    if (module->shared) WS_PUSH(&shared_slots, (shared_slot){slot, {*slot, value}});
    *slot = value;
}

static void visit_relocations(ws_module *module, relocation_visitor *visit, ws_image_facts *facts) {
    static const int64_t tables[][2] = {{DT_RELA, DT_RELASZ}, {DT_JMPREL, DT_PLTRELSZ}};
    const Elf64_Sym *symbols = ws_module_table(module, DT_SYMTAB);
    const char *names = ws_module_table(module, DT_STRTAB);
    for (size_t table = 0; table < WS_COUNT(tables); table++) {
        const Elf64_Rela *entries = ws_module_table(module, tables[table][0]);
        size_t bytes = entries ? ws_module_tag(module, tables[table][1])->d_un.d_val : 0;
        for (size_t i = 0; i < bytes / sizeof *entries; i++) {
            const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(entries[i].r_info)];
            visit(module, &entries[i], symbol, names + symbol->st_name, facts);
        }
    }
}

static bool hides_synchronisation(const ws_module *module) {
    if (module->language_runtime) return false;
    if (!module->instrumented_atomics) return true;
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *header = &module->headers[i];
        if (header->p_type == PT_LOAD && (header->p_flags & PF_X) &&
            ws_cpu_has_atomics((void *)ws_module_segment(module, header).start, header->p_filesz))
            return true;
    }
    return false;
}

static void bind_module(ws_module *module, ws_image_facts *facts) {
    const Elf64_Phdr *sealed = ws_module_header(module, PT_GNU_RELRO);
    if (sealed) {
        ws_range range = ws_module_segment(module, sealed);
        range.start &= ~(WS_PAGE - 1);
        mprotect((void *)range.start, range.end - range.start, PROT_READ | PROT_WRITE);
    }
    visit_relocations(module, audit, facts);
    visit_relocations(module, rebind, facts);
    /* Its destructors would run when the host exits, with no world around them. */
    Elf64_Dyn *destructors = module->shared ? NULL : ws_module_tag(module, DT_FINI_ARRAYSZ);
    if (destructors && (ws_module_header(module, PT_DYNAMIC)->p_flags & PF_W))
        destructors->d_un.d_val = 0;
    facts->instrumented_atomics |= module->instrumented_atomics;
    facts->instrumented_accesses |= module->instrumented_accesses;
    facts->hidden_synchronisation |= hides_synchronisation(module);
}

void ws_modules_bind(ws_import_lookup *lookup, ws_image_facts *facts) {
    find_model = lookup;
    for (size_t i = 0; i < ws_modules.count; i++) bind_module(&ws_modules.items[i], facts);
    /* A copy, since dlsym may add more. */
    const char **names = ws_alloc(traps.count, sizeof *names);
    for (size_t i = 0; i < traps.count; i++) names[i] = traps.items[i];
    facts->unmodelled = names;
    facts->unmodelled_count = traps.count;
}

void ws_modules_share(bool simulating) {
    for (size_t i = 0; i < shared_slots.count; i++)
        *shared_slots.items[i].slot = shared_slots.items[i].values[simulating];
}
