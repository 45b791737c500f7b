/* Standard streams. Output goes to the world's record, and input is empty. */
#include "os/streams.h"

#include "os/model.h"
#include "os/random.h"
#include "world/world.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static FILE *model_stdin, *model_stdout, *model_stderr, *entropy;

static ssize_t record(void *unused, const char *bytes, size_t size) {
    (void)unused;
    ws_world_write(bytes, size);
    return (ssize_t)size;
}

static ssize_t read_entropy(void *unused, char *bytes, size_t size) {
    (void)unused;
    return ws_getrandom(bytes, size);
}

static FILE *open_stream(const char *mode, cookie_read_function_t *source) {
    FILE *stream =
        fopencookie(NULL, mode, (cookie_io_functions_t){.read = source, .write = record});
    if (!stream) ws_die("out of memory");
    setvbuf(stream, NULL, _IONBF, 0);
    return stream;
}

void ws_streams_open(void) {
    if (model_stdin) return;
    model_stdin = open_stream("r", NULL);
    model_stdout = open_stream("w", NULL);
    model_stderr = open_stream("w", NULL);
    entropy = open_stream("r", read_entropy);
}

static int model_fileno(FILE *stream) {
    if (stream == model_stdin) return STDIN_FILENO;
    if (stream == model_stdout) return STDOUT_FILENO;
    return stream == model_stderr ? STDERR_FILENO : fileno(stream);
}

/* A C++ library that the host shares has the host's streams inside std::cout and std::cerr. */
static FILE *redirect(FILE *stream) {
    return stream == stdout || stream == stderr ? model_stdout : stream;
}

static size_t model_fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    return fwrite(items, size, count, redirect(stream));
}

static int model_putc(int character, FILE *stream) {
    return putc(character, redirect(stream));
}

bool ws_stream_is_ours(const FILE *stream) {
    return stream == model_stdin || stream == model_stdout || stream == model_stderr ||
           stream == entropy;
}

FILE *ws_stream_of_entropy(void) {
    return entropy;
}

static int model_fflush(FILE *stream) {
    return stream ? fflush(redirect(stream)) : 0;
}

/* A buffer would carry output over into the next run. */
static int model_setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    return ws_stream_is_ours(stream) ? 0 : setvbuf(stream, buffer, mode, size);
}

WS_PRINTF(1, 0) static int model_vprintf(const char *format, va_list arguments) {
    return vfprintf(model_stdout, format, arguments);
}

WS_PRINTF(2, 0) static int checked_vprintf(int level, const char *format, va_list arguments) {
    (void)level;
    return model_vprintf(format, arguments);
}

WS_PRINTF(1, 2) static int model_printf(const char *format, ...) {
    WS_RETURN_WITH_ARGUMENTS(format, model_vprintf(format, arguments));
}

WS_PRINTF(2, 3) static int checked_printf(int level, const char *format, ...) {
    WS_RETURN_WITH_ARGUMENTS(format, checked_vprintf(level, format, arguments));
}

WS_PRINTF(2, 0) static int model_vdprintf(int file, const char *format, va_list arguments) {
    if (file == STDOUT_FILENO || file == STDERR_FILENO) return model_vprintf(format, arguments);
    return vdprintf(file, format, arguments);
}

WS_PRINTF(2, 3) static int model_dprintf(int file, const char *format, ...) {
    WS_RETURN_WITH_ARGUMENTS(format, model_vdprintf(file, format, arguments));
}

WS_PRINTF(3, 4) static int checked_dprintf(int file, int level, const char *format, ...) {
    (void)level;
    WS_RETURN_WITH_ARGUMENTS(format, model_vdprintf(file, format, arguments));
}

static int model_puts(const char *text) {
    return model_printf("%s\n", text);
}

static int model_putchar(int character) {
    return putc(character, model_stdout);
}

static int model_getchar(void) {
    return EOF;
}

static void model_perror(const char *text) {
    bool titled = text && text[0];
    model_printf("%s%s%s\n", titled ? text : "", titled ? ": " : "", strerror(errno));
}

const ws_import ws_streams_imports[] = {WS_MODEL_AS(stdin, &model_stdin),
                                        WS_MODEL_AS(stdout, &model_stdout),
                                        WS_MODEL_AS(stderr, &model_stderr),
                                        WS_MODEL(fileno),
                                        WS_MODEL(fwrite),
                                        WS_MODEL(putc),
                                        WS_MODEL(fflush),
                                        WS_MODEL(setvbuf),
                                        WS_MODEL_AS(setbuf, ws_os_succeed),
                                        WS_MODEL_AS(setbuffer, ws_os_succeed),
                                        WS_MODEL_AS(setlinebuf, ws_os_succeed),
                                        WS_MODEL_AS(flockfile, ws_os_succeed),
                                        WS_MODEL_AS(funlockfile, ws_os_succeed),
                                        WS_MODEL(printf),
                                        WS_MODEL(vprintf),
                                        WS_MODEL_AS(__printf_chk, checked_printf),
                                        WS_MODEL_AS(__vprintf_chk, checked_vprintf),
                                        WS_MODEL(dprintf),
                                        WS_MODEL(vdprintf),
                                        WS_MODEL_AS(__dprintf_chk, checked_dprintf),
                                        WS_MODEL(puts),
                                        WS_MODEL(putchar),
                                        WS_MODEL_AS(putchar_unlocked, model_putchar),
                                        WS_MODEL(getchar),
                                        WS_MODEL_AS(scanf, model_getchar),
                                        WS_MODEL_AS(__isoc99_scanf, model_getchar),
                                        WS_MODEL(perror),
                                        {0}};
