// Laying packets out and getting them onto the link whole.
#include "PubSubClient.h"

#ifdef MQTT_MAX_TRANSFER_SIZE
static constexpr size_t TRANSFER_LIMIT = MQTT_MAX_TRANSFER_SIZE;
#else
static constexpr size_t TRANSFER_LIMIT = SIZE_MAX;
#endif

void PubSubClient::stageByte(uint8_t byte) { outbox_[staged_++] = byte; }

void PubSubClient::stageNumber(uint16_t number) {
  stageByte(number >> 8);
  stageByte(number & 0xff);
}

void PubSubClient::stageUnchecked(const char* text) {
  stageNumber(strlen(text));
  while (*text) stageByte(*text++);
}

bool PubSubClient::stageString(const char* text) {
  const size_t length = strlen(text);
  if (length > 0xffff) return false;
  if (!hasRoom(2 + length)) return false;
  stageUnchecked(text);
  return true;
}

// Puts the fixed header right in front of what has been staged.
PubSubClient::Staged PubSubClient::seal(uint8_t first, size_t payloadLength) {
  uint32_t remaining = staged_ - HEADER_ROOM + uint32_t(payloadLength);
  const size_t digits = 1 + (remaining >= 1u << 7) + (remaining >= 1u << 14) + (remaining >= 1ul << 21);
  const size_t start = HEADER_ROOM - 1 - digits;
  outbox_[start] = first;
  for (size_t at = start + 1; at < HEADER_ROOM; at++, remaining >>= 7) {
    outbox_[at] = (remaining & 0x7f) | (at + 1 < HEADER_ROOM ? 0x80 : 0);
  }
  return {outbox_ + start, staged_ - start};
}

// A packet sent inside a streamed payload would become part of that payload.
bool PubSubClient::mayStartPacket() { return connected() && owed_ == 0; }

bool PubSubClient::transmit(const uint8_t* bytes, size_t count) {
  while (count > 0) {
    size_t offered = count;
    if (offered > TRANSFER_LIMIT) offered = TRANSFER_LIMIT;
    const size_t taken = transport_->write(bytes, offered);
    lastSent_ = millis();
    // Some transports give a negative error code as the count.
    if (taken > offered) return close(MQTT_CONNECTION_LOST);
    // Part of a packet may have gone out, so this link can carry no other.
    if (taken == 0) return close(MQTT_CONNECTION_LOST);
    bytes += taken;
    count -= taken;
  }
  return true;
}

bool PubSubClient::acknowledge(uint8_t type, uint16_t id) {
  const uint8_t packet[] = {type, 2, uint8_t(id >> 8), uint8_t(id)};
  return transmit(packet, sizeof packet);
}
