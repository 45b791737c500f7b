#include "campaign/recording.h"

#include "campaign/process.h"
#include "scenario/loop.h"
#include "scenario/scene.h"
#include "world/clock.h"
#include "world/place.h"
#include "world/race.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    ENTRIES_MAX = 3000000,
    NOTE_LENGTH_MAX = 1024,
    PLACES_MAX = 2000,
    /* Repeats, and the events that they may take in all, to show nondeterminism. */
    REPEATS = 8,
    REPEATS_IF_SUSPECTED = 2000,
    REPEATED_EVENTS = 4000000
};

typedef enum {
    PART_ENTRY,
    PART_NOTE,
    PART_PLACE,
    PART_DECISION,
    PART_OUTPUT,
    PART_ENDING
} part_kind;

typedef struct {
    uint32_t kind, size;
} part_header;

typedef struct {
    const ws_scenario *scenario;
    const ws_choice_source *choices;
    uint32_t suspected;
    bool unbuffered;
} request;

typedef struct {
    uint64_t entry;
    ws_stack stack;
} preemption;

/* The child's side. */
static struct {
    FILE *out; /* NULL unless a run is being recorded. */
    uint64_t entries;
    WS_LIST(ws_event) events;
    WS_LIST(preemption) preemptions;
    size_t compared;
    ws_ending ending;
} tape;

static void write_part(FILE *out, part_kind kind, const void *bytes, size_t size) {
    const part_header header = {kind, (uint32_t)size};
    fwrite(&header, sizeof header, 1, out);
    fwrite(bytes, 1, size, out);
}

static ws_entry entry_now(const ws_event *event) {
    return (ws_entry){*event, ws_now_ns, ws_threads.current, 0};
}

static void write_entry(const ws_event *event) {
    ws_entry entry = entry_now(event);
    write_part(tape.out, PART_ENTRY, &entry, sizeof entry);
    tape.entries++;
}

static void on_event(void *context, const ws_event *event) {
    (void)context;
    if (tape.entries < ENTRIES_MAX) WS_PUSH(&tape.events, *event);
    /* It is emitted on the stack of the thread that is stopped. */
    if (ws_is_preemption(event) && tape.entries < ENTRIES_MAX &&
        tape.preemptions.count < PLACES_MAX)
        WS_PUSH(&tape.preemptions, (preemption){tape.entries, ws_stack_here()});
    if (tape.entries < (event->kind == WS_EVENT_SAY ? 2 : 1) * (uint64_t)ENTRIES_MAX)
        write_entry(event);
}

static void on_choice(void *context, ws_decision decision, uint32_t options) {
    (void)context, (void)options;
    if (decision.value) write_part(tape.out, PART_DECISION, &decision, sizeof decision);
}

