/* Lets a plug-in that was built for a fuzzer load without one. The fuzzers' own definitions win. */
#include "os/hooks.h"

#include <stdint.h>

#define IGNORED(name)                                                                              \
    WS_HOOK_WITH(weak, "__sanitizer_cov_" #name, void, name, (void)) {}

IGNORED(8bit_counters_init)
IGNORED(bool_flag_init)
IGNORED(pcs_init)
IGNORED(cfs_init)
IGNORED(trace_pc)
IGNORED(trace_pc_indir)
IGNORED(trace_pc_guard)
IGNORED(trace_pc_guard_init)
IGNORED(trace_cmp1)
IGNORED(trace_cmp2)
IGNORED(trace_cmp4)
IGNORED(trace_cmp8)
IGNORED(trace_cmpf)
IGNORED(trace_cmpd)
IGNORED(trace_const_cmp1)
IGNORED(trace_const_cmp2)
IGNORED(trace_const_cmp4)
IGNORED(trace_const_cmp8)
IGNORED(trace_switch)
IGNORED(trace_div4)
IGNORED(trace_div8)
IGNORED(trace_gep)

__attribute__((visibility("default"),
               weak)) _Thread_local uintptr_t lowest_stack __asm__("__sancov_lowest_stack");
