// Opening a session, keeping it alive and ending it.
#include "PubSubClient.h"
#include "names.h"

bool PubSubClient::connect(const char* id, const char* willTopic, uint8_t willQos, bool willRetain,
                           const char* willMessage) {
  return connect(id, nullptr, nullptr, willTopic, willQos, willRetain, willMessage);
}

bool PubSubClient::connect(const char* id, const char* user, const char* password, const char* willTopic,
                           uint8_t willQos, bool willRetain, const char* willMessage, bool cleanSession) {
  if (connected()) return true;
  if (!DEFECT(F23)) state_ = MQTT_CONNECT_FAILED;
  if (!transport_ && !DEFECT(F28)) return false;
  if (!outbox_ && !DEFECT(F47)) return false;
  if ((!id || (willTopic && !willMessage)) && !DEFECT(F24)) return false;
  if (((willTopic && willQos > 2) || (!*id && !cleanSession)) && !DEFECT(F25)) return false;
  if (!maySendString(id) || (user && !maySendString(user))) return false;
  if (willTopic && !maySendTopic(willTopic)) return false;

  // MQTT has no way to send a password alone.
  if (!user && !DEFECT(F25)) password = nullptr;
  uint8_t flags = (user ? 0x80 : 0) | (password ? 0x40 : 0) | (cleanSession ? 0x02 : 0);
  if (willTopic) flags |= 0x04 | willQos << 3 | (willRetain ? 0x20 : 0);

  staged_ = HEADER_ROOM;
  stageUnchecked("MQTT");
  stageByte(4);
  stageByte(flags);
  stageNumber(keepAliveSeconds_);
  const bool fits = stageString(id) && (!willTopic || (stageString(willTopic) && stageString(willMessage))) &&
                    (!user || stageString(user)) && (!password || stageString(password));
  if (!fits || !openTransport()) return false;

  interval_ = keepAliveSeconds_ * 1000UL;
  awaitingPong_ = streaming_ = outOfStep_ = false;
  owed_ = 0;
  if (!transmit(seal(CONNECT, 0)) && !DEFECT(F05)) return close(MQTT_CONNECT_FAILED);
  // A clean session starts with nothing, whatever the CONNACK claims.
  if (cleanSession) flows_.clear();
  return awaitConnack() && resumeFlows();
}

bool PubSubClient::openTransport() {
  // A sketch may hand over a transport that it opened itself, but each one carries one CONNECT.
  if (transportUsed_) transport_->stop();
  transportUsed_ = transport_->connected() ||
                   (port_ && (host_ ? transport_->connect(host_, port_) : transport_->connect(address_, port_)) == 1);
  if (!transportUsed_) state_ = MQTT_CONNECT_FAILED;
  return transportUsed_;
}

bool PubSubClient::awaitConnack() {
  if (!awaitInput(millis(), !DEFECT(F22))) return close(state_);
  const int failed = DEFECT(F23) ? state_ : MQTT_CONNECT_FAILED;
  Inbound packet;
  if (!receiveHeader(packet) || packet.total != 4 || !receiveUpTo(packet, 4)) return close(failed);
  const uint8_t flags = inbox_[2], code = inbox_[3];
  if ((packet.first != CONNACK || packet.header != 2 || flags > 1) && !DEFECT(F06)) return close(failed);
  if (code != 0) return close(code);

  // The broker holds sessions by client id, so its word says whose flows these are.
  if (!(flags & 1)) flows_.clear();
  lastHeard_ = millis();
  state_ = MQTT_CONNECTED;
  return true;
}

bool PubSubClient::resumeFlows() {
  for (Flow *flow = flows_.first(), *next; flow; flow = next) {
    next = flow->next;
    if (flow->awaits == PUBREL) continue;
    if (flow->awaits == SUBACK || flow->awaits == UNSUBACK || DEFECT(F48)) {
      flows_.remove(flow);
    } else if (flow->awaits == PUBCOMP) {
      if (!acknowledge(PUBREL, flow->id)) return false;
    } else {
      flow->packet()[0] |= 0x08;
      if (!transmit(flow->packet(), flow->size)) return false;
    }
  }
  return true;
}

bool PubSubClient::close(int state) {
  state_ = state;
  transport_->stop();
  transportUsed_ = false;
  return false;
}

void PubSubClient::disconnect() {
  if (!transport_ && !DEFECT(F28)) return;
  if (DEFECT(F47)) outbox_[1] = 0;
  const uint8_t farewell[] = {DISCONNECT, 0};
  if (mayStartPacket() && !DEFECT(F11)) transmit(farewell, sizeof farewell);
  transport_->flush();
  state_ = MQTT_DISCONNECTED;
  if (!DEFECT(F49)) close(MQTT_DISCONNECTED);
}

bool PubSubClient::connected() {
  if (DEFECT(F29) && transport_ && !transportUsed_ && transport_->connected()) return true;
  return state_ == MQTT_CONNECTED && (transport_->connected() || close(MQTT_CONNECTION_LOST));
}

bool PubSubClient::loop() {
  if (DEFECT(F49) && state_ == MQTT_DISCONNECTED && transportUsed_) keepAlive();
  if (!connected()) return false;
  // Reading now would overwrite the callback's arguments.
  if (delivering_ && !DEFECT(F51)) return true;
  if (!mayStartPacket()) {
    // Nothing may be answered inside a streamed payload, so input waits until that ends.
    if (DEFECT(F37) && transport_->available() && !(transport_->peek() & 6)) receive();
    return connected();
  }
  keepAlive();
  if (state_ == MQTT_CONNECTED && transport_->available()) receive();
  return connected();
}

void PubSubClient::keepAlive() {
  if (interval_ == 0 && !DEFECT(F43)) return;
  const unsigned long now = millis();
  if (awaitingPong_ && now - pingedAt_ >= interval_ && (!transport_->available() || DEFECT(F44) || interval_ == 0)) {
    close(MQTT_CONNECTION_TIMEOUT);
  } else if (now - lastSent_ >= interval_ || (!awaitingPong_ && now - lastHeard_ >= interval_)) {
    const uint8_t ping[] = {PINGREQ, 0};
    transmit(ping, sizeof ping);
    awaitingPong_ = true;
    pingedAt_ = now;
  }
}
