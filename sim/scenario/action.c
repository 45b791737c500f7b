#include "scenario/action.h"

#include "scenario/spawn.h"
#include "scenario/waker.h"

static ws_pool cells = {
    .place = WS_POOL_CELLS, .what = "guards and open repeats", .size = sizeof(ws_cell)};

void ws_actions_reset(void) {
    ws_pool_reset(&cells);
}

void ws_cell_push(ws_cell **stack, const ws_cursor *at) {
    ws_cell *cell = ws_pool_take(&cells);
    *cell = (ws_cell){*stack, at->at, at->loop};
    *stack = cell;
}

ws_cell ws_cell_pop(ws_cell **stack) {
    ws_cell cell = **stack;
    ws_pool_give(&cells, *stack);
    *stack = cell.next;
    return cell;
}

static void enter_loop(ws_cursor *cursor) {
    if (cursor->at->amount == 0) {
        cursor->at = &ws_stage.scenario->statements.items[cursor->at->link];
        return;
    }
    /* An outermost repeat has no count to put aside. */
    if (cursor->loop) ws_cell_push(&cursor->outer_loops, cursor);
    cursor->loop = 1;
}

WS_INLINE void ws_loop_again(ws_cursor *cursor) {
    const ws_statement *repeat = &ws_stage.scenario->statements.items[cursor->at->link];
    if (WS_LIKELY(cursor->loop < repeat->amount)) {
        cursor->loop++;
        cursor->at = repeat + 1;
        ws_scene_spend();
    } else {
        cursor->loop = cursor->outer_loops ? ws_cell_pop(&cursor->outer_loops).loop : 0;
        cursor->at++;
    }
}

WS_INLINE void ws_fire_event(const ws_cursor *at, bool out_of_fuel) {
    ws_emit_at(at, WS_EVENT_FIRE, out_of_fuel, WS_NONE, 0);
    ws_signal_fire(&ws_stage.events.items[at->at->name], at);
}

static void use_kept_waker(const ws_cursor *cursor, ws_task *task) {
    const ws_statement *statement = cursor->at;
    if (!task || !task->kept) return;
    if (statement->op == WS_OP_WAKE_ONCE) {
        ws_waker_spend(&task->kept, cursor);
    } else if (statement->op == WS_OP_DROP_WAKER) {
        ws_emit_at(cursor, WS_EVENT_DROP_WAKER, 0, task->cursor.by, 0);
        ws_waker_drop(&task->kept);
    } else {
        for (uint64_t i = 0; i < statement->amount; i++) {
            ws_scene_spend();
            ws_waker_wake(&task->kept, cursor);
        }
    }
}

static ws_task *target_of(const ws_statement *statement) {
    return ws_stage.roles.items[statement->name].newest;
}

void ws_act(ws_cursor *cursor) {
    const ws_statement *statement = cursor->at;
    switch (statement->op) {
    case WS_OP_FIRE: ws_fire_event(cursor, false); break;
    case WS_OP_SPAWN:
        for (uint64_t i = 0; i < statement->amount; i++) {
            ws_scene_spend();
            ws_spawn(statement->name, cursor);
        }
        break;
    case WS_OP_CANCEL: ws_cancel(target_of(statement), cursor); break;
    case WS_OP_DETACH: ws_detach(target_of(statement), cursor); break;
    case WS_OP_SHUTDOWN: ws_scene.shutdown_wanted |= ws_stage.executor.shutdown != NULL; break;
    case WS_OP_DESTROY: ws_scene.destroy_wanted = true; break;
    case WS_OP_WAKE:
    case WS_OP_WAKE_ONCE:
    case WS_OP_DROP_WAKER: use_kept_waker(cursor, target_of(statement)); break;
    case WS_OP_SAY: ws_emit_at(cursor, WS_EVENT_SAY, 0, WS_NONE, cursor->loop); break;
    case WS_OP_REPEAT: enter_loop(cursor); break;
    case WS_OP_END: ws_loop_again(cursor); return;
    default: ws_die("op %u is not an action", statement->op);
    }
    cursor->at++;
}
