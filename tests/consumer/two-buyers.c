#include "tickets/tickets.h"

#include <assert.h>
#include <pthread.h>

static void *buy(void *ticket) {
    *(int *)ticket = take_ticket();
    return NULL;
}

int main(void) {
    int tickets[2];
    pthread_t buyers[2];
    pthread_create(&buyers[0], NULL, buy, &tickets[0]);
    pthread_create(&buyers[1], NULL, buy, &tickets[1]);
    pthread_join(buyers[0], NULL);
    pthread_join(buyers[1], NULL);
    assert(tickets[0] != tickets[1]);
    return 0;
}
