/* The kinds of finding. */
#pragma once

#include "core/status.h"

typedef enum {
    WS_LOST_WAKEUP,
    WS_STARVATION,
    WS_MISSING_DROP,
    WS_BUSY_SPIN,
    WS_DOUBLE_DROP,
    WS_POLL_AFTER_READY,
    WS_POLL_AFTER_DROP,
    WS_DROP_DURING_POLL,
    WS_OVERLAPPING_POLL,
    WS_WRONG_THREAD,
    WS_EARLY_DROP,
    WS_TIMER_MISSED,
    WS_TIMER_EARLY,
    WS_DEADLOCK,
    WS_HANG,
    WS_CRASH,
    WS_USE_AFTER_FREE,
    WS_DATA_RACE,
    WS_LEAK,
    WS_NONDETERMINISM,
    WS_SILENT_PENDING,
    WS_HOG,
    WS_LOCK_ACROSS_AWAIT,
    WS_KINDS
} ws_kind;

#define WS_KIND_BIT(kind) (1U << (kind))
#define WS_KINDS_ALL (WS_KIND_BIT(WS_KINDS) - 1)
#define WS_KINDS_BLAMING_TASKS                                                                     \
    (WS_KIND_BIT(WS_SILENT_PENDING) | WS_KIND_BIT(WS_HOG) | WS_KIND_BIT(WS_LOCK_ACROSS_AWAIT))

extern const char *const ws_kind_names[WS_KINDS];

ws_status ws_kind_parse(const char *name, ws_kind *kind);
