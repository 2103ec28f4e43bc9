// What takes the place of the network chip and the core's timer.
#include "hooks.h"

PSC_SERVED("millis, delay, delayMicroseconds, yield, psc_connect, psc_write, psc_write_byte, psc_available, psc_read, "
           "psc_read_block, psc_peek, psc_flush, psc_stop, psc_connected, psc_stream_write, psc_message, "
           "psc_second_message, psc_pause, psc_return");

extern "C" {
unsigned long millis();
unsigned long micros() { return millis() * 1000; }
}
