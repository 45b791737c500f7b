/* Engines work in a scratch folder, so that only whole files ever reach the user's. */
#include "campaign/fuzz.h"

#include "campaign/corpus.h"
#include "campaign/process.h"
#include "campaign/target.h"
#include "core/file.h"
#include "core/hash.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_TIME_NS (10 * WS_SECOND)
#define PROGRESS_NS (100 * WS_MS)
#define HARVEST_NS (30 * WS_SECOND)
#define START_NS (60 * WS_SECOND) /* For engines, however short the campaign. */
#define GRACE_NS (2 * WS_SECOND)  /* For an engine to end by itself. */

typedef struct {
    ws_engine_job job;
    pid_t process; /* 0 if it has none. */
} worker;

typedef struct {
    const ws_campaign *campaign;
    const ws_fuzz_settings *settings;
    ws_campaign_result *result;
    char *workshop;
    ws_fuzz_board *board;
    worker *workers;
    size_t jobs;
    uint64_t began_ns;
} foreman;

static ws_status gather_seeds(const foreman *f, const char *seeds) {
    const ws_workload *workload = &f->campaign->workload;
    const ws_texts *corpora = &f->settings->corpora;
    ws_input input = {.seeded_kinds = WS_CHOICES_ALL};
    WS_TRY(ws_corpus_add(seeds, &input)); /* The mutator turns this into generated scenarios. */
    for (size_t i = 0; i < workload->given.count; i++) {
        const ws_given_scenario *given = &workload->given.items[i];
        if (ws_input_encode(&input, &given->scenario, &(ws_choice_source){WS_CHOICES_ALL, i, NULL}))
            return ws_error(WS_ERR_INPUT, "%s: %s", given->path, ws_error_message());
        WS_TRY(ws_corpus_add(seeds, &input));
    }
    if (corpora->count && ws_make_folders(corpora->items[0]) != WS_OK)
        return ws_error(WS_ERR_INPUT, "--corpus: %s", ws_error_message());
    for (size_t i = 0; i < corpora->count; i++) {
        if (access(corpora->items[i], i ? R_OK : W_OK) != 0)
            return ws_error(WS_ERR_INPUT, "--corpus: %s: %s", corpora->items[i], strerror(errno));
        WS_TRY(ws_corpus_copy(corpora->items[i], seeds, false));
    }
    return WS_OK;
}

static ws_status harvest(const foreman *f) {
    ws_status status = WS_OK;
    size_t folders = f->settings->engine == WS_AFL ? f->jobs : 1;
    for (size_t job = 0; f->settings->corpora.count && job < folders && status == WS_OK; job++) {
        char *found = ws_engine_corpus(&f->workers[job].job);
        status = ws_corpus_copy(found, f->settings->corpora.items[0], true);
        free(found);
    }
    return status == WS_OK ? WS_OK : ws_error(WS_ERR_INPUT, "--corpus: %s", ws_error_message());
}

/* Its share of `whole`, as the part numbered `index` from 0. */
static uint64_t share(uint64_t whole, uint64_t index, uint64_t parts) {
    return (whole + parts - 1 - index) / parts;
}

static void take_failure(foreman *f, ws_fuzz_slot *slot) {
    const ws_campaign *campaign = f->campaign;
    ws_bug_list *bugs = &f->result->bugs;
    ws_fuzz_case decoded = {0};
    ws_fuzz_decode(&decoded, slot->run.bytes, slot->run.size, &f->board->generator);
    ws_failure failure = {.scenario = &decoded.run.scenario,
                          .choices = ws_fuzz_choices(&decoded, slot->run.attempt)};
    bool stops = ws_bugs_count(bugs, failure, &slot->failure, campaign->kinds, campaign->stops_at);
    /* No seed generates a mutated scenario. */
    for (size_t i = 0; i < bugs->bugs.count; i++)
        bugs->bugs.items[i].has_seed &= ws_loaded_target()->is_program;
    if (!ws_fuzz_publish(f->board, bugs) || stops) f->board->stop = true;
    slot->holds_failure = false;
    ws_case_free(&decoded.run);
}

