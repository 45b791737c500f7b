/* Lets the world link until the oracles, which define this, are there. */
#include "core/event.h"

__attribute__((weak)) void ws_observe(ws_event_kind kind, uint8_t detail, uint32_t task,
                                      uint32_t by, uint64_t value) {
    (void)kind, (void)detail, (void)task, (void)by, (void)value;
}
