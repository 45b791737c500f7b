#include "scenario/timer_queue.h"

static const ws_queued_timer none = {WS_NEVER, NULL};

void ws_timer_queue_reset(ws_timer_queue *queue) {
    queue->first = none;
    queue->line.count = queue->heap.count = queue->line_start = 0;
}

static WS_INLINE bool is_before(ws_queued_timer a, ws_queued_timer b) {
    return (a.deadline_ns < b.deadline_ns) |
           ((a.deadline_ns == b.deadline_ns) & (a.timer < b.timer));
}

static WS_INLINE void sift_up(ws_queued_timer *heap, size_t hole, ws_queued_timer entry) {
    for (; hole && is_before(entry, heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = entry;
}

/* The hole goes all the way down first, which takes no branch that could be mispredicted. */
static void remove_top(ws_queued_timer *heap, size_t count_after) {
    size_t hole = 0;
    for (size_t child = 1; child < count_after; hole = child, child = 2 * child + 1) {
        child += is_before(heap[child + 1], heap[child]) & (child + 1 < count_after);
        heap[hole] = heap[child];
    }
    sift_up(heap, hole, heap[count_after]);
}

void ws_timer_queue_push(ws_timer_queue *queue, ws_queued_timer entry) {
    if (!queue->first.timer || is_before(entry, queue->first)) queue->first = entry;
    if (queue->line_start == queue->line.count) queue->line_start = queue->line.count = 0;
    if (!queue->line.count || is_before(queue->line.items[queue->line.count - 1], entry)) {
        WS_PUSH(&queue->line, entry);
        return;
    }
    WS_RESERVE(&queue->heap, queue->heap.count + 1);
    sift_up(queue->heap.items, queue->heap.count++, entry);
}

void *ws_timer_queue_pop(ws_timer_queue *queue) {
    void *timer = queue->first.timer;
    if (queue->heap.count && queue->heap.items[0].timer == timer)
        remove_top(queue->heap.items, --queue->heap.count);
    else
        queue->line_start++;
    /* The line's last is after all of the heap, so the line is never the first to run out. */
    if (queue->line_start == queue->line.count) {
        queue->first = none;
        return timer;
    }
    queue->first = queue->line.items[queue->line_start];
    if (queue->heap.count && is_before(queue->heap.items[0], queue->first))
        queue->first = queue->heap.items[0];
    return timer;
}
