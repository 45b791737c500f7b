#include "campaign/bugs.h"

#include "campaign/process.h"
#include "campaign/shrink.h"
#include "campaign/trace.h"
#include "core/hash.h"
#include "world/endless.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PREEMPTIONS_WHEN_SHRUNK = 8 };

uint32_t ws_bugs_explain(const ws_bug_list *list, const ws_cause *cause) {
    for (size_t i = 0; i < list->known.count; i++)
        if (ws_cause_explains(&list->known.items[i].cause, cause)) return list->known.items[i].bug;
    return WS_NONE;
}

/* The target's name and options are part of it, so that campaigns can share a folder. */
char *ws_bug_path(const char *folder, const ws_bug *bug, const char *extension) {
    const ws_target *target = ws_loaded_target();
    const char *name = target->name;
    const char *file = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    char stem[40];
    snprintf(stem, sizeof stem, "%.*s",
             (int)(strrchr(file, '.') ? (size_t)(strrchr(file, '.') - file) : strlen(file)), file);
    for (char *letter = stem; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && *letter != '_') *letter = '-';
    uint64_t variant = 0;
    for (size_t i = 0; i < target->options.count; i++)
        variant = ws_hash_text(target->options.items[i], variant);
    for (size_t i = 0; i < target->arguments.count; i++)
        variant = ws_hash_text(target->arguments.items[i], variant);
    return ws_format("%s%s%s-%.8s-%s%s%.*s.%s", folder,
                     folder[strlen(folder) - 1] == '/' ? "" : "/", ws_kind_names[bug->cause.kind],
                     ws_hex_word(bug->fingerprint).text, stem, variant ? "-" : "", variant ? 6 : 0,
                     ws_hex_word(variant).text, extension);
}

/* Settles its fingerprint, and saves its trace unless it has one. */
static void save(ws_bug_list *list, ws_bug *bug) {
    bug->fingerprint = ws_cause_fingerprint(&bug->cause);
    if (!list->out || bug->trace) return;
    ws_trace trace = {.has_finding = true,
                      .kind = bug->cause.kind,
                      .fingerprint = bug->fingerprint,
                      .hash = ws_recorded_outcome(&bug->recording)->hash};
    ws_trace_begin(&trace, &bug->example);
    bug->trace = ws_bug_path(list->out, bug, "wkt");
    if (ws_trace_save(&trace, bug->trace) != WS_OK) {
        if (!list->save_error) list->save_error = ws_copy_text(ws_error_message());
        free(bug->trace);
        bug->trace = NULL;
    }
    ws_trace_free(&trace);
}

static void free_bug(ws_bug *bug) {
    ws_case_free(&bug->example);
    ws_recording_free(&bug->recording);
    free(bug->other_forms.items);
    free(bug->trace);
}

static void inherit_forms(ws_bug *heir, const ws_bug *folded) {
    WS_PUSH(&heir->other_forms, folded->cause);
    for (size_t i = 0; i < folded->other_forms.count; i++)
        WS_PUSH(&heir->other_forms, folded->other_forms.items[i]);
}

static bool recording_has(const ws_recording *recording, uint32_t kind) {
    return ws_recorded_outcome(recording)->kinds & WS_KIND_BIT(kind);
}

static void record_example(ws_bug *bug) {
    ws_choice_source choices = ws_case_choices(&bug->example);
    ws_endless_distrust(bug->cause.kind == WS_HANG);
    ws_record(&bug->recording, &bug->example.scenario, &choices, WS_KIND_BIT(bug->cause.kind));
    ws_endless_distrust(false);
}

static ws_bug *first_of_kind(const ws_bug_list *list, ws_kind kind) {
    for (size_t i = 0; i < list->bugs.count; i++)
        if (list->bugs.items[i].cause.kind == kind) return &list->bugs.items[i];
    return NULL;
}

bool ws_bugs_have(const ws_bug_list *list, ws_kind kind) {
    return first_of_kind(list, kind) != NULL;
}

/* Fills in the bug's example, cause and recording. Returns false if there is nothing to it. */
static bool study(ws_bug_list *list, const ws_failure *failure, ws_bug *bug) {
    uint32_t kind = failure->cause.kind;
    ws_record(&bug->recording, failure->scenario, &failure->choices, WS_KIND_BIT(kind));
    if (!recording_has(&bug->recording, kind)) {
        bool was_killed =
            kind == WS_CRASH && failure->cause.site == ws_hash_text(WS_SITE_OF_DEATH, 0);
        list->lost_a_worker |= was_killed;
        if (kind == WS_HANG || was_killed) return false;
        bug->cause = (ws_cause){.kind = WS_NONDETERMINISM}; /* It failed once, and not again. */
    }
    ws_scenario_copy(&bug->example.scenario, failure->scenario);
    ws_schedule_copy(&bug->example.schedule, &bug->recording.schedule);
    ws_case unshrunk = {0};
    if (kind == WS_HANG) ws_case_copy(&unshrunk, &bug->example);
    if (bug->cause.kind == kind || ws_bugs_explain(list, &bug->cause) == WS_NONE)
        ws_shrink(&bug->example, &bug->cause);
    record_example(bug);
    /* A loop that has once been endless is not waited out again until now, and may only be slow. */
    if (kind == WS_HANG && !recording_has(&bug->recording, kind)) {
        ws_case_copy(&bug->example, &unshrunk);
        bug->cause = failure->cause;
        record_example(bug);
    }
    ws_case_free(&unshrunk);
    return kind != WS_HANG || recording_has(&bug->recording, kind);
}

