#include "names.h"

#include <string.h>

// UTF-8 in its shortest form, with no NUL and no surrogate.
bool isString(const uint8_t* bytes, size_t count) {
  static const uint32_t smallest[] = {1, 0x80, 0x800, 0x10000};
  for (size_t at = 0; at < count;) {
    const uint8_t lead = bytes[at++];
    if ((lead & 0xc0) == 0x80 || lead >= 0xf8) return false;
    const size_t more = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
    if (more > count - at) return false;
    uint32_t point = more ? lead & (0x3f >> more) : lead;
    for (const size_t end = at + more; at < end; at++) {
      if ((bytes[at] & 0xc0) != 0x80) return false;
      point = point << 6 | (bytes[at] & 0x3f);
    }
    if (point < smallest[more] || point > 0x10ffff || (point >= 0xd800 && point <= 0xdfff)) return false;
  }
  return true;
}

bool isTopicName(const uint8_t* bytes, size_t count) {
  return count > 0 && isString(bytes, count) && !memchr(bytes, '+', count) && !memchr(bytes, '#', count);
}

bool maySendString(const char* text) {
  return isString(reinterpret_cast<const uint8_t*>(text), strlen(text));
}

bool maySendTopic(const char* topic) {
  return topic && isTopicName(reinterpret_cast<const uint8_t*>(topic), strlen(topic));
}

// A wildcard fills a whole level, and `#` only the last.
bool maySendFilter(const char* filter) {
  for (const char* at = filter; *at; at++) {
    const bool opensLevel = at == filter || at[-1] == '/';
    if (*at == '#' && (!opensLevel || at[1])) return false;
    if (*at == '+' && (!opensLevel || (at[1] && at[1] != '/'))) return false;
  }
  return *filter && maySendString(filter);
}
