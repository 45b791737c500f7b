#include "mutate.h"

#include "core/words.h"
#include "cost.h"

#include <string.h>

enum {
    RECORDS_GROWN = 96, /* Past this, an input is mostly dead weight. */
    COST_OF_ANY = 1500,
    COST_OF_A_STEP = 150,
    TRIES_MAX = 16,
    LABELS_USED = 16,
    EVENTS_USED = 8
};

typedef struct {
    ws_input input;
    ws_random *random;
} patient;

static uint32_t below(patient *p, uint32_t bound) {
    return ws_random_below(p->random, bound);
}

static bool one_in(patient *p, uint32_t odds) {
    return ws_random_one_in(p->random, odds);
}

static bool is_header(const ws_input *input, uint32_t at) {
    return ws_op_starts_actor(input->records[at].op);
}

static bool acts_on_task(uint32_t op) {
    return op != WS_RECORD_DECISION && ws_op_forms[op].name_space == WS_NAME_ACTOR &&
           (ws_op_forms[op].places & WS_IN_DESTRUCTOR);
}

static void insert(patient *p, uint32_t at, const ws_input_record *records, uint32_t count) {
    ws_input *input = &p->input;
    if (input->count + count > WS_INPUT_RECORDS_MAX) return;
    memmove(&input->records[at + count], &input->records[at],
            (input->count - at) * sizeof *records);
    memcpy(&input->records[at], records, count * sizeof *records);
    input->count += count;
}

static void erase(patient *p, uint32_t at, uint32_t end) {
    ws_input *input = &p->input;
    memmove(&input->records[at], &input->records[end],
            (input->count - end) * sizeof(ws_input_record));
    input->count -= end - at;
}

/* One past what belongs with the record: an actor's script, a block, or a select's events. */
static uint32_t end_of(const ws_input *input, uint32_t at) {
    uint32_t depth = ws_op_opens_block(input->records[at].op);
    uint32_t end = at + 1;
    for (; end < input->count && !is_header(input, end); end++) {
        uint32_t op = input->records[end].op;
        if (!is_header(input, at) && !depth && op != WS_OP_OR && op != WS_OP_PENDING) break;
        depth += ws_op_opens_block(op);
        depth -= depth && op == WS_OP_END;
    }
    return end;
}

/* A record whose op is from `least` to `most`, or WS_NONE. */
static uint32_t pick(patient *p, uint32_t least, uint32_t most) {
    uint8_t found[WS_INPUT_RECORDS_MAX];
    uint32_t count = 0;
    for (uint32_t i = 0; i < p->input.count; i++) {
        found[count] = (uint8_t)i;
        count += p->input.records[i].op >= least && p->input.records[i].op <= most;
    }
    return count ? found[below(p, count)] : WS_NONE;
}

static uint32_t any_task(patient *p) {
    uint32_t task = pick(p, WS_OP_TASK, WS_OP_ROOT);
    return task == WS_NONE ? 0 : task;
}

static uint32_t find_task(const ws_input *input, uint8_t label) {
    for (uint32_t at = 0; at < input->count; at++)
        if (input->records[at].op <= WS_OP_ROOT && input->records[at].name == label) return at;
    return WS_NONE;
}

/* A statement that acts on a task, or NULL if there are few. */
static const ws_input_record *any_deed(patient *p) {
    for (uint32_t tries = 0; tries < 8; tries++) {
        const ws_input_record *record = &p->input.records[below(p, p->input.count)];
        if (acts_on_task(record->op)) return record;
    }
    return NULL;
}

static uint32_t place_in(patient *p, uint32_t header) {
    return header + 1 + below(p, end_of(&p->input, header) - header);
}

static uint32_t any_place(patient *p) {
    return 1 + below(p, p->input.count);
}

static uint8_t draw_name(patient *p, uint32_t op) {
    if (ws_op_forms[op].name_space == WS_NAME_ACTOR) return p->input.records[any_task(p)].name;
    return ws_op_forms[op].name_space == WS_NAME_EVENT ? (uint8_t)below(p, EVENTS_USED) : 0;
}

