#pragma once

#include "IPAddress.h"
#include "Stream.h"

class Client : public Stream {
public:
    virtual int connect(IPAddress address, uint16_t port) = 0;
    virtual int connect(const char* host, uint16_t port) = 0;
    // The ESP32's. Dialling takes no time here.
    int connect(IPAddress address, uint16_t port, int32_t) { return connect(address, port); }
    int connect(const char* host, uint16_t port, int32_t) { return connect(host, port); }
    size_t write(uint8_t value) override = 0;
    size_t write(const uint8_t* bytes, size_t size) override = 0;
    using Print::write;
    int read() override = 0;
    virtual int read(uint8_t* bytes, size_t size) = 0;
    void flush() override = 0;
    virtual void stop() = 0;
    virtual uint8_t connected() = 0;
    virtual operator bool() = 0;
};
