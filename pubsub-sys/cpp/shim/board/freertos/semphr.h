// FreeRTOS's mutexes. With one task, a wait for one that is held can only run out.
#pragma once

#include "FreeRTOS.h"

typedef struct PscMutex {
    unsigned holds;
}* SemaphoreHandle_t;

static inline SemaphoreHandle_t xSemaphoreCreateMutex(void) {
    return (SemaphoreHandle_t)calloc(1, sizeof(struct PscMutex));
}

static inline BaseType_t xSemaphoreTakeRecursive(SemaphoreHandle_t mutex, TickType_t patience) {
    (void)patience;
    mutex->holds++;
    return pdTRUE;
}

static inline BaseType_t xSemaphoreTake(SemaphoreHandle_t mutex, TickType_t patience) {
    if (!mutex->holds) return xSemaphoreTakeRecursive(mutex, patience);
    while (patience == portMAX_DELAY) delay(1000);
    if (patience) delay(patience);
    return pdFALSE;
}

static inline BaseType_t xSemaphoreGive(SemaphoreHandle_t mutex) {
    if (!mutex->holds) return pdFALSE;
    mutex->holds--;
    return pdTRUE;
}

#define xSemaphoreCreateRecursiveMutex xSemaphoreCreateMutex
#define xSemaphoreGiveRecursive xSemaphoreGive
#define vSemaphoreDelete(mutex) free(mutex)