static uint32_t draw_amount(patient *p, uint32_t op) {
    uint32_t reach = one_in(p, 2) ? 1 : 1 + below(p, 10);
    if (ws_op_forms[op].amount_kind == WS_AMOUNT_COUNT) return ws_draw_count(p->random, reach);
    if (ws_op_forms[op].amount_kind == WS_AMOUNT_NONE) return 0;
    return (uint32_t)(ws_draw_duration(p->random, reach) / WS_US);
}

static ws_input_record draw_record(patient *p, uint8_t op) {
    return (ws_input_record){op, draw_name(p, op), draw_amount(p, op)};
}

static ws_input_record draw_statement(patient *p) {
    static const uint8_t ops[] = {
        WS_OP_YIELD,    WS_OP_YIELD,      WS_OP_YIELD,      WS_OP_SPAWN,    WS_OP_SPAWN,
        WS_OP_SPAWN,    WS_OP_CANCEL,     WS_OP_CANCEL,     WS_OP_CANCEL,   WS_OP_SLEEP,
        WS_OP_SLEEP,    WS_OP_FIRE,       WS_OP_FIRE,       WS_OP_WAKE,     WS_OP_WAKE,
        WS_OP_WAIT,     WS_OP_OR,         WS_OP_JOIN,       WS_OP_NEVER,    WS_OP_DETACH,
        WS_OP_SHUTDOWN, WS_OP_DESTROY,    WS_OP_TIMEOUT,    WS_OP_BLOCKING, WS_OP_KEEP_WAKER,
        WS_OP_COMPUTE,  WS_OP_WAKE_ONCE,  WS_OP_DROP_WAKER, WS_OP_HOLD,     WS_OP_RESPAWN,
        WS_OP_PINGPONG, WS_OP_YIELD_UNTIL};
    return draw_record(p, ops[below(p, WS_COUNT(ops))]);
}

/* Puts a statement anywhere, and one that never waits in a destructor now and then. */
static void act(patient *p, ws_input_record record) {
    const ws_input_record destructor[] = {{.op = WS_OP_ON_DROP}, record, {.op = WS_OP_END}};
    if ((ws_op_forms[record.op].places & WS_IN_DESTRUCTOR) && one_in(p, 4))
        insert(p, any_task(p) + 1, destructor, WS_COUNT(destructor));
    else
        insert(p, any_place(p), &record, 1);
}

static uint8_t fresh_label(patient *p) {
    uint64_t taken = 0;
    for (uint32_t i = 0; i < p->input.count; i++)
        if (is_header(&p->input, i)) taken |= 1ULL << (p->input.records[i].name % 64);
    return (uint8_t)(~taken ? (uint32_t)__builtin_ctzll(~taken) : below(p, LABELS_USED));
}

/* A wake does nothing to a task that keeps no waker. */
static void give_effect(patient *p, ws_input_record record) {
    if (record.op != WS_OP_WAKE && record.op != WS_OP_WAKE_ONCE) return;
    uint32_t task = find_task(&p->input, record.name);
    if (task == WS_NONE) return;
    for (uint32_t at = task, end = end_of(&p->input, task); at < end; at++)
        if (p->input.records[at].op == WS_OP_KEEP_WAKER) return;
    insert(p, task + 1, &(ws_input_record){.op = WS_OP_KEEP_WAKER}, 1);
}

/* ---- The mutations. Each finds at least one record. ---- */

static void add_statement(patient *p) {
    ws_input_record record = draw_statement(p);
    act(p, record);
    give_effect(p, record);
}

