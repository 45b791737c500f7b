/* Two threads count in an atomic of WORDS words, which needs libatomic. With an argument, they load
 * and store where they should compare and swap. */
#include "../program.h"

#ifndef WORDS
#define WORDS 2
#endif

typedef struct {
    long words[WORDS];
} wide;

static _Atomic wide counter;
static bool stores;

THREAD(count) {
    wide seen = counter;
    wide next;
    do {
        next = seen;
        next.words[WORDS - 1]++;
        if (stores) counter = next;
    } while (!stores && !atomic_compare_exchange_weak(&counter, &seen, next));
}

int main(int argument_count, char **arguments) {
    (void)arguments;
    stores = argument_count > 1;
    start(count);
    count(NULL);
    join_all();
    assert(atomic_exchange(&counter, (wide){{0}}).words[WORDS - 1] == 2);
    return 0;
}
