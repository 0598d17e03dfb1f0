/* Linked with --wrap, so that the collector never runs and a full queue stays full. Only the library's threads
 * have attributes. */
#ifndef PARKED_H
#define PARKED_H

#include <pthread.h>
#include <unistd.h>

int __real_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static void *parked(void *unused) {
    while (pause()) {
    }
    return unused;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *), void *argument) {
    return __real_pthread_create(thread, attributes, attributes ? parked : body, argument);
}

#endif
