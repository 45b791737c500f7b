/* Shows, without wakesim, that an event which keeps activating itself holds off libevent's timers.
 * Exits 0 if it does.      cc libevent-starves-timer.c -levent_core */
#include <event2/event.h>
#include <stdio.h>

enum { ROUNDS = 1000000 };

static struct event *busy, *timer;
static long rounds;
static long fired_after;

static void on_busy(evutil_socket_t none, short what, void *unused) {
    if (rounds == 0) event_add(timer, &(struct timeval){0, 0});
    if (++rounds < ROUNDS) event_active(busy, EV_READ, 0);
}

static void on_timer(evutil_socket_t none, short what, void *unused) {
    fired_after = rounds;
}

int main(void) {
    struct event_base *base = event_base_new();
    busy = event_new(base, -1, 0, on_busy, NULL);
    timer = event_new(base, -1, 0, on_timer, NULL);
    event_active(busy, EV_READ, 0);
    event_base_dispatch(base);
    printf("libevent %s: a timer that was due at once waited for %ld callbacks\n",
           event_get_version(), fired_after);
    return fired_after != ROUNDS;
}
