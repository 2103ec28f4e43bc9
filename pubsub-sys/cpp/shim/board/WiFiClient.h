#pragma once

#include <Arduino.h>
#include <Client.h>

// It reaches nothing: a case's network is the Client that the library is given.
class WiFiClient : public Client {
public:
    using Client::connect;
    int connect(IPAddress, uint16_t) override { return 0; }
    int connect(const char*, uint16_t) override { return 0; }
    using Client::write;
    size_t write(uint8_t) override { return 0; }
    size_t write(const uint8_t*, size_t) override { return 0; }
    int available() override { return 0; }
    int read() override { return -1; }
    int read(uint8_t*, size_t) override { return -1; }
    int peek() override { return -1; }
    void flush() override {}
    void stop() override {}
    uint8_t connected() override { return 0; }
    operator bool() override { return false; }
    void setNoDelay(bool) {}
};
