// An inbound PUBLISH: checking it, acknowledging it and handing it to the sketch.
#include "PubSubClient.h"
#include "names.h"

void PubSubClient::receivePublish(Inbound& packet) {
  const auto reject = [this] { close(MQTT_DISCONNECTED); };
  uint8_t qos = packet.first >> 1 & 3;
  if (qos > 1 && CARELESS(F09)) qos = 0;
  if (qos == 3) return reject();

  const size_t topicAt = packet.header + 2;
  if (packet.total < topicAt) {
    if (!CARELESS(F13)) return reject();
    packet.total = topicAt;
    outOfStep_ = true;
  }
  if (topicAt > capacity_ && !DEFECT(F47)) return reject();
  if (!receiveUpTo(packet, topicAt)) return;

  const size_t topicLength = numberAt(packet.header);
  const size_t payloadAt = topicAt + topicLength + (qos ? 2 : 0);
  if (payloadAt > packet.total || payloadAt > capacity_) {
    if (!CARELESS(F02)) return reject();
    if (receiveUpTo(packet, packet.total)) deliver(packet, topicLength, payloadAt);
    return;
  }
  if (!receiveUpTo(packet, payloadAt)) return;

  const uint16_t id = qos ? numberAt(payloadAt - 2) : 0;
  const bool headerFits = qos ? id != 0 : (packet.first & 0x0e) != 0x08;
  if (!headerFits && !CARELESS(F20)) return reject();
  if (!isTopicName(inbox_ + topicAt, topicLength) && !CARELESS(F19)) return reject();

  const bool known = qos == 2 && flows_.find(id, PUBREL);
  const bool repeat = known && !DEFECT(F21);
  if (!receiveUpTo(packet, packet.total, repeat ? nullptr : sink_)) return;
  if (qos == 2 && !known && !flows_.add(id, PUBREL)) return reject();
  if (!callback_ && DEFECT(F17)) return;

  // The answer goes first: the callback may send packets of its own, or change the connection.
  const uint8_t answer = qos == 1 ? PUBACK : PUBREC;
  if (qos && !DEFECT(F51)) acknowledge(answer, id);
  if (!repeat) deliver(packet, topicLength, payloadAt);
  if (qos && DEFECT(F51)) acknowledge(answer, id);
}

void PubSubClient::deliver(const Inbound& packet, size_t topicLength, size_t payloadAt) {
  if (!callback_) return;
  // The topic slides over its length field, which makes room for its NUL.
  char* topic = reinterpret_cast<char*>(inbox_ + packet.header + 1);
  memmove(topic, topic + 1, topicLength);
  topic[topicLength] = 0;
  const size_t kept = packet.total < capacity_ || DEFECT(F52) ? packet.total : capacity_;

  // A copy, since the callback may replace itself.
  const MqttCallback callback = callback_;
  const bool nested = delivering_;
  delivering_ = true;
  callback(topic, inbox_ + payloadAt, kept - payloadAt);
  delivering_ = nested;
}
