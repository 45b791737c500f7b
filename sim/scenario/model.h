/* A scenario: a flat list of statements, in the order of its text. */
#pragma once

#include "core/status.h"

enum {
    WS_NESTING_MAX = 64,
    WS_STATEMENTS_MAX = 2000000,
    WS_AMOUNT_MAX = 1000000000 /* For any count. */
};

#define WS_FOREVER UINT64_MAX /* The amount of `repeat forever`. */

typedef enum {
    WS_OP_TASK, /* These three start an actor. Their name is its number. */
    WS_OP_ROOT,
    WS_OP_OUTSIDE,
    WS_OP_YIELD,
    WS_OP_YIELD_UNTIL,
    WS_OP_RESPAWN,
    WS_OP_PINGPONG,
    WS_OP_WAIT,
    WS_OP_SELECT,
    WS_OP_OR, /* A further event of the select before it. */
    WS_OP_FIRE,
    WS_OP_JOIN,
    WS_OP_NEVER,
    WS_OP_SPAWN,
    WS_OP_CANCEL,
    WS_OP_DETACH,
    WS_OP_SHUTDOWN,
    WS_OP_DESTROY, /* Ends the run as soon as no call into the executor is in flight. */
    WS_OP_SLEEP,
    WS_OP_TIMEOUT,
    WS_OP_BLOCKING,
    WS_OP_KEEP_WAKER,
    WS_OP_WAKE,
    WS_OP_WAKE_ONCE,
    WS_OP_DROP_WAKER,
    WS_OP_HOLD,
    WS_OP_ON_DROP, /* Always a block, even of one statement. */
    WS_OP_PENDING,
    WS_OP_PENDING_UNTIL,
    WS_OP_COMPUTE,
    WS_OP_BLOCK,
    WS_OP_LOCK,
    WS_OP_UNLOCK,
    WS_OP_SAY,
    WS_OP_REPEAT,
    WS_OP_END, /* Closes a block. */
    WS_OPS
} ws_op;

typedef enum {
    WS_NAME_ACTOR,
    WS_NAME_EVENT,
    WS_NAME_GUARD,
    WS_NAME_LOCK,
    WS_NAME_TEXT, /* What is said. */
    WS_NAME_SPACES,
    WS_NAME_NONE = WS_NAME_SPACES
} ws_name_space;

typedef enum { WS_AMOUNT_NONE, WS_AMOUNT_COUNT, WS_AMOUNT_DURATION } ws_amount_kind;

enum { WS_IN_TASK = 1, WS_IN_OUTSIDE = 2, WS_IN_DESTRUCTOR = 4 };

typedef struct {
    const char *keyword; /* NULL for OR and END. The UNTIL forms share theirs. */
    uint8_t name_space;
    uint8_t amount_kind;
    uint8_t places; /* WS_IN_* bits. */
    bool until;     /* `until` stands before the name. */
} ws_op_form;

extern const ws_op_form ws_op_forms[WS_OPS];

typedef struct {
    uint32_t op;
    uint32_t name;   /* A number in the form's name space. */
    uint64_t amount; /* A count (1 where the text gives none) or nanoseconds. */
    uint32_t line;   /* In the file that it came from, or 0. */
    uint32_t link;   /* Set by ws_scenario_link: a block's END, and an END's block. */
} ws_statement;

typedef struct {
    uint32_t header; /* The index of its TASK, ROOT or OUTSIDE. */
    uint32_t end;    /* One past its last statement. */
    uint8_t op;
    bool spawned;   /* Some `spawn` names it, so it does not start by itself. */
    bool cancelled; /* Some `cancel` or `timeout` names it. */
} ws_actor;

typedef WS_LIST(char *) ws_name_list;

void ws_name_list_free(ws_name_list *names);

/* Zero-initialise it, push statements, then link it. */
typedef struct {
    WS_LIST(ws_statement) statements;
    /* Owned. A list is empty where names are made up from numbers. */
    ws_name_list names[WS_NAME_SPACES];

    /* Set by ws_scenario_link. */
    WS_LIST(ws_actor) actors;
    uint32_t name_count[WS_NAME_SPACES];
    uint32_t root; /* An actor, or WS_NONE. */
} ws_scenario;

/* The first op with this keyword, in any letter case. */
ws_status ws_op_parse(const char *keyword, uint32_t *op);

static inline bool ws_op_starts_actor(uint32_t op) {
    return op <= WS_OP_OUTSIDE;
}

static inline bool ws_op_opens_block(uint32_t op) {
    return op == WS_OP_REPEAT || op == WS_OP_ON_DROP;
}

/* Checks the structure and fills in what follows from it. On failure `*culprit` is the statement at
 * fault, and the message does not say where it is. A linked scenario ends with a TASK just past its
 * count, so that every actor's statements end at a header. */
ws_status ws_scenario_link(ws_scenario *scenario, uint32_t *culprit);

/* For scenarios that our own code has built. */
void ws_scenario_must_link(ws_scenario *scenario);

typedef struct {
    char text[16];
} ws_name_scratch;

/* The result may point into the scratch space. */
const char *ws_scenario_name(const ws_scenario *scenario, ws_name_space space, uint32_t name,
                             ws_name_scratch *scratch);

/* Sizes as users count them: tasks and roots, and statements other than headers. */
uint32_t ws_scenario_task_count(const ws_scenario *scenario);
uint32_t ws_scenario_statement_count(const ws_scenario *scenario);

void ws_scenario_copy(ws_scenario *to, const ws_scenario *from); /* Both end up linked. */
void ws_scenario_clear(ws_scenario *scenario);                   /* Keeps its memory. */
void ws_scenario_free(ws_scenario *scenario);