static uint64_t size_of(const ws_bug *bug) {
    return bug->example.scenario.statements.count + 3 * bug->recording.preemptions;
}

/* A rare race can defeat the shrinker, and what it then seems to need means little. */
static bool is_unshrunk(const ws_bug *bug) {
    return bug->recording.preemptions > PREEMPTIONS_WHEN_SHRUNK && !bug->cause.site;
}

static bool is_better_example(const ws_bug *a, const ws_bug *b) {
    if (is_unshrunk(a) != is_unshrunk(b)) return is_unshrunk(b);
    if (ws_cause_fingerprint(&a->cause) != ws_cause_fingerprint(&b->cause))
        return ws_cause_is_simpler(&a->cause, &b->cause);
    return size_of(a) < size_of(b);
}

/* Folds one bug of the list into `into`, which is not in it yet and is known as WS_NONE. */
static void absorb(ws_bug_list *list, uint32_t number, ws_bug *into) {
    ws_bug other = list->bugs.items[number];
    uint64_t count = into->count + other.count;
    if (!is_better_example(into, &other)) {
        ws_bug worse = *into;
        *into = other;
        other = worse;
    }
    into->count = count;
    inherit_forms(into, &other);
    save(list, into); /* First, in case we are killed. */
    if (other.trace && into->trace && strcmp(other.trace, into->trace) != 0) unlink(other.trace);
    free_bug(&other);
    list->bugs.items[number] = list->bugs.items[--list->bugs.count];
    for (size_t i = 0; i < list->known.count; i++) {
        uint32_t *bug = &list->known.items[i].bug;
        if (*bug == number)
            *bug = WS_NONE;
        else if (*bug == list->bugs.count)
            *bug = number;
    }
}

static uint32_t waivers_of(const ws_bug *bug) {
    return bug->recording.ending.waivers[bug->cause.kind];
}

/* The example may need more than its bug's cause says, since that has been generalised. */
static bool explains_example(const ws_bug *bug, const ws_bug *other) {
    return bug->cause.traits && recording_has(&other->recording, other->cause.kind) &&
           ws_cause_explains(&bug->cause,
                             &other->recording.ending.diagnosis.causes[other->cause.kind]);
}

/* Reasons to take two bugs for one, whatever their causes. */
static bool look_alike(const ws_bug *a, const ws_bug *b) {
    if (a->cause.kind != b->cause.kind) return false;
    /* To whoever reads them, findings that one flag waives are one decision to make. */
    if (is_unshrunk(a) || is_unshrunk(b) || (waivers_of(a) & waivers_of(b))) return true;
    if (explains_example(a, b) || explains_example(b, a)) return true;
    /* A race that needs nothing unusual can strike whatever else is going on. */
    if (a->recording.preemptions && b->recording.preemptions && a->cause.site == b->cause.site &&
        !(a->cause.traits && b->cause.traits))
        return true;
    const char *waiting = a->recording.ending.fault.site;
    return a->cause.kind == WS_DEADLOCK && *waiting &&
           !strcmp(waiting, b->recording.ending.fault.site);
}

static uint32_t first_match(const ws_bug_list *list, const ws_bug *bug, const ws_cause *cause) {
    for (uint32_t i = 0; i < list->bugs.count; i++)
        if (look_alike(&list->bugs.items[i], bug)) return i;
    for (size_t i = 0; i < list->known.count; i++) {
        const ws_known_cause *known = &list->known.items[i];
        if (known->shrunk && known->bug != WS_NONE && ws_causes_match(&known->cause, cause))
            return known->bug;
    }
    return WS_NONE;
}

/* A cause that a more general one explains is forgotten, or it would hide other bugs. */
static void learn(ws_bug_list *list, const ws_cause *cause, bool shrunk, uint32_t bug) {
    if (ws_bugs_explain(list, cause) != WS_NONE) return;
    size_t kept = 0;
    for (size_t i = 0; i < list->known.count; i++) {
        const ws_known_cause *known = &list->known.items[i];
        if (!shrunk || known->bug != bug || !ws_cause_explains(cause, &known->cause))
            list->known.items[kept++] = *known;
    }
    list->known.count = kept;
    WS_PUSH(&list->known, (ws_known_cause){*cause, bug, shrunk});
}

