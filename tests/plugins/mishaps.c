/* Small functions for the world to run one at a time, uninstrumented. */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <wakesim.h>

/* NOLINTBEGIN: each of these is wrong on purpose. */
#define CASE(name)                                                                                 \
    void name(void *argument);                                                                     \
    void name(void *argument __attribute__((unused)))

typedef struct node {
    struct node *volatile next;
    volatile int count;
} node;

static node *volatile kept;
static volatile int zero;
static int global = 7;
static _Thread_local int local = 5;
static _Thread_local int near_local __attribute__((tls_model("initial-exec"))) = 3;
static int *from_constructor;
static int large[1 << 20] = {[1 << 19] = 9};

__attribute__((constructor)) static void construct(void) {
    from_constructor = calloc(1, sizeof *from_constructor);
}

CASE(change_everything) {
    node *fresh = malloc(sizeof *fresh);
    kept = fresh;
    printf("%d %d %d %d %d %p %x %d %ld\n", global++, local++, near_local++, (*from_constructor)++,
           large[1 << 19]++, (void *)fresh, (unsigned)fresh->count, rand(), (long)time(NULL));
    fresh->count = 1;
}

CASE(follow_null) {
    kept->count = 1;
}

CASE(call_null) {
    void (*volatile function)(void) = NULL;
    function();
    zero++;
}

CASE(divide_by_zero) {
    zero = global / zero;
}

CASE(fail_assertion) {
    assert(zero == 1);
}

CASE(call_exit) {
    exit(0);
}

CASE(call_raise) {
    raise(SIGTERM);
    zero++;
}

CASE(call_fail) {
    ws_fail("queue has %d tasks", 3);
}

__attribute__((noinline)) static int recurse(int depth) {
    volatile char frame[200] = {0};
    return zero ? 0 : recurse(depth + 1) + frame[depth % 200];
}

CASE(overflow_stack) {
    zero = recurse(0);
}

CASE(loop_for_ever) {
    while (!zero) {
    }
}

CASE(loop_in_libc) {
    while (!zero) zero = strtod("0.000000000000000000000000000001", NULL) > 1;
}

CASE(block_for_real) {
    for (;;) {
        long number = SYS_pause;
        __asm__ volatile("syscall" : "+a"(number) : : "rcx", "r11");
    }
}

CASE(call_fork) {
    zero = fork();
}

CASE(sleep_a_while) {
    sleep(3600);
}

CASE(watch_the_clock) {
    for (time_t start = time(NULL); time(NULL) < start + 2;) {
    }
}

__attribute__((noinline)) static node *make_node(void) {
    node *made = calloc(1, sizeof *made);
    made->next = made;
    return made;
}

__attribute__((noinline)) static void free_node(void) {
    free(kept);
    zero = 0;
}

CASE(free_twice) {
    kept = make_node();
    free_node();
    free(kept);
    zero++;
}

CASE(follow_freed) {
    kept = make_node();
    free_node();
    zero = kept->next->count;
}

CASE(write_freed) {
    kept = make_node();
    free_node();
    kept->count--;
}

CASE(free_a_global) {
    kept = (node *)&global;
    free_node();
}

CASE(leak_a_cycle) {
    kept = make_node();
    kept = NULL;
}

CASE(keep_by_inner_pointer) {
    static _Thread_local volatile int *volatile inner;
    node *first = make_node();
    first->next = make_node();
    inner = &first->count;
    (void)inner;
}

CASE(allocate_for_ever) {
    while (!zero) kept = malloc(100000);
}

CASE(churn) {
    for (size_t i = 0; i < 200000; i++) {
        kept = i % 3 ? malloc(i % 9000) : aligned_alloc(128, 256);
        free_node();
    }
}
/* NOLINTEND */
