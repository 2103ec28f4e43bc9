// A fed watchdog runs no other task, so this is no yield.
#pragma once

static inline int esp_task_wdt_reset(void) { return 0; }
