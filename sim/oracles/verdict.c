#include "oracles/verdict.h"

#include "oracles/families.h"
#include "world/world.h"

enum {
    SURVIVED_KINDS = WS_KIND_BIT(WS_STARVATION) | WS_KIND_BIT(WS_BUSY_SPIN) | WS_KINDS_BLAMING_TASKS
};

ws_run_verdict ws_verdict;
uint64_t ws_chances[WS_KINDS];

void ws_record_finding(ws_kind kind, ws_finding finding) {
    if (ws_verdict.ended || (ws_verdict.kinds & WS_KIND_BIT(kind))) return;
    finding.events = ws_events_count();
    ws_verdict.findings[kind] = finding;
    ws_verdict.kinds |= WS_KIND_BIT(kind);
    ws_verdict.ended = !(WS_KIND_BIT(kind) & SURVIVED_KINDS);
}

WS_COLD void ws_find(ws_kind kind, ws_when when, uint32_t task, uint64_t amount, uint64_t limit) {
    ws_record_finding(kind,
                      (ws_finding){.when = when, .task = task, .amount = amount, .limit = limit});
    if (ws_verdict.ended) ws_world_abandon();
}

void ws_oracles_begin(void) {
    ws_verdict.kinds = 0;
    ws_verdict.ended = false;
    ws_fairness_begin();
    ws_timing_begin();
}

void ws_oracles_end(bool cut_short) {
    if (cut_short) {
        ws_fairness_judge_unpaid();
        ws_timing_judge_wait();
    }
    ws_fairness_count_chances();
    ws_lifecycle_count_chances();
    ws_chances[WS_BUSY_SPIN] += ws_scene.polls;
    ws_chances[WS_SILENT_PENDING] += ws_scene.polls;
}

WS_INLINE void ws_observe(ws_event_kind kind, uint8_t detail, uint32_t task, ws_task *record,
                          uint64_t value) {
    ws_lifecycle_observe(kind, detail, task);
    ws_wakeups_observe(kind, detail, task);
    ws_drops_observe(kind, detail, task);
    ws_fairness_observe(kind, detail, task, record);
    ws_timing_observe(kind, detail, task, value);
    ws_conduct_observe(kind, detail, task, value);
}
