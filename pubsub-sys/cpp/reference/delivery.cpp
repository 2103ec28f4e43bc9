// An inbound PUBLISH: checking it, acknowledging it and handing it to the sketch.
#include "PubSubClient.h"
#include "names.h"

void PubSubClient::receivePublish(Inbound& packet) {
  const auto reject = [this] { close(MQTT_DISCONNECTED); };
  const uint8_t qos = packet.first >> 1 & 3;
  if (qos == 3) return reject();

  const size_t topicAt = packet.header + 2;
  if (packet.total < topicAt) return reject();
  if (!receiveUpTo(packet, topicAt)) return;

  const size_t topicLength = numberAt(packet.header);
  const uint32_t payloadAt = uint32_t(topicAt) + topicLength + (qos ? 2 : 0);
  if (payloadAt > packet.total || payloadAt > capacity_) return reject();
  if (!receiveUpTo(packet, payloadAt)) return;

  const uint16_t id = qos ? numberAt(payloadAt - 2) : 0;
  const bool duplicate = packet.first & 0x08;
  if (qos ? id == 0 : duplicate) return reject();
  if (!isTopicName(inbox_ + topicAt, topicLength)) return reject();

  // Until its PUBREL, a QoS 2 id names a message that has been delivered.
  const bool repeat = qos == 2 && flows_.find(id, PUBREL);
  if (!receiveUpTo(packet, packet.total, repeat ? nullptr : sink_)) return;
  if (qos == 2 && !repeat && !flows_.add(id, PUBREL)) return reject();

  // The answer goes first: the callback may send packets of its own, or change the connection.
  if (qos) acknowledge(qos == 1 ? PUBACK : PUBREC, id);
  if (!repeat) deliver(packet, topicLength, payloadAt);
}

void PubSubClient::deliver(const Inbound& packet, size_t topicLength, size_t payloadAt) {
  if (!callback_) return;
  // The topic slides over its length field, which makes room for its NUL.
  char* topic = reinterpret_cast<char*>(inbox_ + packet.header + 1);
  memmove(topic, topic + 1, topicLength);
  topic[topicLength] = 0;
  const size_t kept = packet.total < capacity_ ? packet.total : capacity_;

  // A copy, since the callback may replace itself.
  const MqttCallback callback = callback_;
  delivering_ = true;
  callback(topic, inbox_ + payloadAt, kept - payloadAt);
  delivering_ = false;
}