static uint64_t children_cpu_ns(void) {
    struct rusage used;
    getrusage(RUSAGE_CHILDREN, &used);
    return (uint64_t)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) * WS_SECOND +
           (uint64_t)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) * WS_US;
}

uint32_t ws_bugs_admit(ws_bug_list *list, const ws_failure *failure) {
    ws_bug bug = {.cause = failure->cause,
                  .has_seed = failure->choices.seeded_kinds == WS_CHOICES_ALL,
                  .seed = failure->choices.seed,
                  .origin = failure->origin};
    uint64_t began_ns = children_cpu_ns();
    bool is_real = study(list, failure, &bug);
    list->cpu_ns += children_cpu_ns() - began_ns;
    if (!is_real) {
        free_bug(&bug);
        return WS_NONE;
    }
    const ws_cause shrunk = bug.cause;
    for (uint32_t match = 0; (match = first_match(list, &bug, &shrunk)) != WS_NONE;)
        absorb(list, match, &bug);
    save(list, &bug);
    uint32_t number = (uint32_t)list->bugs.count;
    WS_PUSH(&list->bugs, bug);
    for (size_t i = 0; i < list->known.count; i++)
        if (list->known.items[i].bug == WS_NONE) list->known.items[i].bug = number;
    learn(list, &shrunk, true, number);
    learn(list, &failure->cause, false, number);
    return number;
}

static void replay_quietly(void *path) {
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    execl("/proc/self/exe", "wakesim", "replay", "--exact", "--", path, (char *)NULL);
}

static int compare_bugs(const void *left, const void *right) {
    const ws_bug *a = left;
    const ws_bug *b = right;
    if (a->cause.kind != b->cause.kind) return a->cause.kind < b->cause.kind ? -1 : 1;
    return (a->fingerprint > b->fingerprint) - (a->fingerprint < b->fingerprint);
}

/* A wake that is lost, and then made good by a later one, looks like starvation. */
static bool may_be_rescued_wake(const ws_bug *bug) {
    if (bug->cause.kind != WS_STARVATION) return false;
    const ws_recording *recording = &bug->recording;
    const ws_finding *finding = &recording->ending.verdict.findings[WS_STARVATION];
    for (size_t i = finding->events; i > 0; i--) {
        const ws_event *event = &recording->entries.items[i - 1].event;
        if (event->kind == WS_EVENT_WAKE && event->task == finding->task)
            return !(event->detail & WS_WAKE_OWES);
    }
    return false;
}

bool ws_bugs_count(ws_bug_list *list, ws_failure failure, const ws_diagnosis *diagnosis,
                   uint32_t kinds, ws_bug_test *stops_at) {
    bool stops = false;
    for (kinds &= diagnosis->outcome.kinds; kinds; kinds &= kinds - 1) {
        failure.cause = diagnosis->causes[__builtin_ctz(kinds)];
        uint32_t number = ws_bugs_explain(list, &failure.cause);
        if (number == WS_NONE && list->bugs.count < WS_BUGS_MAX)
            number = ws_bugs_admit(list, &failure);
        if (number == WS_NONE) continue;
        ws_bug *bug = &list->bugs.items[number];
        bug->count++;
        /* One that will be folded away is no reason to stop, or the campaign could end clean. */
        bool stays = !may_be_rescued_wake(bug) || !ws_bugs_have(list, WS_LOST_WAKEUP);
        bug->ended_campaign |= stays && stops_at && stops_at(bug);
        stops |= bug->ended_campaign;
    }
    return stops || list->bugs.count >= WS_BUGS_MAX;
}

static void fold_rescued_wakes(ws_bug_list *list) {
    for (size_t i = list->bugs.count; i-- > 0 && ws_bugs_have(list, WS_LOST_WAKEUP);) {
        ws_bug *bug = &list->bugs.items[i];
        if (bug->ended_campaign || !may_be_rescued_wake(bug)) continue;
        inherit_forms(first_of_kind(list, WS_LOST_WAKEUP), bug);
        if (bug->trace) unlink(bug->trace);
        free_bug(bug);
        *bug = list->bugs.items[--list->bugs.count];
    }
}

void ws_bugs_finish(ws_bug_list *list) {
    fold_rescued_wakes(list);
    for (size_t i = 0; i < list->bugs.count; i++) {
        ws_bug *bug = &list->bugs.items[i];
        if (!bug->trace) continue;
        int status = ws_isolate(replay_quietly, bug->trace);
        bug->replay_failed =
            WIFEXITED(status) ? WEXITSTATUS(status) != WS_EXIT_FINDINGS : !ws_is_interrupted();
    }
    if (list->bugs.count) qsort(list->bugs.items, list->bugs.count, sizeof(ws_bug), compare_bugs);
    list->known.count = 0;
}

void ws_bugs_free(ws_bug_list *list) {
    for (size_t i = 0; i < list->bugs.count; i++) free_bug(&list->bugs.items[i]);
    free(list->bugs.items);
    free(list->known.items);
    free(list->save_error);
    *list = (ws_bug_list){0};
}
