#include "world/place.h"

#include "core/words.h"
#include "world/module.h"

#include <ctype.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_MAX = 64 };

typedef struct {
    uintptr_t pc;
    const ws_place *place;
} known_place;

/* Separate debug files are not sought: a fingerprint must not depend on what is installed. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum,
                              char **found) {
    (void)module, (void)data, (void)name, (void)base;
    (void)file, (void)link, (void)checksum, (void)found;
    return -1;
}

static Dwfl_Module *debug_module_at(uintptr_t pc) {
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_no_debug_file};
    static Dwfl *session;
    if (!session) {
        session = dwfl_begin(&callbacks);
        for (size_t i = 0; i < ws_modules.count; i++) {
            const ws_module *module = &ws_modules.items[i];
            dwfl_report_elf(session, module->name, module->path, -1, module->base, true);
        }
        dwfl_report_end(session, NULL, NULL);
    }
    return dwfl_addrmodule(session, pc);
}

static bool is_rust_hash(const char *part, size_t length) {
    return length == 17 && part[0] == 'h' && strspn(part + 1, "0123456789abcdef") >= 16;
}

/* Enough of a C++ or Rust symbol to recognise: its leading names, without types or hashes. */
static char *readable(const char *symbol) {
    bool rust = !strncmp(symbol, "_R", 2);
    if (!rust && strncmp(symbol, "_Z", 2) != 0)
        return ws_format("%.*s", (int)strcspn(symbol, "."), symbol);
    char text[160] = "";
    const char *at = symbol + 2;
    bool nested = rust || *at == 'N' || *at == 'Z';
    at += rust ? 0 : strspn(at, "NKLZ");
    if (!rust && *at == 'S') at += 2, strcpy(text, "std");
    while (*at) {
        if (rust && (*at == 's' || *at == 'B') && strchr(at, '_')) at = strchr(at, '_');
        if (!isdigit((unsigned char)*at)) {
            if (!rust) break;
            at++;
            continue;
        }
        char *part = NULL;
        size_t length = strtoul(at, &part, 10);
        part += rust && *part == '_';
        length = strnlen(part, length);
        size_t used = strlen(text);
        if (length && !is_rust_hash(part, length))
            snprintf(text + used, sizeof text - used, "%s%.*s", used ? "::" : "", (int)length,
                     part);
        at = part + length;
        if (!nested) break;
    }
    return ws_copy_text(text[0] ? text : symbol);
}

static ws_place *new_place(const ws_module *module, char *function, const char *file, int line) {
    static const char *const standard_names[] = {"std::", "core::", "alloc::", "__",
                                                 "rust_", "_FUN",   NULL};
    static const char *const standard_files[] = {"/rustc/", "/rust/deps/", "library/", NULL};
    ws_place *place = ws_alloc(1, sizeof *place);
    place->function = function;
    place->source = file ? ws_format("%s:%d", basename(file), line) : ws_copy_text(module->name);
    place->standard = module->language_runtime || ws_starts_with_any(function, standard_names) ||
                      (file && (ws_starts_with_any(file, standard_files) || strstr(file, "/c++/")));
    return place;
}

/* Fills `chain` with the function around the address, then those inlined there. */
static size_t find_functions(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *chain, size_t room) {
    Dwarf_Die die;
    if (!room || dwarf_child(parent, &die)) return 0;
    do {
        int tag = dwarf_tag(&die);
        bool function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (function && dwarf_haspc(&die, address) > 0) {
            chain[0] = die;
            return 1 + find_functions(&die, address, chain + 1, room - 1);
        }
        /* Even a function elsewhere may enclose the definition of a lambda. */
        size_t count =
            tag == DW_TAG_inlined_subroutine ? 0 : find_functions(&die, address, chain, room);
        if (count) return count;
    } while (!dwarf_siblingof(&die, &die));
    return 0;
}

static int number_of(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return (int)number;
}

static bool has_no_name(Dwarf_Die *die) {
    int tag = dwarf_tag(die);
    const char *name = dwarf_diename(die);
    return (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) &&
           (!name || *name == '<' || *name == '.');
}

static uint64_t position_of(Dwarf_Die *die) {
    return (uint64_t)number_of(die, DW_AT_decl_line) << 32 |
           (uint32_t)number_of(die, DW_AT_decl_column);
}

static unsigned count_lambdas_before(Dwarf_Die *scope, uint64_t position) {
    unsigned count = 0;
    Dwarf_Die die;
    for (int end = dwarf_child(scope, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_lexical_block) count += count_lambdas_before(&die, position);
        count += has_no_name(&die) && position_of(&die) < position;
    }
    return count;
}

