/* What simulated code sees of libc. */
#pragma once

#include "world/image.h"

/* The ws_import_lookup for ws_image_load. */
const ws_import *ws_os_import(const char *name);
