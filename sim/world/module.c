#include "world/module.h"

#include "core/words.h"

#include <string.h>

ws_module_list ws_modules;
static ws_module_list loaded;
static size_t host_count;

static bool belongs_to_system(const char *name) {
    static const char *const names[] = {
        "libc.so",  "libm.so",      "libpthread.so", "libdl.so",    "librt.so",     "libgcc_s.so",
        "ld-linux", "libatomic.so", "libasan.so",    "libubsan.so", "libclang_rt.", NULL};
    return ws_starts_with_any(name, names);
}

ws_range ws_module_segment(const ws_module *module, const Elf64_Phdr *header) {
    uintptr_t start = module->base + header->p_vaddr;
    return (ws_range){start, start + header->p_memsz};
}

static int note_module(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)size, (void)unused;
    static const char *const runtimes[] = {"libstdc++.so", "libc++.so", "libc++abi.so", NULL};
    ws_module module = {.path = info->dlpi_name,
                        .name = basename(info->dlpi_name),
                        .base = info->dlpi_addr,
                        .extent = {UINTPTR_MAX, 0},
                        .headers = info->dlpi_phdr,
                        .header_count = info->dlpi_phnum,
                        .locals_id = info->dlpi_tls_modid};
    module.language_runtime = ws_starts_with_any(module.name, runtimes);
    for (size_t i = 0; i < module.header_count; i++) {
        if (module.headers[i].p_type != PT_LOAD) continue;
        ws_range segment = ws_module_segment(&module, &module.headers[i]);
        module.extent.start = WS_MIN(module.extent.start, segment.start);
        module.extent.end = WS_MAX(module.extent.end, segment.end);
    }
    WS_PUSH(&loaded, module);
    return 0;
}

void ws_modules_note_host(void) {
    loaded.count = 0;
    dl_iterate_phdr(note_module, NULL);
    host_count = loaded.count;
}

static void add_shared(const char *name) {
    for (size_t i = 0; i < host_count; i++) {
        ws_module *module = &loaded.items[i];
        if (module->shared || strcmp(module->name, name) != 0 || belongs_to_system(name)) continue;
        module->shared = true;
        WS_PUSH(&ws_modules, *module);
    }
}

void ws_modules_find(void) {
    loaded.count = 0;
    dl_iterate_phdr(note_module, NULL);
    for (size_t i = host_count; i < loaded.count; i++)
        if (!belongs_to_system(loaded.items[i].name)) WS_PUSH(&ws_modules, loaded.items[i]);
    for (size_t i = 0; i < ws_modules.count; i++) {
        const char *names = ws_module_table(&ws_modules.items[i], DT_STRTAB);
        const Elf64_Dyn *entry = ws_module_tag(&ws_modules.items[i], DT_NEEDED);
        for (; entry && entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == DT_NEEDED) add_shared(names + entry->d_un.d_val);
    }
}

const ws_module *ws_module_at(uintptr_t address) {
    for (size_t i = 0; i < ws_modules.count; i++)
        if (ws_range_has(ws_modules.items[i].extent, address)) return &ws_modules.items[i];
    return NULL;
}

const Elf64_Phdr *ws_module_header(const ws_module *module, uint32_t type) {
    for (size_t i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == type) return &module->headers[i];
    return NULL;
}

Elf64_Dyn *ws_module_tag(const ws_module *module, int64_t tag) {
    const Elf64_Phdr *header = ws_module_header(module, PT_DYNAMIC);
    Elf64_Dyn *entry = (Elf64_Dyn *)ws_module_segment(module, header).start;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL) entry++;
    return entry->d_tag == tag ? entry : NULL;
}

const void *ws_module_table(const ws_module *module, int64_t tag) {
    const Elf64_Dyn *entry = ws_module_tag(module, tag);
    if (!entry) return NULL;
    /* The loader has added the base, unless the section is read-only. */
    uintptr_t address = entry->d_un.d_ptr;
    return (const void *)(ws_range_has(module->extent, address) ? address : module->base + address);
}
