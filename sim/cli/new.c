/* wakesim new: copies a working adapter from the resources' templates/LANGUAGE. */
#include "cli/commands.h"
#include "cli/tool.h"
#include "core/file.h"
#include "core/words.h"
#include "report/finding.h"
#include "report/summary.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const languages[] = {"c", "c++", "rust"};
/* What `wakesim build` is given, inside the new folder. */
static const char *const sources[WS_COUNT(languages)] = {"executor.c", "executor.cpp", ""};

static struct {
    size_t language;
    bool json;
} settings;

typedef ws_status file_step(const char *from, const char *to);

static ws_status refuse_to_replace(const char *from, const char *to) {
    (void)from;
    struct stat existing;
    if (lstat(to, &existing) != 0) return WS_OK;
    return ws_error(WS_ERR_INPUT, "%s exists already; choose another folder", to);
}

static ws_status copy_file(const char *from, const char *to) {
    char *bytes = NULL;
    size_t size = 0;
    WS_TRY(ws_file_read(from, &bytes, &size));
    ws_status status = ws_file_write(to, bytes, size);
    free(bytes);
    return status;
}

static ws_status for_each_file(char *template, const char *folder, file_step *step) {
    FTS *walk = fts_open((char *[]){template, NULL}, FTS_LOGICAL, NULL);
    if (!walk) ws_die("out of memory");
    ws_status status = WS_OK;
    for (FTSENT *entry; status == WS_OK && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP) continue;
        char *to = ws_format("%s%s", folder, entry->fts_path + strlen(template));
        status = entry->fts_info == FTS_F ? step(entry->fts_path, to)
                                          : ws_error(WS_ERR_SYSTEM, "%s: %s", entry->fts_path,
                                                     strerror(entry->fts_errno));
        free(to);
    }
    fts_close(walk);
    return status;
}

static ws_status copy_template(const char *folder) {
    struct stat existing;
    if (!*folder || (stat(folder, &existing) == 0 && !S_ISDIR(existing.st_mode)))
        return ws_error(WS_ERR_INPUT, "'%s' is not a folder", folder);
    char *name = ws_format("templates/%s", languages[settings.language]);
    char *template = ws_resource_path(name);
    ws_status status = for_each_file(template, folder, refuse_to_replace);
    if (status == WS_OK) status = for_each_file(template, folder, copy_file);
    free(template);
    free(name);
    return status;
}

static void report(const char *folder) {
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    char *source = ws_format("%s%s%s", folder, slash, sources[settings.language]);
    char *plugin = ws_format("%s%sexecutor.so", folder, slash);
    char *source_word = ws_path_for_shell(source);
    char *plugin_word = ws_path_for_shell(plugin);
    char *build = ws_format("wakesim build %s --out %s", source_word, plugin_word);
    char *check = ws_format("wakesim check %s", plugin_word);
    if (settings.json) {
        json_t *result =
            json_pack("{s:s, s:o, s:[o, o]}", "lang", languages[settings.language], "source",
                      ws_json_text(source), "next", ws_json_text(build), ws_json_text(check));
        ws_print_json(result);
        json_decref(result);
    } else {
        printf("Wrote %s, a correct executor to start from. Next:\n\n  %s\n  %s\n", source, build,
               check);
    }
    char *texts[] = {source, plugin, source_word, plugin_word, build, check};
    for (size_t i = 0; i < WS_COUNT(texts); i++) free(texts[i]);
}

static ws_exit run(const ws_invocation *invocation) {
    ws_status status = copy_template(invocation->operands.items[0]);
    if (status != WS_OK) return ws_complain(status);
    report(invocation->operands.items[0]);
    return WS_EXIT_CLEAN;
}

static ws_status read_language(const char *text, void *target) {
    return ws_parse_name("language", strcmp(text, "cpp") == 0 ? "c++" : text, languages,
                         WS_COUNT(languages), target);
}

static const ws_flag flags[] = {
    {"lang", "LANGUAGE", "c (the default), c++ or rust.", read_language, &settings.language, 0},
    WS_JSON_FLAG(&settings.json),
    {0}};

const ws_command ws_command_new = {
    .name = "new",
    .operands = "DIR [--lang LANGUAGE]",
    .summary = "Start an adapter from a small working executor.",
    .details =
        "Writes a complete, commented executor into DIR, and prints the commands that build\n"
        "and check it. It never replaces a file.\n\n"
        "  wakesim new mine --lang c++",
    .operands_min = 1,
    .operands_max = 1,
    .flags = {flags},
    .run = run,
};
