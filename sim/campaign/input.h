/* A fuzzer's input: a scenario and its schedule, as a header and records of one size. Each record
 * stands for one statement or decision and depends on no other's place, so a small change to the
 * bytes is a small change to the run. docs/fuzzing.md has the format. */
#pragma once

#include "core/choice.h"
#include "scenario/generate.h"

enum {
    WS_INPUT_VERSION = 1,
    WS_INPUT_HEADER_BYTES = 10,
    WS_INPUT_RECORD_BYTES = 6,
    WS_INPUT_RECORDS_MAX = 256,
    WS_INPUT_BYTES_MAX = WS_INPUT_HEADER_BYTES + WS_INPUT_RECORDS_MAX * WS_INPUT_RECORD_BYTES,
    WS_RECORD_DECISION = WS_OPS /* The op of a record that is no statement. */
};

typedef struct {
    uint8_t op;
    uint8_t name;    /* An actor's label, an event's number, or a decision's kind. */
    uint32_t amount; /* A count, microseconds, or a decision's index << 16 | value. */
} ws_input_record;

typedef struct {
    uint32_t seeded_kinds, seed;
    uint32_t count;
    ws_input_record records[WS_INPUT_RECORDS_MAX];
} ws_input;

/* Takes any bytes. */
void ws_input_read(ws_input *input, const uint8_t *bytes, size_t size);

/* Writes as much as fits, and returns the size. */
size_t ws_input_write(const ws_input *input, uint8_t *bytes, size_t room);

/* Refuses what another version of the format wrote. */
ws_status ws_input_check_version(const char *path, const uint8_t *bytes, size_t size);

/* Gives a linked scenario that keeps the contract, and a sorted schedule. */
void ws_input_decode(const ws_input *input, const ws_generator_settings *settings,
                     ws_scenario *scenario, ws_schedule *schedule);

/* Names and what is said are not kept. Fails if the case is too large for an input. */
ws_status ws_input_encode(ws_input *input, const ws_scenario *scenario,
                          const ws_choice_source *choices);
