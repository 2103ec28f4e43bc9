// The reference client: PubSubClient's public API with every finding hardened, and QoS 1 and 2.
//
// Two rules shape it. A call that cannot make a legal packet returns false and sends nothing. When
// a packet is cut short or malformed, in either direction, the connection is closed.
#pragma once

#include <Arduino.h>
#include <Client.h>
#include <IPAddress.h>
#include <Stream.h>

#include "flows.h"

#ifndef MQTT_MAX_PACKET_SIZE
#define MQTT_MAX_PACKET_SIZE 256
#endif
#ifndef MQTT_KEEPALIVE
#define MQTT_KEEPALIVE 15
#endif
#ifndef MQTT_SOCKET_TIMEOUT
#define MQTT_SOCKET_TIMEOUT 15
#endif

// Values of state(). A broker's refusal is its CONNACK code, 1 to 5.
#define MQTT_CONNECTION_TIMEOUT -4
#define MQTT_CONNECTION_LOST -3
#define MQTT_CONNECT_FAILED -2
#define MQTT_DISCONNECTED -1
#define MQTT_CONNECTED 0
#define MQTT_CONNECT_BAD_PROTOCOL 1
#define MQTT_CONNECT_BAD_CLIENT_ID 2
#define MQTT_CONNECT_UNAVAILABLE 3
#define MQTT_CONNECT_BAD_CREDENTIALS 4
#define MQTT_CONNECT_UNAUTHORIZED 5

#if defined(ESP8266) || defined(ESP32)
#include <functional>
using MqttCallback = std::function<void(char*, uint8_t*, unsigned int)>;
#else
using MqttCallback = void (*)(char*, uint8_t*, unsigned int);
#endif

class PubSubClient : public Print {
 public:
  PubSubClient();
  PubSubClient(Client& transport);

  // Address is an IPAddress, four octets or a host name.
  template <class Address>
  PubSubClient(Address address, uint16_t port, Client& transport) : PubSubClient(transport) {
    setServer(address, port);
  }
  template <class Address>
  PubSubClient(Address address, uint16_t port, Client& transport, Stream& sink)
      : PubSubClient(address, port, transport) {
    setStream(sink);
  }
  template <class Address>
  PubSubClient(Address address, uint16_t port, MqttCallback callback, Client& transport)
      : PubSubClient(address, port, transport) {
    setCallback(callback);
  }
  template <class Address>
  PubSubClient(Address address, uint16_t port, MqttCallback callback, Client& transport, Stream& sink)
      : PubSubClient(address, port, callback, transport) {
    setStream(sink);
  }

  ~PubSubClient();
  // A copy would free the same buffers again.
  PubSubClient(const PubSubClient&) = delete;
  PubSubClient& operator=(const PubSubClient&) = delete;

  PubSubClient& setServer(IPAddress address, uint16_t port);
  PubSubClient& setServer(uint8_t* octets, uint16_t port);
  PubSubClient& setServer(const char* host, uint16_t port);
  PubSubClient& setCallback(MqttCallback callback);
  PubSubClient& setClient(Client& transport);
  PubSubClient& setStream(Stream& sink);
  PubSubClient& setKeepAlive(uint16_t seconds);
  PubSubClient& setSocketTimeout(uint16_t seconds);
  bool setBufferSize(size_t size);
  size_t getBufferSize() const { return capacity_; }

  bool connect(const char* id, const char* willTopic, uint8_t willQos, bool willRetain, const char* willMessage);
  bool connect(const char* id, const char* user = nullptr, const char* password = nullptr,
               const char* willTopic = nullptr, uint8_t willQos = 0, bool willRetain = false,
               const char* willMessage = nullptr, bool cleanSession = true);
  void disconnect();
  bool connected();
  int state() const { return state_; }
  bool loop();

  bool publish(const char* topic, const char* text, bool retained = false);
  bool publish(const char* topic, const uint8_t* payload, unsigned int length, bool retained = false);
  bool publish(const char* topic, const uint8_t* payload, unsigned int length, uint8_t qos, bool retained);
  bool publish_P(const char* topic, const char* text, bool retained);
  bool publish_P(const char* topic, const uint8_t* payload, unsigned int length, bool retained);

  // Streams one message: exactly `length` bytes must be written before endPublish().
  bool beginPublish(const char* topic, unsigned int length, bool retained);
  size_t write(uint8_t byte) override;
  size_t write(const uint8_t* bytes, size_t count) override;
  int endPublish();

  bool subscribe(const char* filter, uint8_t qos = 0);
  bool unsubscribe(const char* filter);

