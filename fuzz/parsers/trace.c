#include "campaign/trace.h"

#include "round_trip.h"

static ws_status reprint(FILE *out, const char *text, size_t size) {
    ws_trace trace = {0};
    ws_status status = ws_trace_parse(&trace, text, size, "fuzzed");
    if (status == WS_OK) ws_trace_print(out, &trace);
    ws_trace_free(&trace);
    return status;
}
