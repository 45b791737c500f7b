/* One waker for all tasks. It owns nothing, and knows of no task. The including file says what a
 * wake does. */
#pragma once

#include <wakesim.h>

static void wake(void *data);

static void do_nothing(void *data) {
    (void)data;
}

static ws_waker shared_waker(void *data) {
    static const ws_waker_vtable vtable = {
        .clone = shared_waker, .wake = wake, .wake_by_ref = wake, .drop = do_nothing};
    return (ws_waker){data, &vtable};
}
