#include "world/rust_std.h"

#include "world/cpu.h"

#include <gelf.h>
#include <string.h>
#include <sys/mman.h>

const void *ws_rust_panic_count;

static void remove_delays(uintptr_t function, size_t size) {
    uintptr_t first_page = function & ~(WS_PAGE - 1);
    size_t length = function + size - first_page;
    if (mprotect((void *)first_page, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return;
    ws_cpu_remove_pauses((unsigned char *)function, size);
    mprotect((void *)first_page, length, PROT_READ | PROT_EXEC);
}

/* Both of Rust's manglings write each part of a path after its length. */
static void adapt_symbol(const char *name, uintptr_t address, size_t size) {
    if (!strstr(name, "3std")) return;
    if (strstr(name, "11panic_count18GLOBAL_PANIC_COUNT"))
        ws_rust_panic_count = (const void *)address;
    else if (strstr(name, "3std3sys4sync") && strstr(name, "_contended"))
        remove_delays(address, size);
}

void ws_rust_std_adapt(const ws_module *module, Elf *elf) {
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB) continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        GElf_Sym symbol;
        for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
            const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (name && symbol.st_size)
                adapt_symbol(name, module->base + symbol.st_value, symbol.st_size);
        }
    }
}
