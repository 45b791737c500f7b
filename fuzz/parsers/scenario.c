#include "round_trip.h"
#include "scenario/parse.h"
#include "scenario/print.h"

static ws_status reprint(FILE *out, const char *text, size_t size) {
    ws_scenario scenario = {0};
    ws_status status = ws_scenario_parse(&scenario, text, size, "fuzzed", 1);
    if (status == WS_OK) ws_scenario_print(out, &scenario, "", NULL);
    ws_scenario_free(&scenario);
    return status;
}
