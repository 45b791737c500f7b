#include "campaign/input.h"

#include "core/words.h"
#include "scenario/contract.h"

#include <string.h>

enum { LABELS = 256, FIRST_DECISION_TAG = 240, DEPTH_MAX = 8, NO_ACTOR = UINT16_MAX };

#define MAGIC "WSF"

/* A record's first byte, modulo the length of this list. Changing it makes a new version. */
static const uint8_t tagged_ops[] = {
    WS_OP_TASK,     WS_OP_ROOT,     WS_OP_OUTSIDE,   WS_OP_YIELD,      WS_OP_YIELD_UNTIL,
    WS_OP_RESPAWN,  WS_OP_PINGPONG, WS_OP_WAIT,      WS_OP_SELECT,     WS_OP_OR,
    WS_OP_FIRE,     WS_OP_JOIN,     WS_OP_NEVER,     WS_OP_SPAWN,      WS_OP_CANCEL,
    WS_OP_DETACH,   WS_OP_SHUTDOWN, WS_OP_DESTROY,   WS_OP_SLEEP,      WS_OP_TIMEOUT,
    WS_OP_BLOCKING, WS_OP_WAKE,     WS_OP_WAKE_ONCE, WS_OP_KEEP_WAKER, WS_OP_DROP_WAKER,
    WS_OP_HOLD,     WS_OP_ON_DROP,  WS_OP_PENDING,   WS_OP_COMPUTE,    WS_OP_BLOCK,
    WS_OP_REPEAT,   WS_OP_END};

