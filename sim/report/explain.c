#include "report/explain.h"

#include "campaign/target.h"
#include "core/words.h"
#include "scenario/print.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    FILE *out;
    const ws_story *story;
    const ws_finding *finding;
    const char *task;
    const ws_entry *first, *end; /* The entries up to the finding. */
    const ws_entry *debt;
} account;

static bool made_debt(ws_kind kind, const ws_event *event) {
    if (kind == WS_TIMER_MISSED || kind == WS_TIMER_EARLY) return event->kind == WS_EVENT_TIMER_SET;
    if (kind == WS_LOST_WAKEUP || kind == WS_STARVATION)
        return event->kind == WS_EVENT_SPAWN ||
               (event->kind == WS_EVENT_WAKE && (event->detail & WS_WAKE_OWES));
    if (kind == WS_DOUBLE_DROP || kind == WS_POLL_AFTER_DROP)
        return event->kind == WS_EVENT_DROP && !(event->detail & WS_TASK_DROPPED);
    if (kind == WS_POLL_AFTER_READY) return event->kind == WS_EVENT_READY;
    if (kind == WS_OVERLAPPING_POLL || kind == WS_DROP_DURING_POLL)
        return event->kind == WS_EVENT_POLL && !(event->detail & WS_TASK_POLLING);
    return kind == WS_MISSING_DROP &&
           (event->kind == WS_EVENT_READY ||
            (event->kind == WS_EVENT_CANCEL &&
             !(event->detail & (WS_TASK_READY | WS_TASK_CANCELLED | WS_TASK_STOPPING))));
}

const ws_entry *ws_find_debt(const ws_story *story, ws_kind kind) {
    const ws_finding *finding = &story->recording->ending.verdict.findings[kind];
    if (finding->when == WS_WHEN_TIMER_DUE) kind = WS_TIMER_MISSED;
    for (size_t i = finding->events; i > 0 && !story->recording->truncated; i--) {
        const ws_entry *entry = &story->recording->entries.items[i - 1];
        if (entry->event.task == finding->task && made_debt(kind, &entry->event)) return entry;
    }
    return NULL;
}

static void tell_when_and_where(const account *a, const ws_entry *entry) {
    fprintf(a->out, " at %s", ws_duration_word(entry->time_ns).text);
    uint32_t line = ws_story_line(a->story, entry);
    if (!line) return;
    fputs(" (`", a->out);
    ws_statement_print(a->out, a->story->scenario, entry->event.statement);
    fprintf(a->out, "`, line %u)", line);
}

static void tell_debt(const account *a) {
    if (!a->debt) {
        fprintf(a->out, "Task %s was owed a poll. ", a->task);
        return;
    }
    const ws_event *event = &a->debt->event;
    if (event->kind == WS_EVENT_WAKE && event->by == event->task) {
        fprintf(a->out, "Task %s woke itself", a->task);
    } else {
        fprintf(a->out, "Task %s was %s by ", a->task,
                event->kind == WS_EVENT_SPAWN ? "spawned" : "woken");
        ws_story_tell_actor(a->out, a->story, event);
    }
    tell_when_and_where(a, a->debt);
    if (event->kind == WS_EVENT_WAKE)
        fputs(event->detail & WS_WAKE_IN_POLL ? ", during its own poll" : ", while it was parked",
              a->out);
    fputs(", so it was owed a poll. ", a->out);
}

/* Says what was polled since the debt, and returns false if nothing was. */
static bool tell_polls_since(const account *a) {
    size_t tasks = a->story->task_names.count;
    uint32_t *polls = ws_alloc(tasks, sizeof *polls);
    uint64_t total = 0;
    uint32_t most = 0;
    for (const ws_entry *entry = a->debt; entry && entry < a->end; entry++) {
        uint32_t task = entry->event.task;
        if (entry->event.kind != WS_EVENT_POLL || task == a->finding->task || task >= tasks)
            continue;
        if (++polls[task] > polls[most]) most = task;
        total++;
    }
    if (total && polls[most] == total)
        fprintf(a->out, "polled %s %s%s", ws_story_task(a->story, most),
                total < 3 ? (total == 1 ? "once" : "twice") : ws_count_word(total).text,
                total < 3 ? "" : " times");
    else if (total && polls[most] > 1)
        fprintf(a->out, "made %s other polls, %s of them of %s", ws_count_word(total).text,
                ws_count_word(polls[most]).text, ws_story_task(a->story, most));
    else if (total)
        fprintf(a->out, "polled %s other tasks", ws_count_word(total).text);
    free(polls);
    return total;
}

