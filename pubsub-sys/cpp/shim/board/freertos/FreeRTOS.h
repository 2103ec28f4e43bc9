// FreeRTOS with one task, and a tick of a millisecond.
#pragma once

#include <Arduino.h>

typedef uint32_t TickType_t;
typedef int BaseType_t;

#define pdFALSE 0
#define pdTRUE 1
#define pdFAIL pdFALSE
#define pdPASS pdTRUE
#define pdMS_TO_TICKS(milliseconds) ((TickType_t)(milliseconds))
#define portMAX_DELAY ((TickType_t)0xFFFFFFFF)
#define portTICK_PERIOD_MS ((TickType_t)1)
#define portTICK_RATE_MS portTICK_PERIOD_MS

#define taskYIELD() yield()
#define vTaskDelay(ticks) delay(ticks)
#define xTaskGetTickCount() ((TickType_t)millis())
