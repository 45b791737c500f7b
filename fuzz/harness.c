#include "harness.h"

#include "campaign/fuzz_board.h"
#include "cli/target_flags.h"
#include "core/words.h"
#include "report/finding.h"
#include "report/text.h"
#include "world/crash.h"
#include "world/strategy.h"
#include "world/world.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    EVENTS_FOR_INPUT = 16384, /* No further schedule is tried after so many. */
    SAME_RUNS_ENOUGH = 2
};

static struct {
    const char *program, *board, *out;
    uint64_t job;
    uint32_t ignored_kinds;
    bool brief;
} settings = {.out = "wakesim-out"};

/* Without a campaign, these are our own. */
static ws_fuzz_board *board;
static ws_fuzz_slot *slot;
static ws_fuzz_case decoded;

static const ws_flag flags[] = {
    {"executor", "NAME", "A built-in or a plug-in. Default: this program's path with .so.",
     ws_read_text, (void *)&ws_cli_target.name, 0},
    {"program", "FILE", "A threaded program instead.", ws_read_text, (void *)&settings.program, 0},
    {"argument", "TEXT", "For that program's main. May be repeated.", ws_read_texts,
     &ws_cli_target.arguments, 0},
    {"ignore", "KIND", "Go on past this kind of finding. May be repeated.", ws_read_kinds,
     &settings.ignored_kinds, 0},
    {"out", "DIR", "The folder for traces. Default wakesim-out.", ws_read_text,
     (void *)&settings.out, 0},
    {"brief", NULL, "Abort at a finding without shrinking it.", ws_read_switch, &settings.brief, 0},
    {"board", "FILE", "For 'wakesim fuzz': the memory that it shares with us.", ws_read_text,
     (void *)&settings.board, 0},
    {"job", "N", "For 'wakesim fuzz': our place there.", ws_read_number, &settings.job, 0},
    {0}};

static const ws_command command = {
    .name = "ENGINE",
    .operands = "--executor=NAME [--FLAG=VALUE...] [THE ENGINE'S ARGUMENTS]",
    .summary = "The harness that 'wakesim fuzz' runs. By itself, it aborts at the first finding.",
    .details = "Join each flag to its value with '='.",
    .flags = {flags, ws_generator_flags, ws_target_flags}};

static ws_status join_campaign(void) {
    struct stat facts;
    int file = open(settings.board, O_RDWR | O_CLOEXEC);
    if (file < 0 || fstat(file, &facts) != 0)
        return ws_error(WS_ERR_SYSTEM, "%s: %s", settings.board, strerror(errno));
    size_t size = (size_t)facts.st_size;
    board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (board == MAP_FAILED || size < sizeof *board ||
        settings.job >= (size - sizeof *board) / sizeof *slot)
        return ws_error(WS_ERR_INPUT, "%s is not a campaign's board", settings.board);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return ws_strategy_select(board->strategy);
}

static void stand_alone(void) {
    board = ws_map(sizeof *board + sizeof *slot, false);
    board->generator = ws_cli_workload.generator;
    board->kinds = WS_KINDS_ALL & ~settings.ignored_kinds;
    board->feedback = WS_FEEDBACK_BOTH;
    board->slots[0].quota = UINT64_MAX;
    settings.job = 0;
}

static ws_status load(int argc, char **argv) {
    static WS_LIST(char *) ours;
    static ws_invocation invocation;
    for (int i = 0; i < argc; i++)
        if (i == 0 || !strncmp(argv[i], "--", 2)) WS_PUSH(&ours, argv[i]);
    bool wants_help = false;
    WS_TRY(ws_command_parse(&command, (int)ours.count, ours.items, &invocation, &wants_help));
    if (wants_help) {
        ws_command_print_help(stdout, &command);
        exit(WS_EXIT_CLEAN);
    }
    if (settings.board)
        WS_TRY(join_campaign());
    else
        stand_alone();
    slot = &board->slots[settings.job];

    ws_cli_target.is_program = settings.program != NULL;
    if (settings.program) ws_cli_target.name = settings.program;
    if (!ws_cli_target.name) {
        ws_cli_target.name = ws_format("%s.so", argv[0]);
        if (access(ws_cli_target.name, F_OK) != 0)
            return ws_error(WS_ERR_INPUT, "name an executor with --executor=NAME; see --help");
    }
    ws_cli_target.ignore_races = !(board->kinds & WS_KIND_BIT(WS_DATA_RACE));
    return ws_target_load(&ws_cli_target);
}

void ws_harness_load(int argc, char **argv) {
    /* libFuzzer sets no handler where it finds one, so the world's must come after the engine's. */
    static const int signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    struct sigaction before[WS_COUNT(signals)];
    for (size_t i = 0; i < WS_COUNT(signals); i++) sigaction(signals[i], NULL, &before[i]);
    ws_status status = load(argc, argv);
    if (status != WS_OK) _exit((int)ws_complain(status));
    for (size_t i = 0; i < WS_COUNT(signals); i++) sigaction(signals[i], &before[i], NULL);
}

static void tell_campaign(int signal) {
    if (kill(board->campaign, signal) != 0) _exit(WS_EXIT_CLEAN); /* It has been killed. */
}

