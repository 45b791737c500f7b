/* Holds `wakesim check` to what it should find in an executor. With WAKESIM_SOAK set, as by
 * scripts/soak, campaigns run to their full length. With WAKESIM_BRIEF, they start shorter. */
#pragma once

#include "support/test.h"

typedef struct {
    const char *executor;
    const char *options[2]; /* Each "name=value", or NULL. */
    const char *findings;   /* As finding_kinds() gives them. */
    const char *also;       /* Kinds of any further findings that are allowed, or NULL. */
    uint64_t runs;          /* Within which the bugs are caught, or over which it stays clean. */
    json_int_t tasks_max, statements_max; /* For each shrunk scenario. */
    json_int_t preemptions_max;           /* For each expected finding. */
} test_verdict;

/* Explains a failure on standard error, so that one test can show them all. */
bool verdict_holds(test_verdict expected);

/* Asserts every row of a manifest in tests/executors that is correct, or every one that is not. */
void assert_correct_rows(const char *manifest);
void assert_faulty_rows(const char *manifest, uint64_t runs);
