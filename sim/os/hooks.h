/* Functions that instrumented code calls. The loader must find them in the host by name. */
#pragma once

#include "core/base.h"

/* Declares and begins `hook_NAME`, which is exported as `symbol`. */
#define WS_HOOK_WITH(attribute, symbol, type, name, parameters)                                    \
    __attribute__((visibility("default"), attribute)) type hook_##name parameters __asm__(symbol); \
    type hook_##name parameters

/* What instrumented code calls before a plain access, for one of any size. */
void ws_on_range(const void *address, size_t size, bool writes, uintptr_t caller);

#define WS_TSAN_HOOK(type, name, ...) WS_HOOK_WITH(used, "__tsan_" #name, type, name, (__VA_ARGS__))
