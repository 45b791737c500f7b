#include "os/os.h"

#include "os/model.h"
#include "os/streams.h"

#include <string.h>

#define TABLE_OF(part) ws_##part##_imports,
static const ws_import *const tables[] = {WS_MODELS(TABLE_OF)};

const ws_import *ws_os_import(const char *name) {
    ws_streams_open();
    for (size_t i = 0; i < WS_COUNT(tables); i++)
        for (const ws_import *import = tables[i]; import->name; import++)
            if (import->name[0] == name[0] && !strcmp(import->name, name)) return import;
    return NULL;
}

int ws_os_succeed(void) {
    return 0;
}
