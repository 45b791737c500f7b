/* Rust's standard library comes compiled, and is linked into each Rust plug-in. Two of its habits
 * make every lock dear in a simulation, and change nothing that a run can show. */
#pragma once

#include "world/module.h"

#include <libelf.h>

/* The count of panics under way, or NULL. Every lock and unlock loads it. While it is zero that is
 * not worth a scheduling step, since the first panic ends the run. */
extern const void *ws_rust_panic_count;

/* Finds that count, and takes the delays out of the locks' spinning: no other thread runs
 * meanwhile. A module that is stripped, or is not Rust, stays as it is. */
void ws_rust_std_adapt(const ws_module *module, Elf *elf);
