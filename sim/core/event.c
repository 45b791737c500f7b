#include "core/event.h"

#include "core/hash.h"

#define LAST_WORD (ws_events.words + WS_EVENT_BATCH - 1)

ws_event_stream ws_events = {
    .next = ws_events.words, .limit = LAST_WORD, .metered_until = ws_events.words};

void ws_events_begin(void) {
    ws_events.next = ws_events.words;
    ws_events.batches = 0;
    ws_events.hash = 0;
}

uint64_t ws_events_hash(void) {
    size_t count = (size_t)(ws_events.next - ws_events.words);
    return ws_hash(ws_events.words, count * sizeof(uint64_t), ws_events.hash);
}

void ws_events_listen(ws_event_listener *listener, void *context) {
    ws_events.listener = listener;
    ws_events.listener_context = context;
    ws_events.limit = listener ? ws_events.words : LAST_WORD;
    ws_events.metered_until = ws_events.words;
}

static void meter_last_of_batch(void *context, const ws_event *event) {
    (void)context;
    ws_meter(event->kind, event->detail, event->task);
}

void ws_events_meter(void) {
    ws_events_listen(meter_last_of_batch, NULL);
    ws_events.metered_until = LAST_WORD;
}

WS_NOINLINE void ws_events_pass_on(uint8_t kind, uint8_t detail, uint32_t task, uint32_t by,
                                   uint32_t statement, uint64_t value) {
    if (WS_UNLIKELY(ws_events.next > LAST_WORD)) {
        ws_events.hash = ws_events_hash();
        ws_events.next = ws_events.words;
        ws_events.batches++;
    }
    if (ws_events.listener)
        ws_events.listener(ws_events.listener_context,
                           &(ws_event){kind, detail, task, by, statement, value});
}
