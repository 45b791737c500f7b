#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Before any import is bound. Opening them again does nothing. */
void ws_streams_open(void);

FILE *ws_stream_of_entropy(void);
bool ws_stream_is_ours(const FILE *stream); /* It lasts for good, and has no buffer. */
