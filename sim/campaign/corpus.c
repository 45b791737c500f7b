#include "campaign/corpus.h"

#include "core/file.h"
#include "core/hash.h"
#include "core/words.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ws_status add_bytes(const char *folder, const void *bytes, size_t size) {
    char *path = ws_format("%s/%s", folder, ws_hex_word(ws_hash(bytes, size, 0)).text);
    ws_status status = access(path, F_OK) == 0 ? WS_OK : ws_file_write(path, bytes, size);
    free(path);
    return status;
}

ws_status ws_corpus_add(const char *folder, const ws_input *input) {
    uint8_t bytes[WS_INPUT_BYTES_MAX];
    return add_bytes(folder, bytes, ws_input_write(input, bytes, sizeof bytes));
}

static ws_status copy_file(const char *path, const char *to, bool whole_only) {
    struct stat facts;
    char *bytes = NULL;
    size_t size = 0;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return WS_OK;
    ws_status status = ws_file_read(path, &bytes, &size);
    /* An engine at work may remove a file at any moment. */
    if (status != WS_OK) return whole_only ? WS_OK : status;
    bool whole =
        size > WS_INPUT_HEADER_BYTES && (size - WS_INPUT_HEADER_BYTES) % WS_INPUT_RECORD_BYTES == 0;
    status = ws_input_check_version(path, (uint8_t *)bytes, size);
    if (status == WS_OK && size && (whole || !whole_only))
        status = add_bytes(to, bytes, WS_MIN(size, WS_INPUT_BYTES_MAX));
    free(bytes);
    return status;
}

ws_status ws_corpus_copy(const char *from, const char *to, bool whole_only) {
    DIR *folder = opendir(from);
    if (!folder)
        return errno == ENOENT ? WS_OK : ws_error(WS_ERR_INPUT, "%s: %s", from, strerror(errno));
    ws_status status = WS_OK;
    for (const struct dirent *entry; status == WS_OK && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.') continue;
        char *path = ws_format("%s/%s", from, entry->d_name);
        status = copy_file(path, to, whole_only);
        free(path);
    }
    closedir(folder);
    return status;
}

uint64_t ws_corpus_size(const char *folder) {
    uint64_t count = 0;
    DIR *listing = opendir(folder);
    if (!listing) return 0;
    for (const struct dirent *entry; (entry = readdir(listing));) count += entry->d_name[0] != '.';
    closedir(listing);
    return count;
}
