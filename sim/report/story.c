#include "report/story.h"

#include "core/file.h"
#include "core/words.h"
#include "scenario/print.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *const ws_hook_names[] = {"create", "run", "block_on", "shutdown", "destroy"};

static void name_tasks(ws_story *story) {
    const ws_scenario *scenario = story->scenario;
    uint32_t(*made)[2] = ws_alloc(scenario->actors.count, sizeof *made); /* Instances, helpers. */
    for (size_t i = 0; i < story->recording->entries.count; i++) {
        const ws_event *event = &story->recording->entries.items[i].event;
        if (event->kind != WS_EVENT_SPAWN) continue;
        if (event->value >= scenario->actors.count) {
            WS_PUSH(&story->task_names, ws_copy_text("host-root"));
            continue;
        }
        ws_name_scratch scratch;
        const char *name =
            ws_scenario_name(scenario, WS_NAME_ACTOR, (uint32_t)event->value, &scratch);
        bool helper = event->detail & WS_SPAWN_HELPER;
        uint32_t number = ++made[event->value][helper];
        WS_PUSH(&story->task_names, helper || number > 1
                                        ? ws_format("%s%c%u", name, helper ? '+' : '#', number)
                                        : ws_copy_text(name));
    }
    free(made);
}

void ws_story_open(ws_story *story, const ws_scenario *scenario, const ws_recording *recording,
                   bool as_written) {
    *story = (ws_story){.scenario = scenario, .recording = recording};
    story->lines = ws_alloc(scenario->statements.count, sizeof *story->lines);
    if (as_written) {
        for (size_t i = 0; i < scenario->statements.count; i++)
            story->lines[i] = scenario->statements.items[i].line;
    } else {
        ws_buffer unused;
        ws_scenario_print(ws_buffer_open(&unused), scenario, "", story->lines);
        free(ws_buffer_close(&unused));
    }
    name_tasks(story);
}

void ws_story_close(ws_story *story) {
    ws_name_list_free(&story->task_names);
    free(story->lines);
}

const char *ws_story_task(const ws_story *story, uint32_t task) {
    return task < story->task_names.count ? story->task_names.items[task] : "a task";
}

static const ws_statement *statement_of(const ws_story *story, const ws_event *event) {
    const ws_scenario *scenario = story->scenario;
    if (event->statement >= scenario->statements.count) return NULL;
    const ws_statement *statement = &scenario->statements.items[event->statement];
    return ws_op_starts_actor(statement->op) || statement->op == WS_OP_END ? NULL : statement;
}

uint32_t ws_story_line(const ws_story *story, const ws_entry *entry) {
    const ws_event *event = &entry->event;
    bool ends = event->kind == WS_EVENT_READY || event->kind == WS_EVENT_DROP;
    return statement_of(story, event) && !ends ? story->lines[event->statement] : 0;
}

static const char *name_in(const ws_story *story, const ws_event *event, ws_name_scratch *scratch) {
    const ws_statement *statement = statement_of(story, event);
    if (!statement || ws_op_forms[statement->op].name_space == WS_NAME_NONE) return "?";
    return ws_scenario_name(story->scenario, ws_op_forms[statement->op].name_space, statement->name,
                            scratch);
}

void ws_story_tell_said(FILE *out, const ws_story *story, const ws_event *say) {
    ws_name_scratch scratch;
    const char *text = name_in(story, say, &scratch);
    for (const char *mark = NULL; say->value && (mark = strstr(text, "{i}")); text = mark + 3)
        fprintf(out, "%.*s%" PRIu64, (int)(mark - text), text, say->value);
    fputs(text, out);
}

void ws_story_tell_actor(FILE *out, const ws_story *story, const ws_event *event) {
    ws_name_scratch scratch;
    uint32_t by = event->by;
    if (by == WS_BY_HOST || by == WS_BY_CLOCK)
        fputs(by == WS_BY_HOST ? "the host" : "a timer", out);
    else if (ws_by_task(by))
        fputs(ws_story_task(story, by), out);
    else
        fprintf(out, "outside %s",
                ws_scenario_name(story->scenario, WS_NAME_ACTOR, by - WS_BY_OUTSIDE(0), &scratch));
}

static bool is_waiting(const ws_event *event) {
    return event->kind == WS_EVENT_CLOCK ||
           (event->kind == WS_EVENT_IDLE && event->detail == WS_IDLE_PARKED);
}

/* Of a wait that is made of many short ones, only the start and the end are told. */
static bool is_amid_a_wait(const ws_story *story, const ws_entry *entry) {
    const ws_entry *first = story->recording->entries.items;
    const ws_entry *end = first + story->recording->entries.count;
    if (entry == first || !is_waiting(&entry[-1].event) || !is_waiting(&entry->event)) return false;
    for (const ws_entry *later = entry + 1; later < end && is_waiting(&later->event); later++)
        if (later->event.kind == entry->event.kind) return true;
    return false;
}

