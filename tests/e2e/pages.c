#include "support/browser.h"

#include <stdlib.h>

#define TEXT_OF(selector) browser_ask("document.querySelector('" selector "')?.innerText ?? ''")

static void open_run(const char *executor, const char *scenario) {
    WAKESIM("run", executor, write_file("s.wks", scenario), "--save", "run.wkt", "--say");
    assert_status(WAKESIM("view", "run.wkt", "--html", "run.html"), 0);
    browser_open("run.html");
}

static long steps_in_view(void) {
    return strtol(browser_ask("document.querySelector('canvas').dataset.stepsInView"), NULL, 10);
}

/* Whether the first canvas has a pixel of the style sheet's colour of that name. */
static bool is_painted(const char *colour) {
    return *browser_ask(test_format(
               "(() => { const canvas = document.querySelector('canvas');"
               "  const wanted = "
               "parseInt(getComputedStyle(canvas).getPropertyValue('--%s').slice(1), 16);"
               "  const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, "
               "canvas.height);"
               "  return data.some((red, i) => i %% 4 == 0 && (red << 16 | data[i + 1] << 8 | "
               "data[i + 2]) == wanted);"
               "})()",
               colour)) == 't';
}

TEST(a_lost_wake_is_shown_and_stepping_lights_the_scenario) {
    open_run(
        "shared-flag",
        "task waiter\n say \"</script><b><!--<script>\"\n wait gate\noutside keeper\n fire gate\n");
    assert_contains(TEXT_OF(".finding"), "Task waiter was woken by outside keeper");
    assert_contains(TEXT_OF(".steps .current"), "outside keeper wakes waiter");
    assert_contains(TEXT_OF(".scenario .current"), "fire gate");
    browser_press("Home");
    assert_contains(TEXT_OF(".position"), "step 1 of");
    assert_string_equal(TEXT_OF(".scenario .current"), "");
    for (int i = 0; i < 4; i++) browser_press("ArrowRight");
    assert_contains(TEXT_OF(".scenario .current"), "wait gate");
    browser_press("ArrowLeft");
    assert_contains(TEXT_OF(".steps .current"), "waiter says \"</script><b><!--<script>\"");
    assert_contains(TEXT_OF(".scenario .current"), "say \"</script><b><!--<script>\"");
    assert_string_equal(browser_ask("document.querySelectorAll('b').length"), "0");
    browser_press("f");
    assert_contains(TEXT_OF(".steps .current"), "run() returns");
    assert_true(is_painted("worse"));
    browser_close();
}

/* Each yield is three events. The page stays quick because it holds only what is in view. */
TEST(a_run_of_100000_events_can_be_stepped_and_zoomed) {
    open_run("fifo", "task a; spawn b 100\ntask b; yield 340");
    browser_press("End");
    assert_contains(TEXT_OF(".position"), "of 102,");
    assert_contains(TEXT_OF(".steps .current"), "destroy() returns");
    assert_true(strtol(browser_ask("document.querySelectorAll('*').length"), NULL, 10) < 500);
    assert_true(steps_in_view() > 100000);
    for (int i = 0; i < 10; i++) browser_press("+");
    assert_in_range(steps_in_view(), 95, 105);
    browser_press("0");
    assert_true(steps_in_view() > 100000);
    assert_true(is_painted("running"));
    browser_close();
}

TEST(a_comparison_links_to_the_timelines_of_its_findings) {
    const char *path = write_file("<b>.wks", "task a; say \"</script><b>\"; yield\ntask b");
    assert_status(WAKESIM("compare", "fifo", "front-requeue", path, "--workload", "hog", "--runs",
                          "5", "--html", "compare.html"),
                  0);
    browser_open("compare.html");
    assert_contains(TEXT_OF("table"), "<b>.wks");
    assert_string_equal(browser_ask("document.querySelectorAll('b').length"), "0");
    assert_string_equal(browser_ask("document.querySelectorAll('svg path').length"), "4");
    assert_string_equal(browser_ask("document.querySelectorAll('canvas').length"), "2");
    browser_ask("new Promise(done => { addEventListener('hashchange', () => done());"
                "                      document.querySelector('.body a').click(); })");
    assert_contains(TEXT_OF(".finding"), "starvation");
    assert_contains(TEXT_OF("h1"), "front-requeue");
    browser_close();
}

TEST(a_campaign_writes_a_page_for_a_program_s_finding) {
    test_result result = WAKESIM("explore", build_path("tests/programs/classics.so"), "--fail-fast",
                                 "--html", "pages", "--json", "--", "lock_order", "2");
    assert_status(result, 1);
    browser_open(text_field(finding_at(result, 0), "page"));
    assert_contains(TEXT_OF(".finding"), "deadlock");
    assert_contains(browser_ask("timelines[0].lanes.map(lane => lane.name).join()"),
                    "thread 0,thread 1");
    browser_close();
}
