/* Building a Rust crate, for `wakesim build`. */
#pragma once

#include "cli/flags.h"

/* Whether the path is a Cargo.toml, or a folder that holds one. */
bool ws_is_crate(const char *path);

/* Builds the crate's library as a shared object at `out`, keeping scratch files in `workshop`. The
 * user's flags go to cargo. */
ws_status ws_cargo_build(const char *crate, bool plain, const ws_arguments *user_flags,
                         const char *workshop, const char *out);