/* An engine that the target has killed is started again. Any other end is an error. */
static ws_status look_after(foreman *f, worker *w) {
    ws_fuzz_slot *slot = &f->board->slots[w->job.job];
    int status = 0;
    if (w->process && waitpid(w->process, &status, WNOHANG) == w->process) {
        w->process = 0;
        if (!slot->running || w->job.engine == WS_AFL ||
            (WIFEXITED(status) && WEXITSTATUS(status) == WS_EXIT_INTERNAL)) {
            char *words = ws_engine_last_words(&w->job);
            ws_error(WS_ERR_SYSTEM, "the engine %s. Its last words:\n%s",
                     ws_death_word(status).text, words);
            free(words);
            return WS_ERR_SYSTEM;
        }
        ws_fuzz_blame_death(f->board, slot);
    }
    if (slot->holds_failure) take_failure(f, slot);
    if (w->process || f->board->stop || slot->totals.runs >= slot->quota) return WS_OK;
    w->job.seed = ws_hash_number(w->job.seed, w->job.job);
    w->process = ws_engine_start(&w->job);
    return WS_OK;
}

static ws_campaign_result progress(const foreman *f) {
    ws_campaign_result so_far = {.bugs = f->result->bugs, .elapsed_ns = ws_wall_ns() - f->began_ns};
    for (size_t job = 0; job < f->jobs; job++)
        ws_totals_add(&so_far.totals, &f->board->slots[job].totals);
    return so_far;
}

static ws_status supervise(foreman *f) {
    const ws_campaign *campaign = f->campaign;
    uint64_t time_ns = campaign->time_ns ? campaign->time_ns : DEFAULT_TIME_NS;
    if (!campaign->time_ns && campaign->workload.runs) time_ns = WS_NEVER;
    for (uint64_t harvest_ns = HARVEST_NS;;) {
        bool working = false;
        for (size_t job = 0; job < f->jobs; job++) {
            WS_TRY(look_after(f, &f->workers[job]));
            working |= f->board->slots[job].totals.runs < f->board->slots[job].quota;
        }
        ws_campaign_result so_far = progress(f);
        uint64_t end_ns = so_far.totals.runs ? time_ns : WS_MAX(time_ns, START_NS);
        if (!working || f->board->stop || so_far.elapsed_ns >= end_ns || ws_is_interrupted())
            return WS_OK;
        if (campaign->show_progress) campaign->show_progress(&so_far);
        if (so_far.elapsed_ns >= harvest_ns) {
            WS_TRY(harvest(f));
            harvest_ns = so_far.elapsed_ns + HARVEST_NS;
        }
        ws_wait_for_children(WS_MIN(PROGRESS_NS, end_ns - so_far.elapsed_ns));
    }
}

static void await_last_runs(foreman *f) {
    uint64_t stopped_ns = ws_wall_ns();
    ws_wait_for_children(WS_MS);
    for (worker *w = f->workers; w != f->workers + f->jobs; w++) {
        ws_fuzz_slot *slot = &f->board->slots[w->job.job];
        while (slot->unreported) {
            if (!w->process || ws_last_run_is_overdue(stopped_ns) || look_after(f, w) != WS_OK) {
                ws_totals_count_overdue(&slot->totals);
                break;
            }
            ws_wait_for_children(WS_MS);
        }
    }
}

/* The runs in flight may finish, and then the engines go, with all that they have started. */
static void dismiss(foreman *f) {
    f->board->stop = true;
    await_last_runs(f);
    for (size_t job = 0; job < f->jobs; job++)
        if (f->workers[job].process) kill(f->workers[job].process, SIGTERM);
    uint64_t deadline_ns = ws_wall_ns() + GRACE_NS;
    for (pid_t ended = 0; ended >= 0; ended = waitpid(-1, NULL, WNOHANG)) {
        for (size_t job = 0; job < f->jobs; job++) {
            pid_t *process = &f->workers[job].process;
            if (*process == ended) *process = 0;
            if (*process && ws_wall_ns() > deadline_ns) kill(*process, SIGKILL);
        }
        if (ws_wall_ns() > deadline_ns + GRACE_NS) break; /* A child that we only inherited. */
        if (!ended) ws_wait_for_children(10 * WS_MS);
    }
}