static const char *idle_clause(ws_when when) {
    switch (when) {
    case WS_WHEN_RETURNED: return "returned from run()";
    case WS_WHEN_PARKED: return "stayed parked";
    case WS_WHEN_SPINNING: return "went on spinning";
    case WS_WHEN_BLOCK_ON_RETURNED: return "returned from block_on()";
    case WS_WHEN_DESTROYED: return "returned from destroy()";
    default: return "went on polling";
    }
}

static void explain_lost_wakeup(const account *a) {
    tell_debt(a);
    fputs("Instead the executor ", a->out);
    if (tell_polls_since(a)) fputs(", and then ", a->out);
    fprintf(a->out, "%s without polling %s.", idle_clause(a->finding->when), a->task);
}

static void explain_starvation(const account *a) {
    tell_debt(a);
    fputs("Before getting to it, the executor ", a->out);
    if (!tell_polls_since(a))
        fprintf(a->out, "made %s other polls", ws_count_word(a->finding->amount).text);
    if (a->finding->when == WS_WHEN_ROUND_ROBIN)
        fputs(
            ". It declares WS_FAIR_ROUND_ROBIN, under which no task is polled twice while another "
            "waits.",
            a->out);
    else
        fprintf(a->out, ". Its starvation bound is %s polls.",
                ws_count_word(a->finding->limit).text);
}

static void explain_missing_drop(const account *a) {
    if (a->debt && a->debt->event.kind == WS_EVENT_CANCEL) {
        fprintf(a->out, "Task %s was cancelled by ", a->task);
        ws_story_tell_actor(a->out, a->story, &a->debt->event);
        tell_when_and_where(a, a->debt);
    } else if (a->debt) {
        fprintf(a->out, "Task %s returned ready", a->task);
        tell_when_and_where(a, a->debt);
    } else {
        fprintf(a->out, "Task %s had not finished", a->task);
    }
    fprintf(a->out,
            ". The executor %s without calling ws_task_drop on it, so its destructors had not run.",
            idle_clause(a->finding->when));
}

static void explain_lifecycle(const account *a, const char *earlier, const char *fault) {
    fprintf(a->out, "Task %s %s", a->task, earlier);
    if (a->debt) fprintf(a->out, " at %s", ws_duration_word(a->debt->time_ns).text);
    fprintf(a->out, ", and the executor %s.", fault);
}

static void explain_timer(const account *a, ws_kind kind) {
    const ws_finding *finding = a->finding;
    fprintf(a->out, "Task %s set a timer", a->task);
    if (a->debt) {
        tell_when_and_where(a, a->debt);
        fprintf(a->out, ", due at %s", ws_duration_word(a->debt->event.value).text);
    }
    if (kind == WS_TIMER_EARLY)
        fprintf(a->out, ". The executor fired it %s too soon.%s",
                ws_duration_word(finding->amount).text,
                finding->amount == 1 ? " That was its first look at the clock, which was stopped "
                                       "there on purpose, so it may be off by much more."
                                     : "");
    else if (kind == WS_STARVATION)
        fprintf(a->out,
                ". The loop kept it waiting for %s while it made other callbacks. Its starvation "
                "bound is %s polls.",
                ws_duration_word(finding->amount).text, ws_count_word(finding->limit).text);
    else
        fprintf(a->out,
                ". %s after that, the executor %s without firing it. Its timer slack is %s.",
                ws_duration_word(finding->amount).text, idle_clause(finding->when),
                ws_duration_word(finding->limit).text);
}

static void explain_at_last_entry(const account *a, const char *deed, const char *consequence) {
    fprintf(a->out, "Task %s %s", a->task, deed);
    if (a->end != a->first) tell_when_and_where(a, a->end - 1);
    fprintf(a->out, ". %s", consequence);
}

static void explain_nondeterminism(const account *a) {
    const ws_ending *ending = &a->story->recording->ending;
    fputs("Two runs of the same scenario and schedule went differently, so the code depends on "
          "something outside the simulation, such as the CPU's time stamp, a file or an address.",
          a->out);
    if (!ending->diverged || a->end == a->first) return;
    fputs(" Where in one ", a->out);
    ws_story_tell(a->out, a->story, a->end - 1);
    fputs(", in the other ", a->out);
    ws_story_tell(a->out, a->story, &ending->divergence);
    fputc('.', a->out);
}

