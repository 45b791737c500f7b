#pragma once

#include <sys/types.h>

/* Bytes from the stream that the run's `entropy` choice picks. */
ssize_t ws_getrandom(void *bytes, size_t size);