static void await_campaign(void) {
    tell_campaign(SIGCHLD);
    for (; slot->holds_failure && !board->stop; tell_campaign(0)) usleep(500);
}

void ws_harness_begin(void) {
    ws_crash_catch();
    memcpy(ws_chances, slot->totals.chances, sizeof ws_chances);
    if (!settings.board) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (slot->running) ws_fuzz_blame_death(board, slot);
    await_campaign();
}

static void report_and_abort(const ws_choice_source *choices, const ws_diagnosis *diagnosis) {
    if (settings.brief) abort();
    ws_bug_list list = {.out = settings.out};
    for (uint32_t kinds = diagnosis->outcome.kinds & board->kinds; kinds; kinds &= kinds - 1)
        ws_bugs_admit(&list, &(ws_failure){&decoded.run.scenario, *choices,
                                           diagnosis->causes[__builtin_ctz(kinds)], NULL});
    for (size_t i = 0; i < list.bugs.count; i++) {
        list.bugs.items[i].has_seed = false;
        ws_print_finding(stderr, ws_bug_json(&list.bugs.items[i]));
    }
    if (list.save_error) fprintf(stderr, "wakesim: %s\n", list.save_error);
    if (list.bugs.count) abort();
    ws_bugs_free(&list);
}

/* With no campaign to read the totals, fuzzing would go on in vain, and look clean. */
static void report_unjudged(ws_run_end end) {
    if (end == WS_RUN_CUT_SHORT && slot->totals.cut_short > 1) return;
    fprintf(stderr, "wakesim: a run could not be judged: %s\n", ws_world_fault()->message);
    if (end == WS_RUN_UNCONTROLLED) _exit(WS_EXIT_INCONCLUSIVE);
}

static ws_outcome run_once(uint32_t attempt, uint8_t *counters) {
    const ws_choice_source choices = ws_fuzz_choices(&decoded, attempt);
    ws_diagnosis diagnosis;
    slot->run.attempt = attempt;
    atomic_store_explicit(&slot->running, true, memory_order_relaxed);
    /* Watching states nearly doubles a run's cost, and further schedules seldom show new ones. */
    bool watched = attempt == 0 || ws_target_has_threads();
    ws_feedback_begin(counters, board->feedback & (watched ? WS_FEEDBACK_BOTH : WS_FEEDBACK_CODE));
    ws_outcome outcome = diagnosis.outcome = ws_run(&decoded.run.scenario, &choices);
    ws_feedback_end();
    if (outcome.kinds ? outcome.kinds & board->kinds : slot->totals.runs % WS_REPEAT_ONE_IN == 0)
        ws_look_closer(&decoded.run.scenario, &choices, board->kinds, &diagnosis);
    atomic_store_explicit(&slot->running, false, memory_order_relaxed);
    ws_totals_count(&slot->totals, &diagnosis.outcome, board->kinds);
    memcpy(slot->totals.chances, ws_chances, sizeof ws_chances);
    if (outcome.end != WS_RUN_JUDGED && !settings.board) report_unjudged(outcome.end);
    if (!diagnosis.outcome.kinds || ws_fuzz_count_known(board, &diagnosis)) return outcome;
    if (settings.board) {
        slot->failure = diagnosis;
        slot->holds_failure = true;
    } else {
        report_and_abort(&choices, &diagnosis);
    }
    return outcome;
}

static bool had_a_choice(void) {
    uint32_t made = 0;
    for (size_t kind = 0; kind < WS_CHOICE_KINDS; kind++) made |= ws_choices.made[kind];
    return made != 0;
}

/* Handing back half a run's feedback would only mislead the engine, which is about to be ended. */
static void rest_if_done(void) {
    if (!board->stop && slot->totals.runs < slot->quota) return;
    tell_campaign(SIGCHLD);
    for (;;) pause();
}

void ws_harness_run(const uint8_t *bytes, size_t size, uint32_t schedules,
                    uint8_t counters[WS_COUNTERS]) {
    size = WS_MIN(size, WS_INPUT_BYTES_MAX);
    counters[0] = 1; /* An engine gives up on a target that shows nothing at all. */
    rest_if_done();
    if (ws_fuzz_is_fatal(board, bytes, size)) return;
    if (size) memcpy(slot->run.bytes, bytes, size);
    slot->run.size = (uint32_t)size;
    slot->inputs++;
    ws_fuzz_decode(&decoded, bytes, size, &board->generator);

    uint64_t events = 0;
    uint64_t first_hash = 0;
    uint32_t same_runs = 0;
    for (uint32_t attempt = 0; attempt < schedules; attempt++) {
        rest_if_done();
        atomic_store_explicit(&slot->unreported, true, memory_order_relaxed);
        ws_outcome outcome = run_once(attempt, counters);
        atomic_store_explicit(&slot->unreported, false, memory_order_release);
        if (slot->holds_failure) await_campaign();
        if (attempt == 0) first_hash = outcome.hash;
        same_runs += outcome.hash == first_hash;
        events += ws_events_count();
        if (!had_a_choice()) break;
        if ((outcome.kinds & WS_KIND_BIT(WS_HANG)) || events > EVENTS_FOR_INPUT) break;
        if (same_runs > attempt && attempt >= SAME_RUNS_ENOUGH && !ws_target_has_threads()) break;
    }
}
