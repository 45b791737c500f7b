/* Functions that instrumented code calls. The loader must find them in the host by name. */
#pragma once

/* Declares and begins `hook_NAME`, which is exported as `symbol`. */
#define WS_HOOK_WITH(attribute, symbol, type, name, parameters)                                    \
    __attribute__((visibility("default"), attribute)) type hook_##name parameters __asm__(symbol); \
    type hook_##name parameters

#define WS_TSAN_HOOK(type, name, ...) WS_HOOK_WITH(used, "__tsan_" #name, type, name, (__VA_ARGS__))
