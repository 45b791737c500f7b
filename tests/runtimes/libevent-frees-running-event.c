/* Shows, without wakesim, that one spurious wakeup makes event_free return while the loop's thread
 * is still in that event's callback. Exits 0 if it does.
 *      cc libevent-frees-running-event.c -pthread -levent_core -levent_pthreads */
#include <event2/event.h>
#include <event2/thread.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

static sem_t entered, freed;
static bool overlapped;

/* POSIX allows any wait to return like this. glibc's seldom do, so this one stands in for them. */
int pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
    pthread_mutex_unlock(mutex);
    return pthread_mutex_lock(mutex);
}

static void on_event(evutil_socket_t none, short what, void *unused) {
    sem_post(&entered);
    overlapped = sem_timedwait(&freed, &(struct timespec){.tv_sec = time(NULL) + 30}) == 0;
}

static void *free_it(void *event) {
    sem_wait(&entered);
    event_free(event);
    sem_post(&freed);
    return NULL;
}

int main(void) {
    sem_init(&entered, 0, 0);
    sem_init(&freed, 0, 0);
    evthread_use_pthreads();
    struct event_base *base = event_base_new();
    struct event *event = event_new(base, -1, 0, on_event, NULL);
    pthread_t thread;
    pthread_create(&thread, NULL, free_it, event);
    event_active(event, EV_READ, 0);
    event_base_dispatch(base);
    pthread_join(thread, NULL);
    printf("libevent %s: event_free %s\n", event_get_version(),
           overlapped ? "returned during the callback" : "waited for the callback");
    return !overlapped;
}
