// PUBLISH with a payload that does not pass through the buffer: streamed, or read from flash.
#include "PubSubClient.h"
#include "names.h"

static constexpr uint32_t LONGEST_PACKET = 268435455;

bool PubSubClient::sendPublishHeader(const char* topic, size_t length, bool retained) {
  if (!mayStartPacket() || !maySendTopic(topic)) return false;
  streaming_ = false;
  staged_ = HEADER_ROOM;
  if (!stageString(topic)) return false;
  if (length > LONGEST_PACKET - (staged_ - HEADER_ROOM)) return false;
  return transmit(seal(PUBLISH | retained, length));
}

bool PubSubClient::publish_P(const char* topic, const char* text, bool retained) {
  if (!text) return publish_P(topic, nullptr, 0, retained);
  const size_t length = strlen_P(text);
  return publish_P(topic, reinterpret_cast<const uint8_t*>(text), length, retained);
}

bool PubSubClient::publish_P(const char* topic, const uint8_t* payload, unsigned int length, bool retained) {
  if ((!payload && length) || !sendPublishHeader(topic, length, retained)) return false;
  // A transport cannot read flash, so the payload goes through RAM.
  uint8_t piece[64];
  for (size_t at = 0; at < length; at += sizeof piece) {
    const size_t count = length - at < sizeof piece ? length - at : sizeof piece;
    memcpy_P(piece, payload + at, count);
    if (!transmit(piece, count)) return false;
  }
  return true;
}

bool PubSubClient::beginPublish(const char* topic, unsigned int length, bool retained) {
  if (!sendPublishHeader(topic, length, retained)) return false;
  streaming_ = true;
  owed_ = length;
  return true;
}

size_t PubSubClient::write(uint8_t byte) { return write(&byte, 1); }

size_t PubSubClient::write(const uint8_t* bytes, size_t count) {
  if (!bytes) return 0;
  if (!connected()) return 0;
  // The broker would take any excess for the next packet.
  if (count > owed_) count = owed_;
  owed_ -= count;
  if (transmit(bytes, count)) return count;
  streaming_ = false;
  return 0;
}

int PubSubClient::endPublish() {
  const bool live = connected();
  const bool whole = streaming_ && owed_ == 0;
  // The broker would take the next packet for the rest of this one.
  if (live && owed_ > 0) close(MQTT_CONNECTION_LOST);
  streaming_ = false;
  owed_ = 0;
  return live && whole;
}
