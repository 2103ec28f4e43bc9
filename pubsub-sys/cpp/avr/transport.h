// A network that the host serves.
#pragma once

#include <Arduino.h>
#include <Client.h>

#include "hooks.h"

namespace psc {

class Transport final : public Client {
public:
    explicit Transport(uint8_t index) : index_(index) {}

    int connect(IPAddress address, uint16_t port) override {
        char host[17] = "";
        for (uint8_t at = 0; at < 4; at++) {
            if (at) strcat(host, ".");
            utoa(address[at], host + strlen(host), 10);
        }
        return connect(host, port);
    }
    int connect(const char* host, uint16_t port) override { return psc_connect(index_, host, port); }
    size_t write(uint8_t value) override { return psc_write_byte(index_, value); }
    size_t write(const uint8_t* bytes, size_t size) override { return psc_write(index_, bytes, size); }
    int available() override { return psc_available(index_); }
    int read() override { return psc_read(index_); }
    int read(uint8_t* bytes, size_t size) override { return psc_read_block(index_, bytes, size); }
    int peek() override { return psc_peek(index_); }
    void flush() override { psc_flush(index_); }
    void stop() override { psc_stop(index_); }
    uint8_t connected() override { return psc_connected(index_); }
    operator bool() override { return connected(); }

private:
    uint8_t index_;
};

}  // namespace psc
