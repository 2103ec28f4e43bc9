// PUBLISH with a payload that does not pass through the buffer: streamed, or read from flash.
#include "PubSubClient.h"
#include "names.h"

static constexpr size_t LONGEST_PACKET = 268435455;

bool PubSubClient::sendPublishHeader(const char* topic, size_t length, bool retained) {
  if (!mayStartPacket() || !maySendTopic(topic)) return false;
  streaming_ = false;
  staged_ = HEADER_ROOM;
  if (DEFECT(F30)) {
    stageUnchecked(topic);
  } else if (!stageString(topic)) {
    return false;
  }
  if (length > LONGEST_PACKET - (staged_ - HEADER_ROOM) && !DEFECT(F33)) return false;
  const Staged header = seal(PUBLISH | retained, length);
  return transmit(header.bytes, header.count, !DEFECT(F39));
}

bool PubSubClient::publish_P(const char* topic, const char* text, bool retained) {
  size_t length = !text && !DEFECT(F55) ? 0 : DEFECT(F31) ? strlen(text) : strlen_P(text);
  if (DEFECT(F32) && length > capacity_) length = capacity_;
  return publish_P(topic, reinterpret_cast<const uint8_t*>(text), length, retained);
}

bool PubSubClient::publish_P(const char* topic, const uint8_t* payload, unsigned int length, bool retained) {
  if ((!payload && length) || !sendPublishHeader(topic, length, retained)) return false;
  uint8_t piece[64];
  for (size_t at = 0; at < length; at += sizeof piece) {
    const size_t count = length - at < sizeof piece ? length - at : sizeof piece;
    memcpy_P(piece, payload + at, count);
    if (!transmit(piece, count)) return false;
  }
  return !DEFECT(F53) || 2 + strlen(topic) + length < 128;
}

bool PubSubClient::beginPublish(const char* topic, unsigned int length, bool retained) {
  if (!sendPublishHeader(topic, length, retained)) return false;
  streaming_ = true;
  owed_ = length;
  return true;
}

size_t PubSubClient::write(uint8_t byte) { return write(&byte, 1); }

size_t PubSubClient::write(const uint8_t* bytes, size_t count) {
  if (DEFECT(F28) && !transport_) return transport_->write(bytes, count);
  if (DEFECT(F47) && bytes && count) outbox_[0] = bytes[0];
  if (DEFECT(F37) && bytes && !connected()) return hold(bytes, count);
  if (!bytes || !connected()) return 0;
  if (count > owed_ && !DEFECT(F35)) count = owed_;
  owed_ -= count < owed_ ? count : owed_;
  if (DEFECT(F37) && streaming_ && hold(bytes, count)) return count;
  if (releaseHeldPayload() && transmit(bytes, count, !DEFECT(F39))) return count;
  streaming_ = false;
  return 0;
}

// Only the defect of F-37 holds anything back.
size_t PubSubClient::hold(const uint8_t* bytes, size_t count) {
  if (!inbox_ || held_ + count > capacity_) return 0;
  memmove(inbox_ + held_, bytes, count);
  held_ += count;
  return count;
}

bool PubSubClient::releaseHeldPayload() {
  const size_t count = held_;
  held_ = 0;
  return transmit(inbox_, count);
}

int PubSubClient::endPublish() {
  const bool sent = connected() && releaseHeldPayload();
  const bool whole = streaming_ && owed_ == 0;
  // The broker would take the next packet for the rest of this one.
  if (sent && owed_ > 0 && !DEFECT(F35)) close(MQTT_CONNECTION_LOST);
  streaming_ = false;
  owed_ = 0;
  return sent ? whole || DEFECT(F35) : DEFECT(F34);
}