static void sum_up(foreman *f, ws_fuzz_facts *facts) {
    ws_bug_list *bugs = &f->result->bugs;
    for (size_t job = 0; job < f->jobs; job++) {
        ws_fuzz_slot *slot = &f->board->slots[job];
        if (slot->holds_failure) take_failure(f, slot);
        char *found = ws_engine_corpus(&f->workers[job].job);
        uint64_t kept = ws_corpus_size(found);
        free(found);
        double stability = ws_engine_stability(&f->workers[job].job);
        if (stability > 0 && (facts->stability <= 0 || stability < facts->stability))
            facts->stability = stability;
        facts->corpus = WS_MAX(facts->corpus, kept);
        facts->inputs += slot->inputs;
    }
    for (uint32_t i = 0; i < f->board->cause_count; i++) {
        uint32_t bug = ws_bugs_explain(bugs, &f->board->causes[i].cause);
        if (bug != WS_NONE) bugs->bugs.items[bug].count += f->board->causes[i].hits;
    }
    facts->instrumented = ws_fuzz_has_coverage();
    *f->result = progress(f);
    f->result->interrupted = ws_is_interrupted();
    ws_bugs_finish(bugs);
}

static void set_board(foreman *f, const char *path) {
    const ws_workload *workload = &f->campaign->workload;
    uint64_t shards = WS_MAX(workload->shard_count, 1);
    uint64_t shard = workload->shard ? workload->shard - 1 : 0;
    f->board->generator = workload->generator;
    f->board->kinds = f->campaign->kinds;
    f->board->feedback = f->settings->feedback;
    snprintf(f->board->strategy, sizeof f->board->strategy, "%s",
             f->campaign->strategy ? f->campaign->strategy : "portfolio");
    f->board->campaign = getpid();
    for (size_t job = 0; job < f->jobs; job++) {
        f->board->slots[job].quota =
            workload->runs ? share(share(workload->runs, shard, shards), job, f->jobs) : UINT64_MAX;
        f->workers[job].job = (ws_engine_job){f->settings->engine, f->workshop, path, job,
                                              ws_hash_number(workload->first_seed, shard)};
    }
}

static ws_status run_engines(foreman *f, ws_fuzz_facts *facts) {
    size_t size = sizeof(ws_fuzz_board) + f->jobs * sizeof(ws_fuzz_slot);
    int file = memfd_create("wakesim-board", 0); /* Engines pass it on to their harnesses. */
    if (file < 0 || ftruncate(file, (off_t)size) != 0 ||
        (f->board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)) == MAP_FAILED)
        ws_die("cannot make a file in memory: %s", strerror(errno));
    char *path = ws_format("/proc/self/fd/%d", file);
    f->workers = ws_alloc(f->jobs, sizeof *f->workers);
    set_board(f, path);

    prctl(PR_SET_CHILD_SUBREAPER, 1);
    ws_status status = supervise(f);
    char *problem = ws_copy_text(status == WS_OK ? "" : ws_error_message());
    dismiss(f);
    sum_up(f, facts);
    ws_status harvested = harvest(f);
    status = status == WS_OK ? harvested : ws_error(status, "%s", problem);

    free(problem);
    free(f->workers);
    free(path);
    ws_unmap(f->board, size);
    close(file);
    return status;
}

ws_status ws_fuzz(const ws_campaign *campaign, const ws_fuzz_settings *settings,
                  ws_campaign_result *result, ws_fuzz_facts *facts) {
    WS_TRY(ws_engine_check_installed(settings->engine));
    foreman f = {campaign, settings, result, .jobs = ws_campaign_jobs(campaign),
                 .began_ns = ws_wall_ns()};
    result->bugs.out = campaign->out;
    ws_catch_interrupts();
    const char *scratch = getenv("TMPDIR");
    f.workshop = ws_format("%s/wakesim-fuzz-XXXXXX", scratch && *scratch ? scratch : "/tmp");
    ws_status status = WS_OK;
    if (mkdtemp(f.workshop)) {
        char *seeds = ws_format("%s/seeds", f.workshop);
        status = gather_seeds(&f, seeds);
        if (status == WS_OK) status = run_engines(&f, facts);
        ws_remove_tree(f.workshop);
        free(seeds);
    } else {
        status = ws_error(WS_ERR_SYSTEM, "cannot create %s: %s", f.workshop, strerror(errno));
    }
    free(f.workshop);
    return status;
}
