//! What a board's `Arduino.h` brings along and the shim's does not. A library gets such a header once
//! the compiler misses one of its names, so that no other pays for it, or has its own names taken.

use std::collections::BTreeSet;

use super::complaint::Complaint;

/// Each header and its names. A `*` stands for any ending.
const ON_DEMAND: [(&str, &str); 12] = [
    ("algorithm", "std min max swap move copy copy_n fill fill_n find find_if equal sort clamp"),
    ("functional", "std function bind placeholders"),
    ("memory", "unique_ptr shared_ptr make_unique make_shared nothrow"),
    (
        "math.h",
        "pow* sqrt* ceil* floor* round* lround fabs* fmod fmin fmax log log2 log10 exp isnan isinf NAN",
    ),
    ("stdlib_noniso.h", "dtostrf strlcpy strlcat"),
    (
        "wiring.h",
        "map sq _min _max _BV pinMode digital* analogRead INPUT* OUTPUT LED_BUILTIN interrupts noInterrupts",
    ),
    ("Esp.h", "ESP ps_malloc ps_calloc ps_realloc psramInit psramFound esp_yield esp_random"),
    ("esp_timer.h", "micros64 esp_timer_get_time"),
    ("esp_heap_caps.h", "heap_caps_* MALLOC_CAP_*"),
    ("esp_log.h", "ESP_LOG* log_e log_w log_i log_d log_v"),
    (
        "freertos/semphr.h",
        "SemaphoreHandle_t xSemaphore* vSemaphore* vTaskDelay xTaskGetTickCount taskYIELD TickType_t pd* port*",
    ),
    ("avr/wdt.h", "wdt_* WDTO_*"),
];

/// How the shim is presented to one library.
#[derive(Default)]
pub struct CoreHeaders {
    pub forced: BTreeSet<&'static str>,
    /// For a library that has a branch for hosts, and wants a board's SDK in the other.
    pub hides_arduino: bool,
    /// For a library that knows `WiFiClient`. It may cast its transport to one, which is right on
    /// its board, but which UBSan would report here.
    pub allows_downcasts: bool,
}

impl CoreHeaders {
    /// Adds the headers whose names the compiler missed. False if there are no new ones.
    pub fn supply(&mut self, complaint: &Complaint) -> bool {
        let is_missed = |pattern: &str| {
            let start = pattern.strip_suffix('*');
            complaint
                .undeclared()
                .any(|name| start.map_or(name == pattern, |it| name.starts_with(it)))
        };
        let before = self.forced.len();
        let wanted = ON_DEMAND.iter().filter(|(_, names)| names.split(' ').any(is_missed));
        self.forced.extend(wanted.map(|(header, _)| header));
        self.forced.len() > before
    }
}
