#include "core/kind.h"

#include "core/words.h"

const char *const ws_kind_names[WS_KINDS] = {
    [WS_LOST_WAKEUP] = "lost-wakeup",
    [WS_STARVATION] = "starvation",
    [WS_MISSING_DROP] = "missing-drop",
    [WS_BUSY_SPIN] = "busy-spin",
    [WS_DOUBLE_DROP] = "double-drop",
    [WS_POLL_AFTER_READY] = "poll-after-ready",
    [WS_POLL_AFTER_DROP] = "poll-after-drop",
    [WS_DROP_DURING_POLL] = "drop-during-poll",
    [WS_OVERLAPPING_POLL] = "overlapping-poll",
    [WS_WRONG_THREAD] = "wrong-thread",
    [WS_EARLY_DROP] = "early-drop",
    [WS_TIMER_MISSED] = "timer-missed",
    [WS_TIMER_EARLY] = "timer-early",
    [WS_DEADLOCK] = "deadlock",
    [WS_HANG] = "hang",
    [WS_CRASH] = "crash",
    [WS_USE_AFTER_FREE] = "use-after-free",
    [WS_DATA_RACE] = "data-race",
    [WS_LEAK] = "leak",
    [WS_NONDETERMINISM] = "nondeterminism",
    [WS_SILENT_PENDING] = "silent-pending",
    [WS_HOG] = "hog",
    [WS_LOCK_ACROSS_AWAIT] = "lock-across-await",
};

ws_status ws_kind_parse(const char *name, ws_kind *kind) {
    size_t index = 0;
    WS_TRY(ws_parse_name("kind of finding", name, ws_kind_names, WS_KINDS, &index));
    *kind = (ws_kind)index;
    return WS_OK;
}