/* Its thread then only yields or blocks, as one that spins does by the dozen. */
static bool is_followed_by_handover(const ws_story *story, const ws_entry *entry) {
    const ws_recording *recording = story->recording;
    return entry + 1 < recording->entries.items + recording->entries.count &&
           entry[1].event.kind == WS_EVENT_THREAD_SWITCH && !entry[1].event.detail;
}

bool ws_story_is_worth_telling(const ws_story *story, const ws_entry *entry) {
    const ws_event *event = &entry->event;
    if (is_amid_a_wait(story, entry)) return false;
    switch (event->kind) {
    case WS_EVENT_CALL: return event->detail != WS_HOOK_CREATE;
    case WS_EVENT_RELEASE: {
        const ws_statement *statement = statement_of(story, event);
        return statement && statement->op == WS_OP_DETACH;
    }
    case WS_EVENT_IDLE: return event->detail != WS_IDLE_RETURNED;
    case WS_EVENT_TEARDOWN: return event->detail;
    case WS_EVENT_THREAD_SWITCH: return event->detail || !is_followed_by_handover(story, entry);
    case WS_EVENT_DELIVERED:
    case WS_EVENT_DROPPED:
    case WS_EVENT_STEP:
    case WS_EVENT_TIMER_OVERDUE:
    case WS_EVENT_END: return false;
    default: return true;
    }
}

static void tell_wake(FILE *out, const ws_story *story, const ws_event *event) {
    uint8_t detail = event->detail;
    bool itself = event->by == event->task;
    fprintf(out, " wakes %s", itself ? "itself" : ws_story_task(story, event->task));
    if (!itself) fputs(detail & WS_WAKE_CONSUMES ? " by value" : " by reference", out);
    if (!itself && (detail & WS_WAKE_IN_POLL)) fputs(", during its poll", out);
    if (detail & WS_WAKE_LATE)
        fputs("; it is too late to matter", out);
    else if (detail & WS_WAKE_STALE)
        fputs("; an older poll's waker owes nothing", out);
    else if (detail & WS_WAKE_REDUNDANT)
        fputs("; a poll was owed already", out);
}

static const char *state_remark(uint8_t state) {
    if (state & WS_TASK_DROPPED) return ", which has been dropped";
    if (state & WS_TASK_POLLING) return ", which is being polled";
    if (state & WS_TASK_READY) return ", which has finished";
    if (state & WS_TASK_CANCELLED) return ", which has been cancelled";
    return state & WS_TASK_OWED ? ", which is owed a poll" : ", which is parked";
}

/* Events whose subject is whoever acts. Returns false for the others. */
static bool tell_deed(FILE *out, const ws_story *story, const ws_event *event) {
    static const uint64_t deeds =
        1ULL << WS_EVENT_SPAWN | 1ULL << WS_EVENT_SPAWN_SKIPPED | 1ULL << WS_EVENT_WAKE |
        1ULL << WS_EVENT_CANCEL | 1ULL << WS_EVENT_RELEASE | 1ULL << WS_EVENT_GUARD |
        1ULL << WS_EVENT_FIRE | 1ULL << WS_EVENT_SAY | 1ULL << WS_EVENT_STEP |
        1ULL << WS_EVENT_KEEP_WAKER | 1ULL << WS_EVENT_DROP_WAKER | 1ULL << WS_EVENT_TIMER_SET |
        1ULL << WS_EVENT_WORK | 1ULL << WS_EVENT_LOCK | 1ULL << WS_EVENT_UNLOCK;
    if (!((deeds >> event->kind) & 1)) return false;
    ws_name_scratch scratch;
    const char *task = ws_story_task(story, event->task);
    const char *name = name_in(story, event, &scratch);
    uint8_t detail = event->detail;
    ws_story_tell_actor(out, story, event);
    switch (event->kind) {
    case WS_EVENT_SPAWN:
        fprintf(out, detail & WS_SPAWN_ROOT ? " makes the root, %s" : " spawns %s", task);
        if (detail & WS_SPAWN_LATE) fputs(", with the executor stopping or stopped", out);
        break;
    case WS_EVENT_SPAWN_SKIPPED:
        fputs(" skips a spawn that the executor could not take", out);
        break;
    case WS_EVENT_WAKE: tell_wake(out, story, event); break;
    case WS_EVENT_CANCEL: fprintf(out, " cancels %s%s", task, state_remark(detail)); break;
    case WS_EVENT_RELEASE:
        fprintf(out, " releases the handle of %s%s", task, state_remark(detail));
        break;
    case WS_EVENT_GUARD: fprintf(out, detail ? " runs a destructor" : " releases %s", name); break;
    case WS_EVENT_FIRE:
        fprintf(out, detail ? " runs out of fuel, so %s fires" : " fires %s", name);
        break;
    case WS_EVENT_SAY:
        fputs(" says \"", out);
        ws_story_tell_said(out, story, event);
        fputc('"', out);
        break;
    case WS_EVENT_STEP: fputs(" takes a step", out); break;
    case WS_EVENT_KEEP_WAKER: fputs(" keeps a clone of its waker", out); break;
    case WS_EVENT_DROP_WAKER: fprintf(out, " drops a waker of %s", task); break;
    case WS_EVENT_TIMER_SET:
        fprintf(out, " sets %s timer for %s", detail ? "the executor's" : "a",
                ws_duration_word(event->value).text);
        break;
    case WS_EVENT_WORK:
        fprintf(out, " has held its thread for %s in this poll",
                ws_duration_word(event->value).text);
        break;
    case WS_EVENT_LOCK: fprintf(out, detail ? " blocks on the lock %s" : " locks %s", name); break;
    default: fprintf(out, " unlocks %s", name); break;
    }
    return true;
}

