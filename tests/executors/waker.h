/* The waker table of an executor whose wakers are counted references. */
#pragma once

#include <wakesim.h>

static void *retain(void *data); /* Returns its argument. */
static void unreference(void *data);
static void wake_by_ref(void *data);

static inline ws_waker borrow_waker(void *data);

static ws_waker clone_waker(void *data) {
    return borrow_waker(retain(data));
}

static void wake_by_value(void *data) {
    wake_by_ref(data);
    unreference(data);
}

static ws_waker_vtable waker_vtable = {clone_waker, wake_by_value, wake_by_ref, unreference};

static inline ws_waker borrow_waker(void *data) {
    return (ws_waker){data, &waker_vtable};
}

/* The release hook, where a handle is such a reference too. */
static inline void release_handle(void *self, void *handle) {
    (void)self;
    unreference(handle);
}
