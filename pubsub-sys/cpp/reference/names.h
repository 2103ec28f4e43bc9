// What MQTT allows in strings, topic names and topic filters.
#pragma once

#include <stddef.h>
#include <stdint.h>

bool isString(const uint8_t* bytes, size_t count);
bool isTopicName(const uint8_t* bytes, size_t count);

// For a caller's arguments.
bool maySendString(const char* text);
bool maySendTopic(const char* topic);
bool maySendFilter(const char* filter);