static void tell_pending(FILE *out, const ws_story *story, const ws_event *event) {
    fprintf(out, "%s returns pending", ws_story_task(story, event->task));
    if (statement_of(story, event)) {
        fputs(" at `", out);
        ws_statement_print(out, story->scenario, event->statement);
        fputc('`', out);
    }
    if (event->detail & WS_PENDING_SILENT) fputs(", with no wake arranged", out);
    if (event->detail & WS_PENDING_LOCKED) fputs(", holding a lock", out);
}

static void tell_switch(FILE *out, const ws_story *story, const ws_entry *entry) {
    const ws_recording *recording = story->recording;
    bool follows = entry > recording->entries.items &&
                   entry < recording->entries.items + recording->entries.count;
    if (!entry->event.detail || !follows) {
        fprintf(out, "thread %u runs", entry->thread);
        return;
    }
    fprintf(out, "thread %u preempts thread %u", entry->thread, entry[-1].thread);
    if (entry->place) fprintf(out, " in %s", recording->notes.items + entry->place);
}

void ws_story_tell(FILE *out, const ws_story *story, const ws_entry *entry) {
    static const char *const idles[] = {"the executor is idle", "the executor is parked",
                                        "the executor spins", "a lock blocks the executor"};
    const ws_event *event = &entry->event;
    const char *task = ws_story_task(story, event->task);
    uint8_t detail = event->detail;
    if (tell_deed(out, story, event)) return;
    switch (event->kind) {
    case WS_EVENT_CALL: fprintf(out, "%s() is called", ws_hook_names[detail]); break;
    case WS_EVENT_RETURN: fprintf(out, "%s() returns", ws_hook_names[detail]); break;
    case WS_EVENT_DELIVERED: fprintf(out, "the call that woke or spawned %s returns", task); break;
    case WS_EVENT_POLL:
        fprintf(out, "the executor polls %s%s", task,
                (detail & ~WS_TASK_STOPPING) == WS_TASK_OWED ? "" : state_remark(detail));
        break;
    case WS_EVENT_PENDING: tell_pending(out, story, event); break;
    case WS_EVENT_READY: fprintf(out, "%s returns ready", task); break;
    case WS_EVENT_DROP:
        fprintf(out, "the executor drops %s%s", task,
                (detail & ~(WS_TASK_STOPPING | WS_TASK_CLOSED)) == WS_TASK_READY
                    ? ""
                    : state_remark(detail));
        break;
    case WS_EVENT_DROPPED: fprintf(out, "the destructors of %s end", task); break;
    case WS_EVENT_NOTE:
        fprintf(out, "note: %s", story->recording->notes.items + event->value);
        break;
    case WS_EVENT_TIMER_FIRE:
        fprintf(out, "%s fires the timer of %s", detail ? "the executor" : "the clock",
                event->task == WS_NONE ? "an outside actor" : task);
        break;
    case WS_EVENT_TIMER_OVERDUE: fprintf(out, "the timer of %s is overdue", task); break;
    case WS_EVENT_CLOCK: fputs("time passes", out); break;
    case WS_EVENT_IDLE: fputs(idles[detail], out); break;
    case WS_EVENT_TEARDOWN:
        fputs(detail ? "teardown begins, with polls owed" : "teardown begins", out);
        break;
    case WS_EVENT_END: fputs("the run ends", out); break;
    case WS_EVENT_THREAD_START: fprintf(out, "thread %" PRIu64 " is started", event->value); break;
    case WS_EVENT_THREAD_SWITCH: tell_switch(out, story, entry); break;
    case WS_EVENT_THREAD_EXIT: fprintf(out, "thread %u ends", entry->thread); break;
    default: ws_die("event %u has no words", event->kind);
    }
}

void ws_story_tell_row(FILE *out, const ws_story *story, const ws_entry *entry) {
    fprintf(out, "%9s  ", ws_duration_word(entry->time_ns).text);
    if (story->recording->has_threads) fprintf(out, "T%-2u ", entry->thread);
    ws_story_tell(out, story, entry);
    uint32_t line = ws_story_line(story, entry);
    if (line && entry->event.kind != WS_EVENT_POLL) fprintf(out, " (line %u)", line);
}
