#include "Arduino.h"

namespace {

struct Digits {
    char text[66];
};

template <class Value>
void exchange(Value& a, Value& b) {
    Value held = a;
    a = b;
    b = held;
}

}  // namespace

String::String(const char* text) : String(text, text ? strlen(text) : 0) {}
String::String(const char* text, unsigned int size) { concat(text, size); }
String::String(const __FlashStringHelper* text) : String(PSC_FLASH(char, text)) {}
String::String(const String& other) : String(other.text_, other.length_) {}
String::String(char letter) : String(&letter, 1) {}
String::String(int value, unsigned char base) : String(itoa(value, Digits().text, base)) {}
String::String(unsigned int value, unsigned char base) : String(utoa(value, Digits().text, base)) {}
String::String(long value, unsigned char base) : String(ltoa(value, Digits().text, base)) {}
String::String(unsigned long value, unsigned char base) : String(ultoa(value, Digits().text, base)) {}

String::String(double value, unsigned char decimals) {
    char text[600];  // 309 digits, then up to 255 decimals
    concat(text, snprintf(text, sizeof text, "%.*f", decimals, value));
}

String::String(String&& other) noexcept : text_(other.text_), length_(other.length_), capacity_(other.capacity_) {
    other.text_ = nullptr;
    other.length_ = other.capacity_ = 0;
}

String::~String() { free(text_); }

String& String::operator=(String other) noexcept {
    exchange(text_, other.text_);
    exchange(length_, other.length_);
    exchange(capacity_, other.capacity_);
    return *this;
}

bool String::reserve(unsigned int capacity) {
    if (capacity <= capacity_) return true;
    // With a 32-bit long, the room for the terminator would wrap to 0, and realloc would free the text.
    if (capacity == UINT_MAX) return false;
    char* grown = static_cast<char*>(realloc(text_, capacity + 1UL));
    if (!grown) return false;
    grown[length_] = 0;
    text_ = grown;
    capacity_ = capacity;
    return true;
}

bool String::concat(const char* text, unsigned int size) {
    if (!text || size > UINT_MAX - length_) return false;
    if (!size) return true;
    // Growing moves the text, which may be the very text to append.
    uintptr_t offset = reinterpret_cast<uintptr_t>(text) - reinterpret_cast<uintptr_t>(text_);
    if (!reserve(length_ + size)) return false;
    memmove(text_ + length_, offset < length_ ? text_ + offset : text, size);
    text_[length_ += size] = 0;
    return true;
}

int String::compareTo(const char* other) const { return strcmp(c_str(), other ? other : ""); }

bool String::equalsIgnoreCase(const String& other) const { return strcasecmp(c_str(), other.c_str()) == 0; }

bool String::startsWith(const String& prefix) const { return strncmp(c_str(), prefix.c_str(), prefix.length_) == 0; }

bool String::endsWith(const String& suffix) const {
    return suffix.length_ <= length_ && suffix.equals(end() - suffix.length_);
}

char& String::operator[](unsigned int index) {
    static char outside;
    return index < length_ ? text_[index] : outside = 0;
}

void String::toCharArray(char* to, unsigned int size) const {
    if (to && size) snprintf(to, size, "%s", c_str());
}

int String::indexOf(char letter, unsigned int from) const {
    const char* found = from < length_ ? strchr(text_ + from, letter) : nullptr;
    return found ? found - text_ : -1;
}

int String::indexOf(const String& part, unsigned int from) const {
    const char* found = from < length_ ? strstr(text_ + from, part.c_str()) : nullptr;
    return found ? found - text_ : -1;
}

int String::lastIndexOf(char letter) const {
    const char* found = length_ ? strrchr(text_, letter) : nullptr;
    return found ? found - text_ : -1;
}

String String::substring(unsigned int from, unsigned int to) const {
    if (from > to) exchange(from, to);
    return from < length_ ? String(text_ + from, min(to, length_) - from) : String();
}

long String::toInt() const { return strtol(c_str(), nullptr, 10); }

void String::remove(unsigned int from, unsigned int count) {
    if (from >= length_) return;
    count = min(count, length_ - from);
    length_ -= count;
    memmove(text_ + from, text_ + from + count, length_ - from + 1);
}

void String::replace(const String& part, const String& with) {
    if (part.isEmpty()) return;
    String result;
    unsigned int from = 0;
    for (int found; (found = indexOf(part, from)) >= 0; from = found + part.length_) {
        if (!result.concat(text_ + from, found - from) || !result.concat(with.c_str(), with.length_)) return;
    }
    if (result.concat(c_str() + from, length_ - from)) *this = static_cast<String&&>(result);
}

void String::toLowerCase() {
    for (unsigned int index = 0; index < length_; index++) text_[index] = tolower(byte(text_[index]));
}

void String::toUpperCase() {
    for (unsigned int index = 0; index < length_; index++) text_[index] = toupper(byte(text_[index]));
}

void String::trim() {
    while (isspace(byte(charAt(length_ - 1)))) remove(length_ - 1);
    unsigned int leading = 0;
    while (isspace(byte(charAt(leading)))) leading++;
    remove(0, leading);
}