static uint32_t read_number(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static void write_number(uint8_t *bytes, uint32_t number) {
    for (unsigned i = 0; i < 4; i++) bytes[i] = (uint8_t)(number >> (8 * i));
}

void ws_input_read(ws_input *input, const uint8_t *bytes, size_t size) {
    input->seeded_kinds = WS_CHOICES_ALL;
    input->seed = input->count = 0;
    if (size < WS_INPUT_HEADER_BYTES) return;
    input->seeded_kinds = ~read_number(bytes + 4) & UINT16_MAX & WS_CHOICES_ALL;
    input->seed = read_number(bytes + 6);
    size_t records = (size - WS_INPUT_HEADER_BYTES) / WS_INPUT_RECORD_BYTES;
    input->count = (uint32_t)WS_MIN(records, WS_INPUT_RECORDS_MAX);
    bytes += WS_INPUT_HEADER_BYTES;
    for (uint32_t i = 0; i < input->count; i++, bytes += WS_INPUT_RECORD_BYTES) {
        uint8_t op = bytes[0] >= FIRST_DECISION_TAG ? WS_RECORD_DECISION
                                                    : tagged_ops[bytes[0] % WS_COUNT(tagged_ops)];
        input->records[i] = (ws_input_record){op, bytes[1], read_number(bytes + 2)};
    }
}

/* -1 for a statement that inputs do not have. */
static int tag_of(uint32_t op) {
    static int tags_from_one[WS_OPS + 1];
    if (WS_UNLIKELY(!tags_from_one[WS_RECORD_DECISION])) {
        for (size_t i = 0; i < WS_COUNT(tagged_ops); i++) tags_from_one[tagged_ops[i]] = (int)i + 1;
        tags_from_one[WS_RECORD_DECISION] = FIRST_DECISION_TAG + 1;
    }
    return tags_from_one[op] - 1;
}

size_t ws_input_write(const ws_input *input, uint8_t *bytes, size_t room) {
    if (room < WS_INPUT_HEADER_BYTES) return 0;
    for (size_t i = 0; i < strlen(MAGIC); i++) bytes[i] = (uint8_t)MAGIC[i];
    bytes[3] = '0' + WS_INPUT_VERSION;
    write_number(bytes + 4, ~input->seeded_kinds & WS_CHOICES_ALL);
    write_number(bytes + 6, input->seed);
    size_t size = WS_INPUT_HEADER_BYTES;
    for (uint32_t i = 0; i < input->count && size + WS_INPUT_RECORD_BYTES <= room; i++) {
        bytes[size] = (uint8_t)tag_of(input->records[i].op);
        bytes[size + 1] = input->records[i].name;
        write_number(bytes + size + 2, input->records[i].amount);
        size += WS_INPUT_RECORD_BYTES;
    }
    return size;
}

ws_status ws_input_check_version(const char *path, const uint8_t *bytes, size_t size) {
    if (size < 4 || memcmp(bytes, MAGIC, 3) != 0 || bytes[3] <= '0' + WS_INPUT_VERSION ||
        bytes[3] > '9')
        return WS_OK;
    return ws_error(WS_ERR_INPUT, "%s: a fuzzer input of version %c, but this wakesim reads %d",
                    path, bytes[3], WS_INPUT_VERSION);
}

/* ---- From records to a scenario ---- */

typedef struct {
    ws_scenario *scenario;
    uint64_t without;
    uint8_t headers[WS_INPUT_RECORDS_MAX + 1]; /* Each actor's op. */
    uint16_t tasks[WS_INPUT_RECORDS_MAX + 1];  /* The actors that are not outside. */
    uint16_t labelled[LABELS];
    uint32_t actors, task_count, root;
    uint32_t depth, destructor_depth; /* The second is 0 outside `on-drop`. */
    uint8_t place;
} decoder;

static bool allows(const decoder *d, uint32_t op) {
    return !((d->without >> op) & 1);
}

/* A header that cannot stand is skipped, and its statements join the actor before it. */
static bool cast(decoder *d, uint8_t op, uint8_t label, uint64_t max_tasks) {
    if (op == WS_OP_OUTSIDE ? !allows(d, op) : d->task_count >= max_tasks) return false;
    if (op == WS_OP_ROOT && (d->root != NO_ACTOR || !allows(d, op))) op = WS_OP_TASK;
    if (op == WS_OP_ROOT) d->root = d->actors;
    if (op != WS_OP_OUTSIDE) {
        d->tasks[d->task_count++] = (uint16_t)d->actors;
        if (d->labelled[label] == NO_ACTOR) d->labelled[label] = (uint16_t)d->actors;
    }
    d->headers[d->actors++] = op;
    return true;
}

static void push(decoder *d, uint32_t op, uint32_t name, uint64_t amount) {
    WS_PUSH(&d->scenario->statements, (ws_statement){.op = op, .name = name, .amount = amount});
}

static void close_block(decoder *d) {
    if (d->depth-- == d->destructor_depth) {
        d->destructor_depth = 0;
        d->place = WS_IN_TASK;
    }
    push(d, WS_OP_END, 0, 0);
}

static void begin_actor(decoder *d, uint8_t op) {
    while (d->depth) close_block(d);
    d->place = op == WS_OP_OUTSIDE ? WS_IN_OUTSIDE : WS_IN_TASK;
    push(d, op, 0, 0);
}

/* Leaves out a statement that cannot stand where it is. */
static void add_statement(decoder *d, ws_input_record record) {
    uint32_t op = record.op;
    uint32_t last = d->scenario->statements.items[d->scenario->statements.count - 1].op;
    if (op == WS_OP_OR && last != WS_OP_SELECT && last != WS_OP_OR) op = WS_OP_SELECT;
    const ws_op_form *form = &ws_op_forms[op];
    if (!(form->places & d->place) || !allows(d, op)) return;
    if (op == WS_OP_END) {
        if (d->depth) close_block(d);
        return;
    }
    if (ws_op_opens_block(op)) {
        if (d->depth == DEPTH_MAX) return;
        d->depth++;
    }
    if (op == WS_OP_ON_DROP) {
        d->destructor_depth = d->depth;
        d->place = WS_IN_DESTRUCTOR;
    }
    uint32_t name = form->name_space == WS_NAME_NONE ? 0 : record.name;
    if (form->name_space == WS_NAME_ACTOR) {
        if (!d->task_count) return;
        name = d->labelled[name] != NO_ACTOR ? d->labelled[name] : d->tasks[name % d->task_count];
        if (op == WS_OP_SPAWN && name == d->root) return;
    }
    uint64_t amount = 0;
    if (form->amount_kind == WS_AMOUNT_COUNT) amount = WS_MIN(record.amount, WS_AMOUNT_MAX);
    if (form->amount_kind == WS_AMOUNT_DURATION) amount = record.amount * WS_US;
    push(d, op, name, amount);
}

static void decode_schedule(const ws_input *input, ws_schedule *schedule) {
    schedule->count = 0;
    for (uint32_t i = 0; i < input->count; i++) {
        const ws_input_record *record = &input->records[i];
        if (record->op != WS_RECORD_DECISION) continue;
        ws_decision decision = {record->name % WS_CHOICE_KINDS, record->amount >> 16,
                                record->amount & UINT16_MAX};
        size_t at = 0;
        while (at < schedule->count && (schedule->items[at].kind != decision.kind ||
                                        schedule->items[at].index != decision.index))
            at++;
        if (at == schedule->count) WS_PUSH(schedule, decision);
    }
    if (schedule->count > 1) ws_schedule_sort(schedule);
}

void ws_input_decode(const ws_input *input, const ws_generator_settings *settings,
                     ws_scenario *scenario, ws_schedule *schedule) {
    uint64_t max_tasks = settings->max_tasks ? settings->max_tasks : WS_TASK_BUDGET_DEFAULT;
    decoder d = {.scenario = scenario, .without = settings->without, .root = NO_ACTOR};
    memset(d.labelled, 0xff, sizeof d.labelled);
    bool starts_actor[WS_INPUT_RECORDS_MAX] = {0};
    bool headless = false;
    for (uint32_t i = 0; i < input->count; i++) {
        const ws_input_record *record = &input->records[i];
        starts_actor[i] =
            ws_op_starts_actor(record->op) && cast(&d, record->op, record->name, max_tasks);
        if (!d.actors && record->op != WS_RECORD_DECISION)
            headless = cast(&d, WS_OP_TASK, LABELS - 1, max_tasks);
    }
    if (!d.actors) headless = cast(&d, WS_OP_TASK, 0, max_tasks);

    ws_scenario_clear(scenario);
    uint32_t actor = 0;
    if (headless) begin_actor(&d, d.headers[actor++]);
    for (uint32_t i = 0; i < input->count; i++) {
        if (starts_actor[i])
            begin_actor(&d, d.headers[actor++]);
        else if (input->records[i].op != WS_RECORD_DECISION)
            add_statement(&d, input->records[i]);
    }
    while (d.depth) close_block(&d);
    ws_scenario_must_link(scenario);
    ws_scenario_keep_contract(scenario, max_tasks - d.task_count);
    decode_schedule(input, schedule);
}

/* ---- And back ---- */

static ws_status add_record(ws_input *input, uint32_t op, uint32_t name, uint64_t amount) {
    if (input->count == WS_INPUT_RECORDS_MAX || name >= LABELS)
        return ws_error(WS_ERR_INPUT, "a fuzzer input holds at most %d statements and decisions",
                        WS_INPUT_RECORDS_MAX);
    input->records[input->count++] =
        (ws_input_record){(uint8_t)op, (uint8_t)name, (uint32_t)WS_MIN(amount, UINT32_MAX)};
    return WS_OK;
}

ws_status ws_input_encode(ws_input *input, const ws_scenario *scenario,
                          const ws_choice_source *choices) {
    input->seeded_kinds = choices->seeded_kinds;
    input->seed = (uint32_t)choices->seed;
    input->count = 0;
    for (size_t i = 0; i < scenario->statements.count; i++) {
        const ws_statement *statement = &scenario->statements.items[i];
        uint32_t op = statement->op == WS_OP_PENDING_UNTIL ? WS_OP_WAIT : statement->op;
        uint64_t amount = statement->amount;
        if (ws_op_forms[op].amount_kind == WS_AMOUNT_DURATION) amount /= WS_US;
        if (tag_of(op) >= 0) WS_TRY(add_record(input, op, statement->name, amount));
    }
    for (size_t i = 0; choices->schedule && i < choices->schedule->count; i++) {
        const ws_decision *decision = &choices->schedule->items[i];
        if (decision->index > UINT16_MAX || decision->value > UINT16_MAX)
            return ws_error(WS_ERR_INPUT, "a fuzzer input holds no decision past %d", UINT16_MAX);
        WS_TRY(add_record(input, WS_RECORD_DECISION, decision->kind,
                          decision->index << 16 | decision->value));
    }
    return WS_OK;
}
