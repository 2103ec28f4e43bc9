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
  state_ = MQTT_CONNECT_FAILED;
  if (!transport_) return false;
  if (!outbox_) return false;
  if (!id || (willTopic && !willMessage)) return false;
  if (willTopic && willQos > 2) return false;
  // A broker cannot keep a session for a client with no id.
  if (!*id && !cleanSession) return false;
  if (!maySendString(id) || (user && !maySendString(user))) return false;
  if (willTopic && !maySendTopic(willTopic)) return false;

  // MQTT has no way to send a password alone.
  if (!user) password = nullptr;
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
  awaitingPong_ = streaming_ = false;
  owed_ = 0;
  if (!transmit(seal(CONNECT, 0))) return close(MQTT_CONNECT_FAILED);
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
  if (!awaitInput(millis())) return close(state_);
  Inbound packet;
  if (!receiveHeader(packet) || packet.total != 4 || !receiveUpTo(packet, 4)) return close(MQTT_CONNECT_FAILED);
  const uint8_t flags = inbox_[2], code = inbox_[3];
  const bool wellFormed = packet.first == CONNACK && packet.header == 2 && flags <= 1;
  if (!wellFormed) return close(MQTT_CONNECT_FAILED);
  if (code != 0) return close(code);

  // The broker holds sessions by client id, so its word says whose flows these are.
  if (!(flags & 1)) flows_.clear();
  lastHeard_ = millis();
  state_ = MQTT_CONNECTED;
  return true;
}

// Sends again each PUBLISH and PUBREL that the last connection left unanswered.
bool PubSubClient::resumeFlows() {
  for (Flow *flow = flows_.first(), *next; flow; flow = next) {
    next = flow->next;
    if (flow->awaits == PUBREL) continue;
    if (flow->awaits == SUBACK || flow->awaits == UNSUBACK) {
      flows_.remove(flow);
    } else if (flow->awaits == PUBCOMP) {
      if (!acknowledge(PUBREL, flow->id)) return false;
    } else {
      flow->packet()[0] |= 0x08;  // DUP
      if (!transmit(flow->packet(), flow->size)) return false;
    }
  }
  return true;
}

// Always false, so that a call that fails can return it.
bool PubSubClient::close(int state) {
  state_ = state;
  transport_->stop();
  transportUsed_ = false;
  return false;
}

void PubSubClient::disconnect() {
  if (!transport_) return;
  const uint8_t farewell[] = {DISCONNECT, 0};
  if (mayStartPacket()) transmit(farewell, sizeof farewell);
  transport_->flush();
  close(MQTT_DISCONNECTED);
}

bool PubSubClient::connected() {
  return state_ == MQTT_CONNECTED && (transport_->connected() || close(MQTT_CONNECTION_LOST));
}

bool PubSubClient::loop() {
  if (!connected()) return false;
  // Reading now would overwrite the callback's arguments.
  if (delivering_) return true;
  // Nothing may be answered inside a streamed payload, so input waits until that ends.
  if (!mayStartPacket()) return connected();
  keepAlive();
  if (state_ == MQTT_CONNECTED && transport_->available()) receive();
  return connected();
}

void PubSubClient::keepAlive() {
  if (interval_ == 0) return;
  const unsigned long now = millis();
  const bool overdue = awaitingPong_ && now - pingedAt_ >= interval_;
  // The PINGRESP may be among the input that is still unread.
  if (overdue && !transport_->available()) {
    close(MQTT_CONNECTION_TIMEOUT);
  } else if (now - lastSent_ >= interval_ || (!awaitingPong_ && now - lastHeard_ >= interval_)) {
    const uint8_t ping[] = {PINGREQ, 0};
    transmit(ping, sizeof ping);
    awaitingPong_ = true;
    pingedAt_ = now;
  }
}
