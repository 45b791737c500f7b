/* <threads.h>, in terms of the pthread models. */
#include "os/threads.h"

#include <threads.h>

static int result_for(int error) {
    if (!error) return thrd_success;
    if (error == EBUSY) return thrd_busy;
    return error == ETIMEDOUT ? thrd_timedout : thrd_error;
}

static int model_thrd_create(ws_pthread **created, void *(*function)(void *), void *argument) {
    return result_for(ws_pthread_create(created, NULL, function, argument));
}

static int model_thrd_join(ws_pthread *thread, int *result) {
    void *value = NULL;
    int error = ws_pthread_join(thread, &value);
    if (result && !error) *result = (int)(intptr_t)value;
    return result_for(error);
}

static int model_thrd_detach(ws_pthread *thread) {
    return result_for(ws_pthread_detach(thread));
}

static int model_mtx_init(ws_mutex *mutex, int type) {
    ws_mutex_init(mutex, type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : PTHREAD_MUTEX_NORMAL);
    return thrd_success;
}

static int model_mtx_timedlock(ws_mutex *mutex, const struct timespec *time) {
    return result_for(ws_mutex_lock(mutex, (ws_timeout){CLOCK_REALTIME, time}, WS_CALLER));
}

static int model_mtx_lock(ws_mutex *mutex) {
    return model_mtx_timedlock(mutex, NULL);
}

static int model_mtx_trylock(ws_mutex *mutex) {
    return result_for(ws_mutex_try(mutex, WS_CALLER));
}

static int model_mtx_unlock(ws_mutex *mutex) {
    return result_for(ws_mutex_unlock(mutex, WS_CALLER));
}

static int model_cnd_init(ws_condition *condition) {
    return result_for(ws_condition_init(condition, NULL));
}

static int model_cnd_timedwait(ws_condition *condition, ws_mutex *mutex,
                               const struct timespec *time) {
    return result_for(
        ws_condition_wait(condition, mutex, (ws_timeout){CLOCK_REALTIME, time}, WS_CALLER));
}

static int model_cnd_wait(ws_condition *condition, ws_mutex *mutex) {
    return model_cnd_timedwait(condition, mutex, NULL);
}

static int model_cnd_signal(ws_condition *condition) {
    return result_for(ws_condition_wake(condition, 1, WS_CALLER));
}

static int model_cnd_broadcast(ws_condition *condition) {
    return result_for(ws_condition_wake(condition, UINT32_MAX, WS_CALLER));
}

static int model_tss_create(pthread_key_t *key, void (*destructor)(void *)) {
    return result_for(ws_key_create(key, destructor));
}

static int model_tss_set(pthread_key_t key, const void *value) {
    return result_for(ws_key_set(key, value));
}

const ws_import ws_c11_imports[] = {WS_MODEL(thrd_create),
                                    WS_MODEL(thrd_join),
                                    WS_MODEL(thrd_detach),
                                    WS_MODEL_AS(thrd_current, ws_pthread_self),
                                    WS_MODEL_AS(thrd_exit, ws_pthread_exit),
                                    WS_MODEL(mtx_init),
                                    WS_MODEL(mtx_lock),
                                    WS_MODEL(mtx_timedlock),
                                    WS_MODEL(mtx_trylock),
                                    WS_MODEL(mtx_unlock),
                                    WS_MODEL_AS(mtx_destroy, ws_os_destroy),
                                    WS_MODEL(cnd_init),
                                    WS_MODEL(cnd_wait),
                                    WS_MODEL(cnd_timedwait),
                                    WS_MODEL(cnd_signal),
                                    WS_MODEL(cnd_broadcast),
                                    WS_MODEL_AS(cnd_destroy, ws_condition_destroy),
                                    WS_MODEL(tss_create),
                                    WS_MODEL(tss_set),
                                    WS_MODEL_AS(tss_get, ws_key_get),
                                    WS_MODEL_AS(tss_delete, ws_key_delete),
                                    WS_MODEL_AS(call_once, ws_once),
                                    {0}};
