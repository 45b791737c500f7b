/* Whole files in and out, and where our own files are. */
#pragma once

#include "core/status.h"

#include <stdio.h>

#define WS_FILE_BYTES_MAX ((size_t)64 << 20)

/* Reads a file or pipe of at most WS_FILE_BYTES_MAX. The caller frees the bytes, which are followed
 * by a NUL. */
ws_status ws_file_read(const char *path, char **bytes, size_t *size);

/* Replaces the file in one step, creating its folders, so that it is never seen half written. */
ws_status ws_file_write(const char *path, const void *bytes, size_t size);
ws_status ws_make_folders(const char *path);
void ws_remove_tree(const char *path); /* As much of it as it can. Links are not followed. */

/* Text built with stdio. It must not move between open and close. */
typedef struct {
    FILE *stream;
    char *bytes;
    size_t size;
} ws_buffer;

FILE *ws_buffer_open(ws_buffer *buffer);
char *ws_buffer_close(ws_buffer *buffer);                      /* The caller frees the text. */
ws_status ws_buffer_save(ws_buffer *buffer, const char *path); /* Closes, writes and frees it. */

/* The path of something that ships with wakesim, such as "executors/fifo.so" or "include". The
 * caller frees it. */
char *ws_resource_path(const char *name);

/* A path as one word for a shell, never to be taken for a flag or a built-in's name. The caller
 * frees it. */
char *ws_path_for_shell(const char *path);

bool ws_path_ends_in(const char *path, const char *ending); /* Such as ".wks", in any case. */