/* Someone else acts on a task that is acted on already. */
static void add_rival(patient *p) {
    static const uint8_t ops[] = {WS_OP_CANCEL, WS_OP_WAKE, WS_OP_SPAWN};
    const ws_input_record *first = any_deed(p);
    if (!first) return;
    ws_input_record deed = *first;
    if (one_in(p, 2)) deed = (ws_input_record){ops[below(p, WS_COUNT(ops))], deed.name, 1};
    uint32_t delay = 1 + below(p, 1U << below(p, 5));
    const ws_input_record script[] = {
        {WS_OP_TASK, fresh_label(p), 0}, {WS_OP_YIELD, 0, delay}, deed};
    if (one_in(p, 2))
        insert(p, p->input.count, script, WS_COUNT(script));
    else
        act(p, deed);
    give_effect(p, deed);
}

/* A burst of small tasks, so that what follows it meets a full queue. */
static void add_crowd(patient *p) {
    const ws_input_record script[] = {{WS_OP_TASK, fresh_label(p), 0}, draw_statement(p)};
    uint32_t exponent = 2 + below(p, 1 + below(p, 9));
    ws_input_record spawn = {WS_OP_SPAWN, script[0].name, (1U << exponent) + 1 - below(p, 4)};
    insert(p, any_place(p), &spawn, 1);
    insert(p, p->input.count, script, 1 + one_in(p, 3));
}

static void add_wait_and_fire(patient *p) {
    ws_input_record record = draw_record(p, WS_OP_WAIT);
    insert(p, place_in(p, any_task(p)), &record, 1);
    record.op = WS_OP_FIRE;
    act(p, record);
}

static void add_kept_waker(patient *p) {
    static const ws_input_record park[] = {{.op = WS_OP_KEEP_WAKER}, {WS_OP_PENDING, 0, 1}};
    uint32_t task = any_task(p);
    ws_input_record wake = draw_record(p, one_in(p, 2) ? WS_OP_WAKE : WS_OP_WAKE_ONCE);
    wake.name = p->input.records[task].name;
    insert(p, place_in(p, task), park, 1 + below(p, 2));
    act(p, wake);
}

static void add_actor(patient *p) {
    uint8_t op = one_in(p, 3) ? WS_OP_OUTSIDE : WS_OP_TASK;
    const ws_input_record script[] = {{op, fresh_label(p), 0}, draw_statement(p)};
    ws_input_record spawn = {WS_OP_SPAWN, script[0].name, draw_amount(p, WS_OP_SPAWN)};
    bool spawned = op == WS_OP_TASK && one_in(p, 2);
    if (spawned) act(p, spawn);
    uint32_t before = spawned || one_in(p, 2) ? WS_NONE : pick(p, WS_OP_TASK, WS_OP_OUTSIDE);
    insert(p, WS_MIN(before, p->input.count), script, WS_COUNT(script));
}

static void remove_some(patient *p) {
    uint32_t at = below(p, p->input.count);
    uint32_t end = end_of(&p->input, at);
    if (end - at < p->input.count) erase(p, at, end);
}

/* An engine keeps the smallest input for each feature, and a small one is easier to improve. */
static void remove_many(patient *p) {
    for (uint32_t left = 1 + below(p, 1 + p->input.count / 4); left > 0; left--) remove_some(p);
}

/* The task that a statement acts on acts in its turn, on an old task or a new one. */
static void extend_chain(patient *p) {
    const ws_input_record *deed = any_deed(p);
    uint32_t task = deed ? find_task(&p->input, deed->name) : WS_NONE;
    if (task == WS_NONE) return;
    ws_input_record cause = *deed;
    ws_input_record effect = one_in(p, 2) ? draw_record(p, cause.op) : draw_statement(p);
    if (acts_on_task(effect.op) && one_in(p, 2)) {
        effect.name = fresh_label(p);
        const ws_input_record script[] = {{WS_OP_TASK, effect.name, 0}, draw_statement(p)};
        insert(p, p->input.count, script, WS_COUNT(script));
    }
    const ws_input_record destructor[] = {{.op = WS_OP_ON_DROP}, effect, {.op = WS_OP_END}};
    if (cause.op == WS_OP_CANCEL || one_in(p, 4))
        insert(p, task + 1, destructor, WS_COUNT(destructor));
    else
        insert(p, place_in(p, task), &effect, 1);
    give_effect(p, effect);
}

