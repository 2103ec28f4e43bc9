// The overloads that forks have added: Strings, text in flash, and a QoS after the retain flag.
// A String that finds no memory is empty, and an empty topic or filter is refused.
#include "PubSubClient.h"

using Flash = const __FlashStringHelper*;

bool PubSubClient::connect(const String& id) { return connect(id.c_str()); }

bool PubSubClient::publish(const char* topic, const char* text, bool retained, uint8_t qos) {
  return publish(topic, reinterpret_cast<const uint8_t*>(text), text ? strlen(text) : 0, qos, retained);
}

bool PubSubClient::publish(const String& topic, const String& text, bool retained) {
  return publish(topic.c_str(), text.c_str(), retained);
}

bool PubSubClient::publish(Flash topic, Flash text, bool retained) {
  const String copy(text);
  if (text && copy.length() != strlen_P(reinterpret_cast<const char*>(text))) return false;
  return publish(String(topic), copy, retained);
}

bool PubSubClient::publish(Flash topic, const uint8_t* payload, unsigned int length, uint8_t qos, bool retained) {
  return publish(String(topic).c_str(), payload, length, qos, retained);
}

bool PubSubClient::beginPublish(Flash topic, unsigned int length, bool retained) {
  return beginPublish(String(topic).c_str(), length, retained);
}

bool PubSubClient::subscribe(const String& filter, uint8_t qos) { return subscribe(filter.c_str(), qos); }

bool PubSubClient::subscribe(Flash filter, uint8_t qos) { return subscribe(String(filter), qos); }

bool PubSubClient::unsubscribe(const String& filter) { return unsubscribe(filter.c_str()); }

bool PubSubClient::unsubscribe(Flash filter) { return unsubscribe(String(filter)); }