static void explain_waivers(FILE *out, uint32_t waivers) {
    for (size_t bit = 0; bit < WS_COUNT(ws_flag_names); bit++) {
        if (!((waivers >> bit) & 1)) continue;
        fprintf(out,
                1U << bit == WS_LOCAL_TASKS ? "\nIf that is by design, do not declare %s."
                                            : "\nIf that is by design, declare %s.",
                ws_flag_names[bit]);
    }
}

static void explain_kind(const account *a, ws_kind kind) {
    const ws_finding *finding = a->finding;
    FILE *out = a->out;
    switch (kind) {
    case WS_LOST_WAKEUP: explain_lost_wakeup(a); break;
    case WS_STARVATION:
        if (finding->when == WS_WHEN_TIMER_DUE)
            explain_timer(a, kind);
        else
            explain_starvation(a);
        break;
    case WS_MISSING_DROP: explain_missing_drop(a); break;
    case WS_BUSY_SPIN:
        fprintf(
            out,
            "The executor made over %s polls in a row that nobody had asked for and that "
            "made no progress, the last of task %s. It should have gone idle until a wake came.",
            ws_count_word(finding->limit).text, a->task);
        break;
    case WS_DOUBLE_DROP: explain_lifecycle(a, "was dropped", "dropped it again"); break;
    case WS_POLL_AFTER_READY: explain_lifecycle(a, "returned ready", "polled it again"); break;
    case WS_POLL_AFTER_DROP: explain_lifecycle(a, "was dropped", "polled it afterwards"); break;
    case WS_DROP_DURING_POLL:
        explain_lifecycle(a, "began a poll", "dropped it before that poll had returned");
        break;
    case WS_OVERLAPPING_POLL:
        explain_lifecycle(a, "began a poll", "polled it again before that poll had returned");
        break;
    case WS_WRONG_THREAD:
        fprintf(out,
                "Task %s was %s on thread %s, but the executor promises to keep its tasks on the "
                "thread that created it.",
                a->task,
                a->end != a->first && a->end[-1].event.kind == WS_EVENT_DROP ? "dropped" : "polled",
                ws_count_word(finding->amount).text);
        break;
    case WS_EARLY_DROP:
        explain_at_last_entry(
            a, "was dropped unfinished",
            "Nobody had cancelled it or stopped the executor, and it could still be "
            "woken. An executor that has no room for more tasks should declare max_live_tasks.");
        break;
    case WS_TIMER_MISSED:
    case WS_TIMER_EARLY: explain_timer(a, kind); break;
    case WS_NONDETERMINISM: explain_nondeterminism(a); break;
    case WS_SILENT_PENDING:
        explain_at_last_entry(a, "returned pending",
                              "It had neither woken itself nor left its waker with anything, so no "
                              "executor has to poll it again.");
        break;
    case WS_HOG:
        explain_at_last_entry(a, "finished a slow step", "");
        fprintf(
            out,
            "It had held its thread for %s in one poll while other tasks waited. The limit is %s.",
            ws_duration_word(finding->amount).text, ws_duration_word(finding->limit).text);
        break;
    case WS_LOCK_ACROSS_AWAIT:
        explain_at_last_entry(a, "returned pending",
                              "It still held a blocking lock. Any task that wants that lock blocks "
                              "the thread which would release it.");
        break;
    default:
        fputs(finding->when == WS_WHEN_LOCKED
                  ? "A task blocks its thread on a lock that nobody can release."
                  : a->story->recording->ending.fault.message,
              out);
        break;
    }
}

void ws_explain(FILE *out, const ws_story *story, ws_kind kind) {
    const ws_recording *recording = story->recording;
    const ws_finding *finding = &recording->ending.verdict.findings[kind];
    if (!(recording->ending.verdict.kinds & WS_KIND_BIT(kind))) {
        fputs("A run had a finding that the same scenario and schedule did not have again, so the "
              "code depends on something outside the simulation.",
              out);
        return;
    }
    account a = {out,
                 story,
                 finding,
                 ws_story_task(story, finding->task),
                 recording->entries.items,
                 recording->entries.items,
                 ws_find_debt(story, kind)};
    if (a.first && !recording->truncated) a.end += finding->events;
    explain_kind(&a, kind);
    explain_waivers(out, recording->ending.waivers[kind]);
}
