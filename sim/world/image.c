#include "world/image.h"

#include "core/hash.h"
#include "core/words.h"
#include "world/arena.h"
#include "world/clock.h"
#include "world/locals.h"
#include "world/module.h"
#include "world/rust_std.h"
#include "world/scheduler.h"
#include "world/snapshot.h"
#include "world/world.h"

#include <dlfcn.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LOADING_SLEEPS_MAX = 1000 };

static ws_image_facts facts;
static void *handle;

static struct {
    char *path;
    ws_import_lookup *lookup; /* NULL once the modules are bound. */
    void (*prepare)(void *);
    void *argument;
} request;

static void adopt_modules(void) {
    ws_import_lookup *lookup = request.lookup;
    if (!lookup) return;
    request.lookup = NULL;
    ws_space_release();
    ws_modules_find();
    ws_locals_lay_out();
    ws_modules_bind(lookup, &facts);
    ws_scheduler_adopt_locals();
}

/* Every library's _init calls this profiling hook, after relocation and before constructors. */
__attribute__((visibility("default"), used)) void on_library_init(void) __asm__("__gmon_start__");
void on_library_init(void) {
    if (ws_simulating()) adopt_modules();
}

static void load(void *unused) {
    (void)unused;
    ws_modules_note_host();
    ws_space_steer();
    handle = dlopen(request.path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) return;
    adopt_modules();
    if (request.prepare) request.prepare(request.argument);
}

static ws_status load_in_world(const char *path) {
    bool explain = ws_world.explain;
    ws_scheduler.loading = true;
    ws_world_begin(load, NULL);
    ws_stop stop = ws_world_run();
    for (int i = 0; stop == WS_STOP_IDLE && i < LOADING_SLEEPS_MAX; i++) {
        if (ws_clock_next_deadline() == WS_NEVER) break;
        ws_now_ns = ws_clock_next_deadline();
        stop = ws_world_run();
    }
    ws_scheduler.loading = false;
    ws_space_release();
    if (stop == WS_STOP_DONE) {
        if (handle) return WS_OK;
        const char *reason = dlerror();
        size_t length = strlen(request.path);
        if (!strncmp(reason, request.path, length) && reason[length] == ':') reason += length + 2;
        return ws_error(WS_ERR_INPUT, "%s: cannot be loaded: %s", path, reason);
    }
    if (stop == WS_STOP_IDLE)
        return ws_error(WS_ERR_INPUT, "%s: waits for another thread while it loads", path);
    if (stop == WS_STOP_ABANDONED) return ws_error(WS_ERR_INPUT, "%s: gave up while loading", path);
    if (!ws_modules.count && stop == WS_STOP_FAULT)
        return ws_error(WS_ERR_INPUT, "%s: cannot be loaded: the file is cut short or damaged",
                        path);
    ws_world.explain = true;
    const ws_fault *fault = ws_world_fault();
    ws_world.explain = explain;
    return ws_error(WS_ERR_INPUT, "%s: failed while loading: %s", path, fault->message);
}

/* The first of a fuzzer's sections in the range, whose counts must outlast a run. */
static ws_range find_counters(const ws_module *module, Elf *elf, ws_range range) {
    ws_range first = {range.end, range.end};
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names)) return first;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || !header.sh_size || strncmp(name, "__sancov_", 9) != 0) continue;
        uintptr_t start = module->base + header.sh_addr;
        if (start >= range.start && start < first.start)
            first = (ws_range){start, start + header.sh_size};
    }
    return first;
}

static void save_globals(const ws_module *module, Elf *elf) {
    const Elf64_Phdr *sealed = ws_module_header(module, PT_GNU_RELRO);
    ws_range constant = sealed ? ws_module_segment(module, sealed) : (ws_range){0};
    for (size_t i = 0; i < module->header_count; i++) {
        const Elf64_Phdr *header = &module->headers[i];
        if (header->p_type != PT_LOAD || !(header->p_flags & PF_W)) continue;
        ws_range rest = ws_module_segment(module, header);
        if (ws_range_has(constant, rest.start)) rest.start = constant.end;
        while (rest.start < rest.end) {
            ws_range counters = find_counters(module, elf, rest);
            ws_snapshot_add((ws_range){rest.start, counters.start}, true);
            rest.start = counters.end;
        }
    }
}

static void identify(Elf *elf) {
    const void *id = NULL;
    ssize_t length = dwelf_elf_gnu_build_id(elf, &id);
    for (ssize_t i = 0; i < length && 2 * (size_t)i + 2 < sizeof facts.build_id; i++)
        snprintf(facts.build_id + 2 * i, 3, "%02x", ((const unsigned char *)id)[i]);
    if (length > 0) return;
    size_t size = 0;
    const char *bytes = elf_rawfile(elf, &size);
    snprintf(facts.build_id, sizeof facts.build_id, "%.16s",
             ws_hex_word(ws_hash(bytes, size, 0)).text);
}

static void take_snapshot(void) {
    elf_version(EV_CURRENT);
    for (size_t i = 0; i < ws_modules.count; i++) {
        const ws_module *module = &ws_modules.items[i];
        if (module->shared) continue;
        int file = open(module->path, O_RDONLY | O_CLOEXEC);
        Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
        if (i == 0) identify(elf);
        ws_rust_std_adapt(module, elf);
        save_globals(module, elf);
        elf_end(elf);
        close(file);
    }
    ws_arena_snapshot();
    ws_snapshot_add_run_state();
}

ws_status ws_image_load(const char *path, ws_import_lookup *lookup, void (*prepare)(void *),
                        void *argument) {
    WS_ASSERT(!request.path);
    struct stat file;
    if (stat(path, &file)) return ws_error(WS_ERR_INPUT, "%s: %s", path, strerror(errno));
    if (!S_ISREG(file.st_mode)) return ws_error(WS_ERR_INPUT, "%s: is not a shared object", path);
    /* Without a slash, the loader would search its own folders instead. */
    request.path = ws_format("%s%s", strchr(path, '/') ? "" : "./", path);
    request.lookup = lookup;
    request.prepare = prepare;
    request.argument = argument;
    WS_TRY(load_in_world(path));
    take_snapshot();
    return WS_OK;
}

void *ws_image_symbol(const char *name) {
    return handle ? dlsym(handle, name) : NULL;
}

const ws_image_facts *ws_image(void) {
    return &facts;
}
