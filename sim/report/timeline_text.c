#include "report/timeline_forms.h"

#include "core/words.h"
#include "report/text.h"

enum { ROWS_MAX = 14, COLUMNS = 80, NAME_WIDTH = 14, COLUMNS_PER_STEP_MAX = 3 };

/* Where several fall in one column, the later is shown. */
static const char symbols[] = " .~-=o#^!";
static const char *const meanings[] = {NULL,     "parked", "not yet dropped", "owed",   "active",
                                       "wasted", "polled", "wakes",           "finding"};
enum { FIRST_SPAN_SYMBOL = 1, WAKE_SYMBOL = FIRST_SPAN_SYMBOL + WS_SPAN_KINDS, FINDING_SYMBOL };

typedef struct {
    const ws_timeline *timeline;
    size_t width;
    uint32_t lanes[ROWS_MAX], rows;
    uint8_t cells[ROWS_MAX][COLUMNS];
} grid;

static uint32_t row_of(const grid *g, uint32_t lane) {
    for (uint32_t row = 0; row < g->rows; row++)
        if (g->lanes[row] == lane) return row;
    return WS_NONE;
}

/* The lanes of findings, and then the first of the others. */
static void choose_lanes(grid *g) {
    const ws_timeline *timeline = g->timeline;
    size_t spare = ROWS_MAX - WS_MIN(timeline->marks.count, ROWS_MAX);
    for (uint32_t lane = 0; lane < timeline->lanes.count && g->rows < ROWS_MAX; lane++) {
        bool marked = false;
        for (size_t i = 0; i < timeline->marks.count; i++)
            marked |= timeline->marks.items[i].lane == lane;
        if (marked || spare) g->lanes[g->rows++] = lane;
        spare -= spare && !marked;
    }
}

/* An empty stretch takes one column. */
static void paint(grid *g, uint32_t lane, size_t from, size_t to, size_t symbol) {
    uint32_t row = row_of(g, lane);
    if (row == WS_NONE) return;
    size_t first = from * g->width / g->timeline->steps.count;
    size_t end = WS_MAX(to * g->width / g->timeline->steps.count, first + 1);
    for (size_t column = first; column < end; column++)
        g->cells[row][column] = (uint8_t)WS_MAX(g->cells[row][column], symbol);
}

static void paint_all(grid *g) {
    const ws_timeline *timeline = g->timeline;
    for (size_t i = 0; i < timeline->spans.count; i++) {
        const ws_span *span = &timeline->spans.items[i];
        paint(g, span->lane, span->from, span->to, FIRST_SPAN_SYMBOL + (size_t)span->kind);
    }
    for (size_t i = 0; i < timeline->arrows.count; i++) {
        const ws_arrow *arrow = &timeline->arrows.items[i];
        uint32_t lane = timeline->steps.items[arrow->from].lane;
        ws_lane_kind kind = timeline->lanes.items[lane].kind;
        bool would_hide_spans = g->width < timeline->steps.count && kind == WS_LANE_TASK;
        if (kind != WS_LANE_HOST && !would_hide_spans)
            paint(g, lane, arrow->from, arrow->from, WAKE_SYMBOL);
    }
    for (size_t i = 0; i < timeline->marks.count; i++) {
        const ws_mark *mark = &timeline->marks.items[i];
        paint(g, mark->lane, mark->step, mark->step, FINDING_SYMBOL);
    }
}

static void print_grid(FILE *out, const grid *g) {
    const ws_timeline *timeline = g->timeline;
    bool used[sizeof symbols] = {0};
    for (uint32_t row = 0; row < g->rows; row++) {
        char line[COLUMNS + 1] = "";
        for (size_t column = 0; column < g->width; column++) {
            line[column] = symbols[g->cells[row][column]];
            used[g->cells[row][column]] = true;
        }
        ws_print_styled(out, WS_PLAIN, "  %*.*s |%s|\n", NAME_WIDTH, NAME_WIDTH,
                        timeline->lanes.items[g->lanes[row]].name, line);
    }
    size_t hidden = timeline->lanes.count - g->rows;
    if (hidden)
        ws_print_styled(out, WS_DIM, "  %*s  (%s more lane%s)\n", NAME_WIDTH, "",
                        ws_count_word(hidden).text, ws_plural(hidden));
    fprintf(out, "%*s", used[FIRST_SPAN_SYMBOL + WS_SPAN_ENDED] ? 0 : NAME_WIDTH + 2, "");
    for (size_t symbol = FINDING_SYMBOL; symbol > 0; symbol--)
        if (used[symbol])
            ws_print_styled(out, WS_DIM, "  %c %s", symbols[symbol], meanings[symbol]);
    fputs("\n\n", out);
}

void ws_timeline_text(FILE *out, const ws_story *story) {
    ws_timeline timeline;
    ws_timeline_open(&timeline, story);
    size_t steps = timeline.steps.count;
    if (steps) {
        size_t each = WS_MIN(COLUMNS / steps, COLUMNS_PER_STEP_MAX);
        grid g = {.timeline = &timeline, .width = each ? each * steps : COLUMNS};
        choose_lanes(&g);
        paint_all(&g);
        print_grid(out, &g);
    }
    ws_timeline_close(&timeline);
}