/* Every lambda or closure has much the same name, so bugs in two would share a fingerprint. It is
 * named by what encloses it instead, and not by its line, which any edit would change. */
static char *function_name(Dwarf_Die *function) {
    const char *name = dwarf_diename(function);
    if (!name) name = "?";
    if (*name != '{' && strncmp(name, "operator()", 10) != 0)
        return ws_format(
            "%.*s", (int)(strncmp(name, "operator", 8) ? strcspn(name, "<") : strlen(name)), name);
    Dwarf_Die declared = *function;
    Dwarf_Attribute link;
    while (dwarf_attr(&declared, DW_AT_abstract_origin, &link) ||
           dwarf_attr(&declared, DW_AT_specification, &link))
        if (!dwarf_formref_die(&link, &declared)) break;
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(&declared, &scopes);
    bool is_lambda = count > 2 && has_no_name(&scopes[1]);
    int outer = is_lambda ? 2 : 1;
    while (outer < count && dwarf_tag(&scopes[outer]) == DW_TAG_lexical_block) outer++;
    char *enclosing = outer < count - 1 ? function_name(&scopes[outer]) : ws_copy_text("");
    const char *joint = *enclosing ? "::" : "";
    char *full = is_lambda
                     ? ws_format("%s%slambda#%u", enclosing, joint,
                                 1 + count_lambdas_before(&scopes[outer], position_of(&scopes[1])))
                     : ws_format("%s%s%.*s", enclosing, joint, (int)strcspn(name, "<"), name);
    free(enclosing);
    free(scopes);
    return full;
}

static const ws_place *from_debug_info(const ws_module *module, Dwfl_Module *debug, uintptr_t pc) {
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = NULL;
    /* Not dwfl_module_addrdie, which needs an index that clang does not write. */
    do unit = dwfl_module_nextcu(debug, unit, &bias);
    while (unit && dwarf_haspc(unit, pc - bias) <= 0);
    if (!unit) return NULL;

    Dwarf_Die chain[NESTING_MAX];
    size_t count = find_functions(unit, pc - bias, chain, NESTING_MAX);
    Dwarf_Line *row = dwarf_getsrc_die(unit, pc - bias);
    const char *file = dwarf_linesrc(row, NULL, NULL);
    int line = 0;
    dwarf_lineno(row, &line);
    Dwarf_Files *files = NULL;
    dwarf_getsrcfiles(unit, &files, NULL);

    const ws_place *innermost = NULL;
    const ws_place **link = &innermost;
    while (count--) {
        ws_place *place = new_place(module, function_name(&chain[count]), file, line);
        *link = place;
        link = &place->caller;
        file = dwarf_filesrc(files, (size_t)number_of(&chain[count], DW_AT_call_file), NULL, NULL);
        line = number_of(&chain[count], DW_AT_call_line);
    }
    return innermost;
}

static char *symbol_at(uintptr_t address) {
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name =
        dwfl_module_addrinfo(debug_module_at(address), address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? readable(name) : NULL;
}

char *ws_global_at(uintptr_t address) {
    return ws_module_at(address) ? symbol_at(address) : NULL;
}

static const ws_place *look_up(uintptr_t pc) {
    const ws_module *module = ws_module_at(pc);
    Dwfl_Module *debug = debug_module_at(pc);
    const ws_place *place = debug ? from_debug_info(module, debug, pc) : NULL;
    if (place) return place;
    char *name = symbol_at(pc);
    return new_place(module, name ? name : ws_copy_text("?"), NULL, 0);
}

static int compare_pcs(const void *left, const void *right) {
    uintptr_t a = ((const known_place *)left)->pc;
    uintptr_t b = ((const known_place *)right)->pc;
    return (a > b) - (a < b);
}

const ws_place *ws_place_at(uintptr_t pc) {
    static void *known;
    known_place **found = tfind(&(known_place){.pc = pc}, &known, compare_pcs);
    if (found) return (*found)->place;
    known_place *entry = ws_alloc(1, sizeof *entry);
    *entry = (known_place){pc, look_up(pc)};
    tsearch(entry, &known, compare_pcs);
    return entry->place;
}

size_t ws_stack_places(const ws_stack *stack, const ws_place **places, size_t wanted) {
    size_t count = 0;
    for (int lenient = 0; lenient < 2 && !count; lenient++)
        for (uint32_t i = 0; i < stack->count && count < wanted; i++)
            for (const ws_place *at = ws_place_at(stack->pcs[i]); at; at = at->caller)
                if (count < wanted && (lenient || (!at->standard && at->function[0] != '?')))
                    places[count++] = at;
    return count;
}
