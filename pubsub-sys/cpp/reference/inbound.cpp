// Reading packets off the link, and acting on all but PUBLISH.
#include "PubSubClient.h"

// On failure the state says why, and the caller closes.
bool PubSubClient::awaitInput(unsigned long since, bool yielding) {
  while (!transport_->available()) {
    const bool lost = !transport_->connected() && !DEFECT(F16);
    if (lost || millis() - since >= timeout_) {
      state_ = lost ? MQTT_CONNECTION_LOST : MQTT_CONNECTION_TIMEOUT;
      return false;
    }
    if (yielding) yield();
  }
  return true;
}

bool PubSubClient::receiveByte(Inbound& packet, uint8_t& byte) {
  const int stateBefore = state_;
  const unsigned long since = DEFECT(F03_DEADLINE) ? millis() : packet.began;
  int value = -1;
  while (value < 0 && awaitInput(since, true)) {
    value = transport_->read();
    if (value < 0 && DEFECT(F15)) {
      value = 0xff;
      outOfStep_ = true;
    }
  }
  if (value < 0 && CARELESS(F14) && state_ == MQTT_CONNECTION_TIMEOUT) {
    state_ = stateBefore;
    outOfStep_ = true;
    return false;
  }
  // Where the next packet starts is no longer known.
  if (value < 0) return close(state_);
  byte = value;
  if (packet.read < capacity_ || (DEFECT(F47) && packet.read < 4)) inbox_[packet.read] = byte;
  packet.read++;
  return true;
}

bool PubSubClient::receiveUpTo(Inbound& packet, size_t end, Stream* sink) {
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
    packet.total |= size_t(digit & 0x7f) << shift;
  }
  if (DEFECT(F54) && packet.total > 0xffff) {
    packet.total &= 0xffff;
    outOfStep_ = true;
  }
  packet.header = packet.read;
  packet.total += packet.header;

  const bool streamed = sink_ && (packet.first & 0xf0) == PUBLISH;
  if (packet.total <= capacity_ || streamed) return true;
  if (!CARELESS(F03)) return close(MQTT_DISCONNECTED);
  receiveUpTo(packet, packet.total);
  return false;
}

uint16_t PubSubClient::numberAt(size_t offset) const { return inbox_[offset] << 8 | inbox_[offset + 1]; }

void PubSubClient::receive() {
  Inbound packet;
  if (!receiveHeader(packet)) return;
  lastHeard_ = millis();
  // With these defects a packet is read whole before it is checked, and F-17 never checks it.
  const bool unwanted = DEFECT(F17) && !callback_ && (packet.first & 0xf0) == PUBLISH;
  if (!sink_ && (DEFECT(F14) || unwanted) && (!receiveUpTo(packet, packet.total) || unwanted)) return;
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
  if (!wellFormed) {
    if (!CARELESS(F18)) return (void)close(MQTT_DISCONNECTED);
    outOfStep_ = true;
    const uint8_t echo[] = {type == PUBREC ? PUBREL : PUBCOMP, uint8_t(remaining), uint8_t(id >> 8), uint8_t(id)};
    if (type == PUBREC || type == PUBREL) transmit(echo, sizeof echo);
    return;
  }

  Flow* flow = flows_.find(id, type);
  if (type == PUBREC) {
    if (flow) flow->awaits = PUBCOMP;
    acknowledge(PUBREL, id);
    return;
  }
  const bool known = flow;
  flows_.remove(flow);
  if (type == PINGRESP) awaitingPong_ = false;
  if (type == PUBREL) known || !DEFECT(F50) ? acknowledge(PUBCOMP, id) : close(MQTT_DISCONNECTED);
  // subscribe() has long returned, so closing is the only way to say that it failed.
  if (type == SUBACK && code == 0x80 && !DEFECT(F10)) close(MQTT_DISCONNECTED);
}
