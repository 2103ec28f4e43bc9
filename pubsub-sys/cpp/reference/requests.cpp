// PUBLISH from memory, SUBSCRIBE and UNSUBSCRIBE.
#include "PubSubClient.h"
#include "names.h"

bool PubSubClient::publish(const char* topic, const char* text, bool retained) {
  return publish(topic, reinterpret_cast<const uint8_t*>(text), text ? strlen(text) : 0, retained);
}

bool PubSubClient::publish(const char* topic, const uint8_t* payload, unsigned int length, bool retained) {
  return publish(topic, payload, length, 0, retained);
}

bool PubSubClient::publish(const char* topic, const uint8_t* payload, unsigned int length, uint8_t qos,
                           bool retained) {
  if (!mayStartPacket() || !maySendTopic(topic) || (!payload && length) || qos > 2) return false;
  staged_ = HEADER_ROOM;
  if (!stageString(topic) || !hasRoom(length) || !hasRoom(length + (qos ? 2 : 0))) return false;
  const uint16_t id = qos ? flows_.freeId(PUBREL) : 0;
  if (qos) stageNumber(id);
  for (size_t at = 0; at < length; at++) stageByte(payload[at]);

  const Staged packet = seal(PUBLISH | qos << 1 | retained, 0);
  if (qos) {
    // Kept until it is acknowledged, so that a resumed session can send it again.
    Flow* flow = id ? flows_.add(id, qos == 1 ? PUBACK : PUBREC, packet.count) : nullptr;
    if (!flow) return false;
    memcpy(flow->packet(), packet.bytes, packet.count);
  }
  return transmit(packet);
}

bool PubSubClient::subscribe(const char* filter, uint8_t qos) { return qos <= 2 && request(SUBSCRIBE, filter, qos); }

bool PubSubClient::unsubscribe(const char* filter) { return request(UNSUBSCRIBE, filter, -1); }

bool PubSubClient::request(uint8_t type, const char* filter, int qos) {
  if (!filter) return false;
  if (strlen(filter) > capacity_ || !maySendFilter(filter) || !mayStartPacket()) return false;
  const uint16_t id = flows_.freeId(PUBREL);
  staged_ = HEADER_ROOM;
  if (!id || !hasRoom(2)) return false;
  stageNumber(id);
  if (!stageString(filter)) return false;
  if (type == SUBSCRIBE) {
    if (!hasRoom(1)) return false;
    stageByte(qos);
  }
  return flows_.add(id, type == SUBSCRIBE ? SUBACK : UNSUBACK) && transmit(seal(type, 0));
}
