/* Each test executor is correct as it stands. `-o with=NAME` gives it one slip or odd habit, and
 * `-o and=NAME` a second. The including file lists them in VARIANTS, and manifest.tsv says what
 * wakesim should make of each. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <wakesim.h>

#define VARIANT_NUMBER(name) variant_##name,
#define VARIANT_NAME(name) #name,
enum { variant_nothing, VARIANTS(VARIANT_NUMBER) };

static uint64_t chosen_variants;
#define WITH(name) ((chosen_variants >> variant_##name & 1) != 0)

static inline void choose_variants(void) {
    static const char *const names[] = {"nothing", VARIANTS(VARIANT_NAME) NULL};
    chosen_variants = UINT64_C(1) << ws_option_choice("with", names) |
                      UINT64_C(1) << ws_option_choice("and", names);
}
