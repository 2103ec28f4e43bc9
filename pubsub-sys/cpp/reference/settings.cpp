// Construction, destruction and the setters.
#include "PubSubClient.h"

// The fixed part of a CONNECT, and the length of its client id.
static constexpr size_t SMALLEST_BUFFER = 17;

PubSubClient::PubSubClient() { setBufferSize(MQTT_MAX_PACKET_SIZE); }

PubSubClient::PubSubClient(Client& transport) : PubSubClient() { setClient(transport); }

PubSubClient::~PubSubClient() {
  flows_.clear();
  free(hostCopy_);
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
  // The caller's string may be gone by the time of connect().
  free(hostCopy_);
  hostCopy_ = host ? strdup(host) : nullptr;
  host_ = hostCopy_;
  port_ = host_ ? port : 0;
  return *this;
}

PubSubClient& PubSubClient::setCallback(MqttCallback callback) {
  callback_ = callback;
  return *this;
}

PubSubClient& PubSubClient::setClient(Client& transport) {
  // A session belongs to the transport that it was opened on.
  if (transport_ != &transport) {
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
  if (size < SMALLEST_BUFFER) return false;
  // The callback's arguments point into the inbox.
  if (delivering_) return false;

  // Sketches write a NUL after the payload.
  uint8_t* inbox = static_cast<uint8_t*>(malloc(size + 1));
  uint8_t* outbox = inbox ? static_cast<uint8_t*>(malloc(size)) : nullptr;
  if (!outbox) {
    free(inbox);
    return false;
  }
  // Only now, so that a failure leaves the old buffers in use.
  free(outbox_);
  free(inbox_);
  inbox_ = inbox;
  outbox_ = outbox;
  capacity_ = size;
  return true;
}