static void change_amount(patient *p) {
    for (uint32_t tries = 0; tries < 8; tries++) {
        ws_input_record *record = &p->input.records[below(p, p->input.count)];
        if (record->op == WS_RECORD_DECISION || !ws_op_forms[record->op].amount_kind) continue;
        uint32_t old = WS_MIN(record->amount, UINT32_MAX / 2);
        const uint32_t near[] = {old + 1, old - (old > 1), 2 * old, (old + 1) / 2};
        record->amount = one_in(p, 2) ? near[below(p, WS_COUNT(near))] : draw_amount(p, record->op);
        return;
    }
}

static void change_record(patient *p) {
    ws_input_record *record = &p->input.records[below(p, p->input.count)];
    if (record->op == WS_RECORD_DECISION)
        record->amount = (record->amount & ~(uint32_t)UINT16_MAX) | below(p, 8);
    else if (ws_op_starts_actor(record->op))
        record->op = (uint8_t)below(p, WS_OP_OUTSIDE + 1);
    else if (ws_op_forms[record->op].name_space != WS_NAME_NONE && one_in(p, 2))
        record->name = draw_name(p, record->op);
    else if (record->op != WS_OP_END)
        *record = draw_statement(p);
}

static void copy_or_move(patient *p) {
    ws_input_record piece[WS_INPUT_RECORDS_MAX];
    uint32_t at = below(p, p->input.count);
    uint32_t count = end_of(&p->input, at) - at;
    memcpy(piece, &p->input.records[at], count * sizeof *piece);
    bool is_actor = ws_op_starts_actor(piece[0].op);
    if (count < p->input.count && one_in(p, 2))
        erase(p, at, at + count);
    else if (is_actor)
        piece[0].name = fresh_label(p);
    uint32_t place = is_actor ? pick(p, WS_OP_TASK, WS_OP_OUTSIDE) : any_place(p);
    insert(p, place == WS_NONE || (is_actor && one_in(p, 3)) ? p->input.count : place, piece,
           count);
}

static void wrap(patient *p) {
    uint32_t at = pick(p, WS_OP_YIELD, WS_OP_REPEAT);
    if (at == WS_NONE) return;
    uint32_t end = end_of(&p->input, at);
    bool acts = ws_op_forms[p->input.records[at].op].places & WS_IN_DESTRUCTOR;
    ws_input_record opener = draw_record(p, acts && one_in(p, 2) ? WS_OP_ON_DROP : WS_OP_REPEAT);
    if (opener.op == WS_OP_REPEAT && end < p->input.count && !is_header(&p->input, end) &&
        one_in(p, 2))
        end = end_of(&p->input, end);
    insert(p, end, &(ws_input_record){.op = WS_OP_END}, 1);
    insert(p, at, &opener, 1);
}

/* Threads stay with the seed, whose strategies know far better than chance where to preempt. */
static void change_schedule(patient *p) {
    uint32_t kind = one_in(p, 2) ? WS_CHOICE_LANDING : below(p, WS_CHOICE_THREAD);
    if (one_in(p, 3)) {
        p->input.seeded_kinds ^= 1U << kind;
        return;
    }
    uint32_t index = one_in(p, 2) ? 0 : below(p, 6);
    uint32_t value = ws_draw_count(p->random, kind == WS_CHOICE_LANDING ? below(p, 10) : 2);
    p->input.seeded_kinds &= ~(1U << kind);
    insert(p, 0, &(ws_input_record){WS_RECORD_DECISION, (uint8_t)kind, index << 16 | value}, 1);
}

