/* Memory, files, streams, randomness and facts about the process. */
#include "probe.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <unistd.h>

enum { PAGE = 4096 };

static void show_and_free(char *text) {
    puts(text);
    free(text);
}

static void probe_allocation(void) {
    char *volatile word = "copied";
    show_and_free(strdup(word));
    show_and_free(strndup(word, 3));
    char *text = NULL;
    SHOW(asprintf(&text, "%s %d", word, 42));
    SHOW(malloc_usable_size(text) >= 10);
    show_and_free(text);
    void *aligned = NULL;
    SHOW(posix_memalign(&aligned, 256, 10));
    SHOW((uintptr_t)aligned % 256);
    free(aligned);
    aligned = valloc(1);
    SHOW((uintptr_t)aligned % PAGE);
    free(aligned);
    char *block = calloc(3, 1);
    char *grown = reallocarray(block, 1000, 3);
    SHOW(grown && !grown[2]);
    free(grown ? grown : block);
}

static void probe_mapping(int file) {
    char *pages = mmap(NULL, PAGE + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    SHOW((uintptr_t)pages % PAGE);
    SHOW(pages[PAGE]++);
    TRY(madvise(pages + PAGE, PAGE, MADV_DONTNEED));
    SHOW(pages[PAGE]);
    TRY(mprotect(pages + 1, PAGE, PROT_READ));
    TRY(munmap(pages, PAGE + 1));
    TRY(mmap(NULL, 0, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    pages = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, file, 0);
    puts(pages);
    TRY(munmap(pages, PAGE));
}

static void probe_files(void) {
    char name[] = "probe-XXXXXX";
    int file = mkstemp(name);
    SHOW(dprintf(file, "one\n%s,three", "two"));
    probe_mapping(file);
    struct stat facts;
    TRY(fstat(file, &facts));
    SHOW(facts.st_size);
    SHOW(isatty(file));
    TRY(close(file));

    FILE *stream = fdopen(open(name, O_RDONLY), "r");
    char *line = NULL;
    size_t capacity = 0;
    SHOW(getline(&line, &capacity, stream));
    SHOW(getdelim(&line, &capacity, ',', stream));
    puts(line);
    SHOW(getline(&line, &capacity, stream));
    SHOW(getline(&line, &capacity, stream));
    free(line);
    TRY(fclose(stream));
    TRY(unlink(name));
    TRY(open(name, O_RDONLY));
}

static void probe_vectors(void) {
    int ends[2];
    char in[] = "abcdef";
    char out[8] = "";
    struct iovec sent[] = {{in, 2}, {in + 3, 3}};
    struct iovec received[] = {{out, 1}, {out + 1, 6}};
    TRY(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends));
    TRY(sendmsg(ends[0], &(struct msghdr){.msg_iov = sent, .msg_iovlen = 2}, 0));
    TRY(readv(ends[1], received, 2));
    puts(out);
    TRY(writev(ends[1], sent + 1, 1));
    TRY(recvmsg(ends[0], &(struct msghdr){.msg_iov = received, .msg_iovlen = 2}, 0));
    puts(out);
    struct stat facts;
    TRY(fstat(ends[0], &facts));
    SHOW(S_ISSOCK(facts.st_mode));

    int spare = dup(ends[0]);
    SHOW(dup2(ends[1], spare) == spare);
    TRY(write(spare, in, 1));
    TRY(read(ends[0], out, 2));
    TRY(dup3(spare, spare, 0));
    SHOW(dup2(spare, spare) == spare);
    TRY(close(spare));
    TRY(dup2(spare, ends[0]));
    TRY(close(ends[0]));
    TRY(close(ends[1]));
}

static void probe_randomness(void) {
    uint64_t words[40] = {0};
    TRY(getrandom(&words[0], sizeof words[0], 0));
    TRY(getentropy(&words[1], sizeof words[0]));
    int device = open("/dev/urandom", O_RDONLY);
    TRY(read(device, &words[2], sizeof words[0]));
    TRY(close(device));
    FILE *stream = fopen("/dev/urandom", "r");
    SHOW(fread(&words[3], sizeof words[0], 1, stream));
    TRY(fclose(stream));
    for (int i = 0; i < 4; i++) SHOW(words[i] && words[i] != words[i + 1]);
    TRY(getentropy(words, sizeof words));
    srand48(7);
    SHOW(mrand48());
}

static void probe_process(void) {
    cpu_set_t cores;
    TRY(sched_getaffinity(0, sizeof cores, &cores));
    SHOW(CPU_COUNT(&cores) > 0 && CPU_COUNT(&cores) <= sysconf(_SC_NPROCESSORS_ONLN));
    SHOW(CPU_ISSET((size_t)sched_getcpu(), &cores));
    SHOW(gettid() == getpid());
    SHOW(sysconf(_SC_PAGESIZE));
    TRY(kill(getpid(), 0));

    pthread_attr_t attributes;
    void *stack = NULL;
    size_t size = 0;
    SHOW(pthread_getattr_np(pthread_self(), &attributes));
    SHOW(pthread_attr_getstack(&attributes, &stack, &size));
    SHOW((uintptr_t)__builtin_frame_address(0) - (uintptr_t)stack < size);
    SHOW(pthread_attr_destroy(&attributes));

    struct timeval before;
    struct timespec after;
    TRY(gettimeofday(&before, NULL));
    SHOW(timespec_get(&after, TIME_UTC));
    SHOW(after.tv_sec >= before.tv_sec && after.tv_sec < before.tv_sec + 600);
    TRY(clock_getres(CLOCK_MONOTONIC, &after));
    TRY(clock_getres(1000, &after));
}

int main(void) {
    probe_allocation();
    probe_files();
    probe_vectors();
    probe_randomness();
    probe_process();
    putchar('\n');
    return 0;
}
