/* A plain threaded program as the code under test: each run is one call of its `main`. */
#pragma once

#include "campaign/target.h"

extern const ws_target_driver ws_program_driver;

ws_status ws_program_load(const char *path, const ws_texts *arguments);