  // overloads.cpp
  bool connect(const String& id);
  bool publish(const char* topic, const char* text, bool retained, uint8_t qos);
  bool publish(const String& topic, const String& text, bool retained = false);
  bool publish(const __FlashStringHelper* topic, const __FlashStringHelper* text, bool retained = false);
  bool publish(const __FlashStringHelper* topic, const uint8_t* payload, unsigned int length, uint8_t qos,
               bool retained);
  bool beginPublish(const __FlashStringHelper* topic, unsigned int length, bool retained);
  bool subscribe(const String& filter, uint8_t qos = 0);
  bool subscribe(const __FlashStringHelper* filter, uint8_t qos = 0);
  bool unsubscribe(const String& filter);
  bool unsubscribe(const __FlashStringHelper* filter);

 private:
  // The first byte of each packet, with the flags that are fixed for its type.
  enum Type : uint8_t {
    CONNECT = 0x10,
    CONNACK = 0x20,
    PUBLISH = 0x30,
    PUBACK = 0x40,
    PUBREC = 0x50,
    PUBREL = 0x62,
    PUBCOMP = 0x70,
    SUBSCRIBE = 0x82,
    SUBACK = 0x90,
    UNSUBSCRIBE = 0xa2,
    UNSUBACK = 0xb0,
    PINGREQ = 0xc0,
    PINGRESP = 0xd0,
    DISCONNECT = 0xe0,
  };
  // The longest fixed header: the first byte, and four of Remaining Length.
  static constexpr size_t HEADER_ROOM = 5;

  // The packet being received. Its sizes count from its first byte, and may exceed a size_t.
  struct Inbound {
    uint8_t first = 0;
    size_t header = 0;
    uint32_t total = 0;
    uint32_t read = 0;
    unsigned long began = 0;
  };
  // A packet that is ready to send, but for any payload.
  struct Staged {
    const uint8_t* bytes;
    size_t count;
  };

  // connection.cpp
  bool openTransport();
  bool awaitConnack();
  bool resumeFlows();
  bool close(int state);
  void keepAlive();

  // outbound.cpp
  bool hasRoom(size_t count) const { return staged_ <= capacity_ && count <= capacity_ - staged_; }
  void stageByte(uint8_t byte);
  void stageNumber(uint16_t number);
  void stageUnchecked(const char* text);
  bool stageString(const char* text);
  Staged seal(uint8_t first, size_t payloadLength);
  bool mayStartPacket();
  bool transmit(const uint8_t* bytes, size_t count);
  bool transmit(Staged packet) { return transmit(packet.bytes, packet.count); }
  bool acknowledge(uint8_t type, uint16_t id);

  // requests.cpp
  bool request(uint8_t type, const char* filter, int qos);

  // streaming.cpp
  bool sendPublishHeader(const char* topic, size_t length, bool retained);

  // inbound.cpp
  bool awaitInput(unsigned long since);
  bool receiveByte(Inbound& packet, uint8_t& byte);
  bool receiveUpTo(Inbound& packet, uint32_t end, Stream* sink = nullptr);
  bool receiveHeader(Inbound& packet);
  uint16_t numberAt(size_t offset) const;
  void receive();
  void receiveControl(Inbound& packet);

  // delivery.cpp
  void receivePublish(Inbound& packet);
  void deliver(const Inbound& packet, size_t topicLength, size_t payloadAt);

  Client* transport_ = nullptr;
  Stream* sink_ = nullptr;
  IPAddress address_;
  // The name to dial, or null to dial address_.
  const char* host_ = nullptr;
  char* hostCopy_ = nullptr;
  uint16_t port_ = 0;
  MqttCallback callback_ = nullptr;
  uint16_t keepAliveSeconds_ = MQTT_KEEPALIVE;
  unsigned long timeout_ = MQTT_SOCKET_TIMEOUT * 1000UL;

  // With a buffer for each direction, a callback can send without overwriting its own arguments.
  uint8_t* inbox_ = nullptr;
  uint8_t* outbox_ = nullptr;
  size_t capacity_ = 0;
  size_t staged_ = 0;

  int state_ = MQTT_DISCONNECTED;
  bool transportUsed_ = false;
  bool delivering_ = false;
  Flows flows_;

  // The keep-alive that this connection's CONNECT promised, in milliseconds.
  unsigned long interval_ = 0;
  unsigned long lastSent_ = 0;
  unsigned long lastHeard_ = 0;
  unsigned long pingedAt_ = 0;
  bool awaitingPong_ = false;

  bool streaming_ = false;
  // The bytes of a streamed payload that the broker still expects.
  size_t owed_ = 0;
};
