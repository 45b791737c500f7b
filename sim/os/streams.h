#pragma once

/* Before any import is bound. Opening them again does nothing. */
void ws_streams_open(void);
