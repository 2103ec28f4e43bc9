// Reading packets off the link, and acting on all but PUBLISH.
#include "PubSubClient.h"

// On failure the state says why, and the caller closes.
bool PubSubClient::awaitInput(unsigned long since) {
  while (!transport_->available()) {
    // The last bytes may have come just now, and some transports disown them.
    const bool lost = !transport_->connected() && !transport_->available();
    if (lost || millis() - since >= timeout_) {
      state_ = lost ? MQTT_CONNECTION_LOST : MQTT_CONNECTION_TIMEOUT;
      return false;
    }
    // On ESP32 a yield() would not let the idle task feed the watchdog.
    delay(1);
  }
  return true;
}

bool PubSubClient::receiveByte(Inbound& packet, uint8_t& byte) {
  int value = -1;
  // One time-out covers the whole packet. A read() can fail although bytes are available.
  while (value < 0 && awaitInput(packet.began)) {
    value = transport_->read();
    if (value < 0 && millis() - packet.began >= timeout_) return close(MQTT_CONNECTION_TIMEOUT);
  }
  // Where the next packet starts is no longer known.
  if (value < 0) return close(state_);
  byte = value;
  if (packet.read < capacity_) inbox_[packet.read] = byte;
  packet.read++;
  return true;
}

bool PubSubClient::receiveUpTo(Inbound& packet, uint32_t end, Stream* sink) {
  for (uint8_t byte; packet.read < end;) {
    if (!receiveByte(packet, byte)) return false;
    if (sink) sink->write(byte);
  }
  return true;
}

bool PubSubClient::receiveHeader(Inbound& packet) {
  packet.began = millis();
  if (!receiveByte(packet, packet.first)) return false;
  for (uint8_t digit = 0x80, shift = 0; digit & 0x80; shift += 7) {
    if (packet.read == HEADER_ROOM) return close(MQTT_DISCONNECTED);
    if (!receiveByte(packet, digit)) return false;
    packet.total |= uint32_t(digit & 0x7f) << shift;
  }
  packet.header = packet.read;
  packet.total += packet.header;

  // Only a payload that goes to a stream may be larger than the buffer.
  const bool streamed = sink_ && (packet.first & 0xf0) == PUBLISH;
  if (packet.total <= capacity_ || streamed) return true;
  return close(MQTT_DISCONNECTED);
}

uint16_t PubSubClient::numberAt(size_t offset) const { return inbox_[offset] << 8 | inbox_[offset + 1]; }

void PubSubClient::receive() {
  Inbound packet;
  if (!receiveHeader(packet)) return;
  lastHeard_ = millis();
  if ((packet.first & 0xf0) == PUBLISH) {
    receivePublish(packet);
  } else if (receiveUpTo(packet, packet.total)) {
    receiveControl(packet);
  }
}

void PubSubClient::receiveControl(Inbound& packet) {
  const uint8_t type = packet.first;
  const size_t remaining = packet.total - packet.header;
  const uint16_t id = remaining >= 2 ? numberAt(packet.header) : 0;
  const uint8_t code = remaining == 3 ? inbox_[packet.header + 2] : 0;
  const bool isAck = type == PUBACK || type == PUBREC || type == PUBREL || type == PUBCOMP || type == UNSUBACK;
  const bool wellFormed = type == PINGRESP ? remaining == 0
                          : type == SUBACK ? remaining == 3 && id && (code <= 2 || code == 0x80)
                                           : isAck && remaining == 2 && id;
  if (!wellFormed) return (void)close(MQTT_DISCONNECTED);

  Flow* flow = flows_.find(id, type);
  if (type == PUBREC) {
    if (flow) flow->awaits = PUBCOMP;
    acknowledge(PUBREL, id);
    return;
  }
  flows_.remove(flow);
  if (type == PINGRESP) awaitingPong_ = false;
  // Even for an unknown id: the broker may have missed an earlier PUBCOMP.
  if (type == PUBREL) acknowledge(PUBCOMP, id);
  // subscribe() has long returned, so closing is the only way to say that it failed.
  if (type == SUBACK && code == 0x80) close(MQTT_DISCONNECTED);
}
