#include "frontier.h"

#include <string.h>

/* Costs are in events. */
enum {
    RUN_COST = 200,
    BYTE_COST = 3,      /* A short input is likelier to be changed where it matters. */
    EARLY_COST = 30000, /* Any code counts as rare until it has had this much. */
    DRIFT_ONE_IN = 4,
    PICKS_IN_A_ROW = 8
};

typedef struct {
    uint64_t spent; /* On runs that came here, and on picks. */
    uint64_t cost;  /* Of its input. */
    WS_LIST(uint8_t) input;
} outpost;

typedef struct {
    outpost reached, at_record;
    uint8_t record; /* The highest that its counter has been. */
} block;

typedef struct {
    ws_bytes input;
    uint64_t cost, rare_below;
    ws_random *random;
} visitor;

static block blocks[WS_CODE_COUNTERS];
static WS_LIST(outpost *) outposts;
static outpost *neglected;

/* A dearer input gets in now and then, so that the search does not stay with one way to get here.
 */
static WS_NOINLINE void offer(outpost *post, const visitor *v) {
    if (!post->input.items) WS_PUSH(&outposts, post);
    if (post->spent && v->cost > post->cost &&
        ws_random_next(v->random) % (v->cost * DRIFT_ONE_IN) >= post->cost)
        return;
    WS_RESERVE(&post->input, v->input.size + 1);
    post->input.count = v->input.size;
    if (v->input.size) memcpy(post->input.items, v->input.bytes, v->input.size);
    post->cost = v->cost;
}

static WS_INLINE void visit(outpost *post, const visitor *v, uint64_t charge) {
    if (WS_UNLIKELY(post->spent < v->rare_below)) offer(post, v);
    post->spent += charge;
}

void ws_frontier_note(const uint8_t code[WS_CODE_COUNTERS], ws_bytes input, uint64_t events,
                      ws_random *random) {
    uint64_t charge = RUN_COST + events;
    visitor v = {input, charge + BYTE_COST * input.size,
                 EARLY_COST + (neglected ? 2 * neglected->spent : 0), random};
    for (size_t at = 0; at < WS_CODE_COUNTERS; at += sizeof(uint64_t)) {
        uint64_t counts = 0;
        memcpy(&counts, code + at, sizeof counts);
        while (counts) {
            unsigned byte = (unsigned)__builtin_ctzll(counts) / 8;
            counts &= ~(UINT64_C(0xff) << 8 * byte);
            block *it = &blocks[at + byte];
            uint8_t count = code[at + byte];
            visit(&it->reached, &v, charge);
            if (count < 2 || count < it->record) continue;
            if (count > it->record) it->at_record.spent = 0;
            it->record = count;
            visit(&it->at_record, &v, 2 * charge); /* New code says more than a longer loop. */
        }
    }
}

bool ws_frontier_exists(void) {
    return outposts.count != 0;
}

ws_bytes ws_frontier_pick(void) {
    static unsigned picks;
    if (picks++ % PICKS_IN_A_ROW == 0) {
        neglected = outposts.items[0];
        for (size_t i = 1; i < outposts.count; i++)
            if (outposts.items[i]->spent < neglected->spent) neglected = outposts.items[i];
    }
    neglected->spent += neglected->cost; /* Its variants may never come back to it. */
    return (ws_bytes){neglected->input.items, neglected->input.count};
}
