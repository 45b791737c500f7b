/* What simulated code sees of libc. */
#pragma once

#include "world/image.h"

/* The ws_import_lookup for ws_image_load. */
const ws_import *ws_os_import(const char *name);

/* For a whole program, on the first thread: runs its main function, and ends the run when it exits.
 * Only here is exiting with status 0 no crash. */
_Noreturn void ws_os_run_main(int (*main_function)(int, char **, char **), size_t argument_count,
                              const char *const *arguments);
