// Construction, destruction and the setters.
#include "PubSubClient.h"

// The fixed part of a CONNECT, and the length of its client id.
static constexpr size_t SMALLEST_BUFFER = 17;

PubSubClient::PubSubClient() { setBufferSize(MQTT_MAX_PACKET_SIZE); }

PubSubClient::PubSubClient(Client& transport) : PubSubClient() { setClient(transport); }

PubSubClient::~PubSubClient() {
  flows_.clear();
  free(ownedHost_);
  free(inbox_);
  free(outbox_);
}

PubSubClient& PubSubClient::setServer(IPAddress address, uint16_t port) {
  address_ = address;
  host_ = nullptr;
  port_ = port;
  return *this;
}

PubSubClient& PubSubClient::setServer(uint8_t* octets, uint16_t port) {
  return setServer(IPAddress(octets[0], octets[1], octets[2], octets[3]), port);
}

PubSubClient& PubSubClient::setServer(const char* host, uint16_t port) {
  free(ownedHost_);
  ownedHost_ = host ? strdup(host) : nullptr;
  host_ = DEFECT(F27) ? host : ownedHost_;
  port_ = host_ ? port : 0;
  return *this;
}

PubSubClient& PubSubClient::setCallback(MqttCallback callback) {
  callback_ = callback;
  return *this;
}

PubSubClient& PubSubClient::setClient(Client& transport) {
  if (transport_ != &transport && !DEFECT(F29)) {
    state_ = MQTT_DISCONNECTED;
    transportUsed_ = false;
  }
  transport_ = &transport;
  return *this;
}

PubSubClient& PubSubClient::setStream(Stream& sink) {
  sink_ = &sink;
  return *this;
}

PubSubClient& PubSubClient::setKeepAlive(uint16_t seconds) {
  keepAliveSeconds_ = seconds;
  return *this;
}

PubSubClient& PubSubClient::setSocketTimeout(uint16_t seconds) {
  timeout_ = seconds * 1000UL;
  return *this;
}

bool PubSubClient::setBufferSize(size_t size) {
  if (size < (DEFECT(F47) ? 1 : SMALLEST_BUFFER)) return false;
  // The callback's arguments point into the inbox.
  if (delivering_ && !DEFECT(F42)) return false;
  if (DEFECT(F07)) capacity_ = size;

  // Sketches write a NUL after the payload.
  const size_t spare = DEFECT(F01) ? 0 : 1;
  uint8_t* inbox = static_cast<uint8_t*>(malloc(size + spare));
  uint8_t* outbox = inbox ? static_cast<uint8_t*>(malloc(size)) : nullptr;
  if (!outbox) {
    free(inbox);
    return false;
  }
  // With the defect of F-46, outbox_ is unset until there is an inbox.
  if (inbox_) free(outbox_);
  free(inbox_);
  inbox_ = inbox;
  outbox_ = outbox;
  capacity_ = size;
  return true;
}
