/* `wakesim build` has this read before each source. */
#if !defined __clang__ && __GNUC__ >= 11 && !defined __ASSEMBLER__
#pragma GCC diagnostic ignored "-Wtsan" /* gcc's own runtime knows no fences, but ours does. */
#endif
