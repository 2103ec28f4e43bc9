#pragma once

#include <stddef.h>
#include <stdint.h>

#include "pgmspace.h"

class __FlashStringHelper;
#define FPSTR(text) (reinterpret_cast<const __FlashStringHelper*>(text))
#define F(text) FPSTR(PSTR(text))

// As on a board, the text lives on the library's heap, and a String that cannot get memory is empty.
class String {
public:
    String(const char* text = "");
    String(const char* text, unsigned int size);
    String(const __FlashStringHelper* text);
    String(const String& other);
    String(String&& other) noexcept;
    explicit String(char letter);
    explicit String(int value, unsigned char base = 10);
    explicit String(unsigned int value, unsigned char base = 10);
    explicit String(long value, unsigned char base = 10);
    explicit String(unsigned long value, unsigned char base = 10);
    explicit String(double value, unsigned char decimals = 2);
    ~String();
    String& operator=(String other) noexcept;

    const char* c_str() const { return text_ ? text_ : ""; }
    const char* begin() const { return c_str(); }
    const char* end() const { return c_str() + length_; }
    unsigned int length() const { return length_; }
    bool isEmpty() const { return length_ == 0; }
    bool reserve(unsigned int capacity);
    void clear() { remove(0); }

    bool concat(const char* text, unsigned int size);
    template <class Value>
    bool concat(const Value& value) {
        String tail(value);
        return concat(tail.c_str(), tail.length());
    }
    template <class Value>
    String& operator+=(const Value& value) {
        concat(value);
        return *this;
    }
    template <class Value>
    String operator+(const Value& value) const {
        String sum(*this);
        return sum += value;
    }
    friend String operator+(const char* head, const String& tail) { return String(head) + tail; }

    // Comparing with a C string allocates nothing, so it cannot fail.
    int compareTo(const char* other) const;
    int compareTo(const String& other) const { return compareTo(other.c_str()); }
    bool equals(const char* other) const { return compareTo(other) == 0; }
    bool equals(const String& other) const { return compareTo(other) == 0; }
    bool operator==(const char* other) const { return equals(other); }
    bool operator==(const String& other) const { return equals(other); }
    bool operator!=(const char* other) const { return !equals(other); }
    bool operator!=(const String& other) const { return !equals(other); }
    bool operator<(const String& other) const { return compareTo(other) < 0; }
    bool equalsIgnoreCase(const String& other) const;
    bool startsWith(const String& prefix) const;
    bool endsWith(const String& suffix) const;

    char charAt(unsigned int index) const { return index < length_ ? text_[index] : 0; }
    char operator[](unsigned int index) const { return charAt(index); }
    char& operator[](unsigned int index);
    void setCharAt(unsigned int index, char letter) { (*this)[index] = letter; }
    void toCharArray(char* to, unsigned int size) const;
    void getBytes(unsigned char* to, unsigned int size) const { toCharArray(reinterpret_cast<char*>(to), size); }

    int indexOf(char letter, unsigned int from = 0) const;
    int indexOf(const String& part, unsigned int from = 0) const;
    int lastIndexOf(char letter) const;
    String substring(unsigned int from, unsigned int to = ~0U) const;
    long toInt() const;

    void remove(unsigned int from, unsigned int count = ~0U);
    void replace(const String& part, const String& with);
    void toLowerCase();
    void toUpperCase();
    void trim();

private:
    char* text_ = nullptr;
    unsigned int length_ = 0;
    unsigned int capacity_ = 0;
};