static void generate(ws_input *input, ws_random *random) {
    static ws_scenario scenario;
    uint64_t seed = ws_random_next(random);
    ws_generate(&scenario, seed, &(ws_generator_settings){0});
    /* Of one that is too large, the start will do. */
    (void)ws_input_encode(input, &scenario, &(ws_choice_source){WS_CHOICES_ALL, seed, NULL});
}

/* Takes a statement of the donor's, one of its actors, or all of them to run beside ours. */
static void cross(patient *p, ws_input *donor) {
    if (!donor->count) return;
    uint32_t at = below(p, donor->count);
    uint32_t count = end_of(donor, at) - at;
    if (one_in(p, 3)) {
        uint8_t shift = (uint8_t)(LABELS_USED * (1 + below(p, 3)));
        for (uint32_t i = 0; i < donor->count; i++) {
            ws_input_record *record = &donor->records[i];
            if (record->op != WS_RECORD_DECISION &&
                ws_op_forms[record->op].name_space == WS_NAME_ACTOR)
                record->name += shift;
        }
        insert(p, one_in(p, 2) ? 0 : p->input.count, donor->records, donor->count);
    } else if (!is_header(donor, at)) {
        insert(p, any_place(p), &donor->records[at], count);
    } else if (one_in(p, 2)) {
        insert(p, place_in(p, any_task(p)), &donor->records[at + 1], count - 1);
    } else {
        donor->records[at].name = fresh_label(p);
        insert(p, p->input.count, &donor->records[at], count);
    }
}

static void cross_with_generated(patient *p) {
    ws_input donor;
    generate(&donor, p->random);
    cross(p, &donor);
}

static void mutate_once(patient *p) {
    static const struct {
        void (*apply)(patient *);
        uint32_t weight;
    } mutations[] = {{add_statement, 4}, {add_wait_and_fire, 1}, {add_kept_waker, 1},
                     {add_actor, 1},     {add_rival, 3},         {add_crowd, 3},
                     {extend_chain, 2},  {remove_some, 3},       {remove_many, 1},
                     {change_amount, 2}, {change_record, 1},     {copy_or_move, 1},
                     {wrap, 1},          {change_schedule, 1},   {cross_with_generated, 3}};
    uint32_t total = 0;
    for (size_t i = 0; i < WS_COUNT(mutations); i++) total += mutations[i].weight;
    size_t chosen = 0;
    for (uint32_t ball = below(p, total); ball >= mutations[chosen].weight; chosen++)
        ball -= mutations[chosen].weight;
    mutations[chosen].apply(p);
}

static void vary(patient *p, ws_bytes other) {
    if (!p->input.count || one_in(p, 12)) {
        generate(&p->input, p->random);
    } else if (other.size && one_in(p, 4)) {
        ws_input donor;
        ws_input_read(&donor, other.bytes, other.size);
        cross(p, &donor);
    } else {
        do mutate_once(p);
        while (below(p, 5) < 3);
    }
    for (uint32_t tries = 0; p->input.count > RECORDS_GROWN && tries < 8; tries++) remove_some(p);
    if (one_in(p, 4)) p->input.seed = (uint32_t)ws_random_next(p->random);
}

size_t ws_mutate(ws_bytes input, ws_bytes other, ws_variant_size size, uint8_t *out, size_t room,
                 ws_random *random) {
    patient p;
    p.random = random;
    ws_input_read(&p.input, input.bytes, input.size);
    uint64_t allowed =
        size == WS_ANY_SIZE ? COST_OF_ANY : COST_OF_A_STEP + ws_estimate_cost(&p.input);
    /* A dearer variant is taken as much less often as it is dearer, so that crowds get their share
     * of the time and no more. */
    for (uint32_t tries = 0; tries < TRIES_MAX; tries++) {
        if (tries) ws_input_read(&p.input, input.bytes, input.size);
        vary(&p, other);
        if (below(&p, (uint32_t)WS_MIN(ws_estimate_cost(&p.input), UINT32_MAX)) < allowed) break;
    }
    return ws_input_write(&p.input, out, room);
}
