#pragma once

#include "Print.h"

class Stream : public Print {
public:
    virtual int available() = 0;
    virtual int read() = 0;
    virtual int peek() = 0;

    void setTimeout(unsigned long milliseconds) { _timeout = milliseconds; }
    unsigned long getTimeout() const { return _timeout; }
    // Waits up to the time-out for each byte.
    size_t readBytes(uint8_t* bytes, size_t size);
    size_t readBytes(char* text, size_t size);
    // The terminator is read, and left out.
    size_t readBytesUntil(char terminator, uint8_t* bytes, size_t size);
    size_t readBytesUntil(char terminator, char* text, size_t size);
    String readString();
    String readStringUntil(char terminator);

protected:
    int timedRead();

    unsigned long _timeout = 1000;
};