void ws_note(const char *format, ...) {
    if (!tape.out || tape.entries >= ENTRIES_MAX) return;
    char text[NOTE_LENGTH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    write_entry(&(ws_event){WS_EVENT_NOTE, 0, WS_NONE, WS_BY_HOST, WS_NONE, 0});
    write_part(tape.out, PART_NOTE, text, strlen(text) + 1);
}

/* Each is the entry's number, a space and the text. */
static void write_places(FILE *out) {
    for (size_t i = 0; i < tape.preemptions.count; i++) {
        const ws_place *place = NULL;
        if (!ws_stack_places(&tape.preemptions.items[i].stack, &place, 1)) continue;
        char *text = ws_format("%" PRIu64 " %s (%s)", tape.preemptions.items[i].entry,
                               place->function, place->source);
        write_part(out, PART_PLACE, text, strlen(text) + 1);
        free(text);
    }
}

static void compare_event(void *context, const ws_event *event) {
    (void)context;
    if (tape.ending.diverged || tape.compared == tape.events.count) return;
    const ws_event *first = &tape.events.items[tape.compared];
    tape.ending.diverged = first->kind != event->kind || first->detail != event->detail ||
                           first->task != event->task || first->value != event->value;
    tape.ending.divergence = entry_now(event);
    tape.compared += !tape.ending.diverged;
}

static void look_for_nondeterminism(const request *r) {
    ws_ending *ending = &tape.ending;
    uint64_t repeats =
        r->suspected & WS_KIND_BIT(WS_NONDETERMINISM) ? REPEATS_IF_SUSPECTED : REPEATS;
    repeats = WS_MIN(repeats, REPEATED_EVENTS / (tape.events.count + 1));
    if (ending->diagnosis.outcome.kinds & WS_KIND_BIT(WS_HANG)) return;
    ws_events_listen(compare_event, NULL);
    for (; repeats > 0; repeats--) {
        tape.compared = 0;
        ending->diverged = false;
        if (ws_outcomes_agree(ws_run(r->scenario, r->choices), ending->diagnosis.outcome)) continue;
        ws_diagnose_as(&ending->diagnosis, WS_NONDETERMINISM, NULL);
        ending->verdict.kinds = WS_KIND_BIT(WS_NONDETERMINISM);
        ending->verdict.findings[WS_NONDETERMINISM] =
            (ws_finding){.task = WS_NONE, .events = tape.compared + 1};
        break;
    }
    ws_events_listen(NULL, NULL);
}

/* By experiment, so that no oracle has to know what each flag changes. Any change moves a thread
 * schedule, though, so a flag is tried only on findings that it has a bearing on. */
static void find_waivers(const request *r, ws_phase ended_in) {
    static const struct {
        uint32_t flag, kinds;
        ws_phase from;
    } waivers[] = {
        {WS_LATE_DROPS, WS_KIND_BIT(WS_MISSING_DROP), WS_PHASE_OPEN},
        {WS_CACHED_CLOCK, WS_KIND_BIT(WS_TIMER_EARLY) | WS_KIND_BIT(WS_TIMER_MISSED),
         WS_PHASE_OPEN},
        {WS_LOCAL_TASKS, WS_KIND_BIT(WS_WRONG_THREAD), WS_PHASE_OPEN},
        {WS_BORROWED_WAKERS, WS_KIND_BIT(WS_CRASH) | WS_KIND_BIT(WS_USE_AFTER_FREE), WS_PHASE_GONE},
        {WS_NO_SPAWN_IN_DESTROY, WS_KINDS_ALL, WS_PHASE_DESTROYING},
    };
    uint32_t found = tape.ending.verdict.kinds & ~WS_KIND_BIT(WS_NONDETERMINISM);
    uint32_t declared = ws_stage.executor.flags;
    for (size_t i = 0; i < WS_COUNT(waivers); i++) {
        uint32_t flag = waivers[i].flag;
        /* WS_LOCAL_TASKS is a promise, so it is taking it back that waives. */
        if (((declared & flag) != 0) != (flag == WS_LOCAL_TASKS)) continue;
        if (ws_stage_loop() && (flag & WS_FLAGS_NOT_FOR_LOOPS)) continue;
        if (!(found & waivers[i].kinds) || ended_in < waivers[i].from) continue;
        ws_stage.executor.flags = declared ^ flag;
        uint32_t kinds = ws_run(r->scenario, r->choices).kinds;
        for (ws_kind kind = 0; kind < WS_KINDS && !(kinds & ~found); kind++)
            if (found & ~kinds & waivers[i].kinds & WS_KIND_BIT(kind))
                tape.ending.waivers[kind] |= flag;
    }
}

static void record_in_child(void *context, FILE *out) {
    const request *r = context;
    if (r->unbuffered) setvbuf(out, NULL, _IONBF, 0);
    if (r->suspected & WS_KIND_BIT(WS_DATA_RACE) && !r->unbuffered) {
        ws_run(r->scenario, r->choices);
        ws_race_watch_last();
        memset(ws_chances, 0, sizeof ws_chances);
    }
    ws_world.explain = true;
    tape.out = out;
    ws_choices_listen(on_choice, NULL);
    ws_diagnose(r->scenario, r->choices, on_event, NULL, &tape.ending.diagnosis);
    ws_choices_listen(NULL, NULL);
    tape.out = NULL;
    ws_phase ended_in = ws_scene.phase;
    tape.ending.verdict = ws_verdict;
    memcpy(tape.ending.chances, ws_chances, sizeof ws_chances);
    tape.ending.fault = *ws_world_fault();
    write_places(out);
    write_part(out, PART_OUTPUT, ws_world_output(), strlen(ws_world_output()) + 1);
    ws_world.explain = false;

    /* The latest ending counts, and the further runs may kill the process. */
    write_part(out, PART_ENDING, &tape.ending, sizeof tape.ending);
    fflush(out);
    look_for_nondeterminism(r);
    find_waivers(r, ended_in);
    write_part(out, PART_ENDING, &tape.ending, sizeof tape.ending);
}

static void add_note(ws_recording *recording, const char *text) {
    do WS_PUSH(&recording->notes, *text);
    while (*text++);
}

static void read_part(ws_recording *recording, part_header header, const char *bytes) {
    ws_entry entry;
    ws_decision decision;
    switch ((part_kind)header.kind) {
    case PART_ENTRY:
        memcpy(&entry, bytes, sizeof entry);
        if (entry.event.kind == WS_EVENT_NOTE) entry.event.value = recording->notes.count;
        recording->preemptions += ws_is_preemption(&entry.event);
        recording->has_threads |= entry.event.kind == WS_EVENT_THREAD_START;
        WS_PUSH(&recording->entries, entry);
        break;
    case PART_NOTE: add_note(recording, bytes); break;
    case PART_PLACE: {
        char *text = NULL;
        ws_entry *preempted = &recording->entries.items[strtoull(bytes, &text, 10)];
        preempted->place = (uint32_t)recording->notes.count;
        add_note(recording, text + 1);
        break;
    }
    case PART_DECISION:
        memcpy(&decision, bytes, sizeof decision);
        WS_PUSH(&recording->schedule, decision);
        break;
    case PART_OUTPUT: recording->output = ws_copy_text(bytes); break;
    case PART_ENDING: memcpy(&recording->ending, bytes, sizeof recording->ending); break;
    }
}

/* Returns the child's status if it died before the run's ending. */
static int record_once(ws_recording *recording, request *r) {
    char *bytes = NULL;
    size_t size = 0;
    ws_recording_free(recording);
    int status = ws_isolate_output(record_in_child, r, &bytes, &size);
    add_note(recording, ""); /* So that no place is at 0. */
    part_header header;
    for (size_t at = 0; size - at >= sizeof header; at += header.size) {
        memcpy(&header, bytes + at, sizeof header);
        at += sizeof header;
        if (size - at < header.size) break;
        read_part(recording, header, bytes + at);
        if (header.kind == PART_ENDING) status = 0;
    }
    free(bytes);
    add_note(recording, ""); /* For a note whose text was lost with the process. */
    return status;
}

static void place_findings(ws_recording *recording) {
    ws_run_verdict *verdict = &recording->ending.verdict;
    for (ws_kind kind = 0; kind < WS_KINDS; kind++) {
        if (!(verdict->kinds & WS_KIND_BIT(kind))) continue;
        uint64_t *events = &verdict->findings[kind].events;
        bool at_end = WS_KIND_BIT(kind) & WS_KINDS_OF_FAULT;
        size_t entries = 0;
        for (uint64_t seen = 0; entries < recording->entries.count && (at_end || seen < *events);)
            seen += recording->entries.items[entries++].event.kind != WS_EVENT_NOTE;
        *events = entries;
    }
}

void ws_record(ws_recording *recording, const ws_scenario *scenario,
               const ws_choice_source *choices, uint32_t suspected) {
    request r = {scenario, choices, suspected, false};
    int status = record_once(recording, &r);
    r.unbuffered = true;
    if (status != 0) status = record_once(recording, &r);
    if (status != 0) {
        ws_ending *ending = &recording->ending;
        ws_diagnose_as(&ending->diagnosis, WS_CRASH, WS_SITE_OF_DEATH);
        ending->verdict.kinds = WS_KIND_BIT(WS_CRASH);
        ending->verdict.findings[WS_CRASH].task = WS_NONE;
        snprintf(ending->fault.message, sizeof ending->fault.message, "The whole process %s.",
                 ws_death_word(status).text);
    }
    recording->truncated = recording->entries.count >= ENTRIES_MAX;
    ws_schedule_sort(&recording->schedule);
    place_findings(recording);
}

void ws_recording_free(ws_recording *recording) {
    free(recording->entries.items);
    free(recording->notes.items);
    free(recording->schedule.items);
    free(recording->output);
    memset(recording, 0, sizeof *recording);
}
