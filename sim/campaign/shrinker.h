/* What the passes of shrinking share. Each edits a copy of the best case, and offers it. */
#pragma once

#include "campaign/cause.h"

typedef struct ws_shrinker ws_shrinker;

/* Whether a case still shows what is sought. It spends effort, and says what was decided. */
typedef bool ws_shrink_judge(ws_shrinker *shrinker, const ws_scenario *scenario,
                             const ws_choice_source *choices, ws_schedule *made);

struct ws_shrinker {
    ws_shrink_judge *judge; /* NULL to seek the bug that has `cause`. */
    ws_case best, candidate;
    ws_cause cause;       /* The best case's. */
    ws_cause first_cause; /* A candidate may have no trait that this lacks. */
    uint32_t task_kinds;  /* The findings that blame a task, and that the first case had too. */
    bool any_situation;
    bool same_scenario; /* So a run with more preemptions than the best is given up. */
    bool met_plainer_bug;
    bool isolated;        /* Each run gets a process, since one has killed ours. */
    uint32_t reseeds;     /* Fresh schedules to try on a changed scenario. */
    uint64_t next_seed;   /* For those. */
    uint64_t effort;      /* What is left, in events. It makes the result repeatable. */
    uint64_t events_max;  /* A longer run is given up. */
    uint64_t preemptions; /* In the best case. */
    uint64_t gains;
};

bool ws_shrinker_is_spent(const ws_shrinker *shrinker);

/* Each makes the candidate the best case if it still has the bug, and returns whether it did. The
 * first takes the candidate's scenario, linked, and finds a schedule for it. The second takes the
 * candidate's schedule for the best scenario. */
bool ws_offer_scenario(ws_shrinker *shrinker);
bool ws_offer_schedule(ws_shrinker *shrinker);

/* Tries fresh schedules, and keeps any that has the bug with fewer preemptions or decisions. */
void ws_offer_reseeds(ws_shrinker *shrinker);

void ws_shrink_statements(ws_shrinker *shrinker);
void ws_shrink_schedule(ws_shrinker *shrinker);
void ws_shrink_early_switches(ws_shrinker *shrinker); /* Costly, so for a shrunk case. */
void ws_shrink_until_stuck(ws_shrinker *shrinker, uint32_t reseeds); /* With both of those. */
