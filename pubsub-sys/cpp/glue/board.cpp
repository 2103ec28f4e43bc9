// The board as the library sees it: clock, three transports and a stream, all served by the host.
#include <Arduino.h>
#include <Client.h>
#include <board/esp_timer.h>

#include "abi.h"

namespace psc {

const Hooks* hooks;

namespace {

class Transport final : public Client {
public:
    constexpr explicit Transport(uint8_t index) : index_(index) {}

    int connect(IPAddress address, uint16_t port) override {
        char host[16];
        snprintf(host, sizeof host, "%u.%u.%u.%u", address[0], address[1], address[2], address[3]);
        return connect(host, port);
    }
    int connect(const char* host, uint16_t port) override { return hooks->connect(index_, host, strlen(host), port); }
    size_t write(uint8_t value) override { return hooks->write(index_, &value, 1); }
    size_t write(const uint8_t* bytes, size_t size) override {
        psc_touch(bytes, size);
        return hooks->write(index_, bytes, size);
    }
    int available() override { return hooks->available(index_); }
    int read() override { return hooks->read(index_); }
    int read(uint8_t* bytes, size_t size) override {
        const uint8_t* arrived = nullptr;
        const int count = hooks->readBlock(index_, size, &arrived);
        // Stored here and not by the host, so that the sanitizer checks the library's buffer.
        for (int i = 0; i < count; i++) bytes[i] = arrived[i];
        return count;
    }
    int peek() override { return hooks->peek(index_); }
    void flush() override { hooks->flush(index_); }
    void stop() override { hooks->stop(index_); }
    uint8_t connected() override { return hooks->connected(index_); }
    operator bool() override { return connected(); }

private:
    uint8_t index_;
};

class Sink final : public Stream {
public:
    size_t write(uint8_t value) override { return hooks->streamWrite(&value, 1); }
    size_t write(const uint8_t* bytes, size_t size) override {
        psc_touch(bytes, size);
        return hooks->streamWrite(bytes, size);
    }
    int available() override { return 0; }
    int read() override { return -1; }
    int peek() override { return -1; }
};

Transport transports[] = {Transport(0), Transport(1), Transport(2)};
Sink sink;

}  // namespace

Client& transport(uint8_t index) { return transports[index]; }
Stream& stream() { return sink; }

}  // namespace psc

using psc::hooks;

unsigned long millis() { return hooks ? hooks->millis() : 0; }

// A clock that is about to wrap is just below 2^64, and so this one just below 2^32 ms.
uint64_t micros64() { return hooks ? (hooks->millis() + (1ULL << 32)) * 1000 : 0; }

void delay(unsigned long milliseconds) {
    if (hooks) hooks->delay(milliseconds);
}

void delayMicroseconds(unsigned int microseconds) {
    if (hooks) hooks->delayMicroseconds(microseconds);
}

void yield() {
    if (hooks) hooks->yield();
}

long random(long limit) { return hooks && limit > 0 ? hooks->random() % limit : 0; }

extern "C" void psc_attach(const psc::Hooks* host) { hooks = host; }
