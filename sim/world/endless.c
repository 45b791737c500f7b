#include "world/endless.h"

#include "core/hash.h"

enum { SUSPECTS_MAX = 1024, SLOTS = 1 << 14 };

/* A place that another pushes out of its slot only costs one more wait. */
static volatile struct {
    bool any;
    uint64_t places[SLOTS];
} * confirmed;

static uint64_t suspects[SUSPECTS_MAX];
static uint32_t suspect_count;
static bool trusted = true;

/* With its callers, since work that does end may use the same functions. */
static uint64_t place_of(const ws_stack *stack) {
    return ws_hash(stack->pcs, stack->unbroken * sizeof *stack->pcs, 0);
}

void ws_endless_open(void) {
    if (!confirmed) confirmed = ws_map(sizeof *confirmed, true);
}

void ws_endless_suspect(const ws_stack *stack) {
    if (stack->count && suspect_count < SUSPECTS_MAX) suspects[suspect_count++] = place_of(stack);
}

void ws_endless_confirm(void) {
    confirmed->any = true;
    while (suspect_count) {
        uint64_t place = suspects[--suspect_count];
        confirmed->places[place % SLOTS] = place;
    }
}

void ws_endless_acquit(void) {
    suspect_count = 0;
}

void ws_endless_distrust(bool distrusted) {
    trusted = !distrusted;
}

bool ws_endless_any(void) {
    return trusted && confirmed->any;
}

bool ws_endless_has(const ws_stack *stack) {
    uint64_t place = place_of(stack);
    return trusted && confirmed->places[place % SLOTS] == place;
}
