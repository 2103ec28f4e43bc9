// Finds out, at compile time, which entries the library offers. This is the only unit of ours that
// sees the library's header and defines, so whatever can live elsewhere does. It keeps to what AVR
// has: C++11, and no standard library.
#include <Arduino.h>
#include <Client.h>

#include <new>

#include "abi.h"

#define PSC_STATES                                                                                         \
    MQTT_CONNECTION_LOST, MQTT_CONNECT_FAILED, MQTT_DISCONNECTED, MQTT_CONNECTED, MQTT_CONNECT_BAD_PROTOCOL, \
        MQTT_CONNECT_BAD_CLIENT_ID, MQTT_CONNECT_UNAVAILABLE, MQTT_CONNECT_BAD_CREDENTIALS, MQTT_CONNECT_UNAUTHORIZED

namespace psc {
// These stand in for any such macro that the header lacks.
enum { MQTT_CONNECTION_TIMEOUT = -4, PSC_STATES };
}  // namespace psc

// Last, so that its macros reach nothing above.
#ifndef PSC_HEADER
#define PSC_HEADER <PubSubClient.h>
#define PSC_CLASS PubSubClient
#endif
#include PSC_HEADER

// The header may open its namespace only under some #if, so the class is not named through it.
#ifdef PSC_NAMESPACE
namespace PSC_NAMESPACE {}
#endif
namespace psc_library {
#ifdef PSC_NAMESPACE
using namespace PSC_NAMESPACE;
#endif
using Tested = PSC_CLASS;
}  // namespace psc_library

#ifndef MQTT_MAX_PACKET_SIZE
#define MQTT_MAX_PACKET_SIZE 256
#endif
#ifndef MQTT_MAX_TRANSFER_SIZE
#define MQTT_MAX_TRANSFER_SIZE 0
#endif
#ifndef MQTT_KEEPALIVE
#define MQTT_KEEPALIVE 15
#endif
#ifndef MQTT_SOCKET_TIMEOUT
#define MQTT_SOCKET_TIMEOUT 15
#endif

namespace psc {

template <bool holds>
struct Require {};
template <>
struct Require<true> {
    using Met = void;
};

template <class Type, class... Types>
struct OneOf : Require<false> {};
template <class Type, class... Rest>
struct OneOf<Type, Type, Rest...> : Require<true> {};
template <class Type, class First, class... Rest>
struct OneOf<Type, First, Rest...> : OneOf<Type, Rest...> {};

// A number that matches only parameters of these types: never a bool, and a QoS never a length.
template <class... Types>
struct Only {
    size_t value;
    template <class Type, class = typename OneOf<Type, Types...>::Met>
    operator Type() const {
        return static_cast<Type>(value);
    }
};
using Qos = Only<uint8_t, int8_t, int>;
using Flag = Only<bool>;
using Size = Only<uint16_t, int, unsigned int, unsigned long>;

// Text that matches only this type of pointer: never a String or a bool.
template <class Pointer>
struct OnlyText {
    const char* text;
    template <class Type, class = typename OneOf<Type, Pointer>::Met>
    operator Type() const {
        return reinterpret_cast<Type>(text);
    }
};
using InFlash = OnlyText<const __FlashStringHelper*>;
using InRam = OnlyText<const char*>;

inline const uint8_t* bytes(const Args& a) { return reinterpret_cast<const uint8_t*>(a.payload); }
inline uint8_t* octets(const Args& a) { return const_cast<uint8_t*>(bytes(a)); }
inline size_t length(const Args& a) { return a.length; }

// This converts to a function pointer or a std::function with any type of length.
template <bool isSecond>
struct Callback {
    template <class Topic, class Payload, class Length>
    static void call(Topic topic, Payload payload, Length size) {
        isSecond ? hooks->secondMessage() : hooks->message(topic, reinterpret_cast<const uint8_t*>(payload), size);
    }
    template <class Topic, class Payload, class Length>
    using Pointer = void (*)(Topic, Payload, Length);
    template <class Topic, class Payload, class Length>
    operator Pointer<Topic, Payload, Length>() const {
        return call<Topic, Payload, Length>;
    }
    template <class Topic, class Payload, class Length>
    void operator()(Topic topic, Payload payload, Length size) const {
        call(topic, payload, size);
    }
};
constexpr Callback<false> plain{};
constexpr Callback<true> secondCallback{};

// As a lambda with a capture, small enough for std::function to hold without allocating.
struct Capturing {
    const Callback<false>* target;
    template <class Topic, class Payload, class Length>
    void operator()(Topic topic, Payload payload, Length size) const {
        (*target)(topic, payload, size);
    }
};
constexpr Capturing capturing{&plain};

// `(expression, Result{})` holds the expression's value if it is a number, and else 0, even for void.
struct Result {
    int64_t value;
};
template <class Value, class = typename Require<!__is_class(Value)>::Met>
auto operator,(const Value& value, Result) -> decltype(void(static_cast<int64_t>(value)), Result()) {
    return {static_cast<int64_t>(value)};
}

using Missing = decltype(nullptr);
#define PSC_UNUSED __attribute__((unused))

// Where the expression does not compile, the first `find` drops out and leaves the second.
#define ENTRY(name, ...)                                                                                       \
    template <class C>                                                                                         \
    int64_t call##name(const Args& a) {                                                                        \
        return ((__VA_ARGS__), Result{}).value;                                                                \
    }                                                                                                          \
    template <class C>                                                                                         \
    constexpr auto find##name(PSC_UNUSED const Args& a, C*) -> decltype(void(__VA_ARGS__), Function()) {       \
        return call##name<C>;                                                                                  \
    }                                                                                                          \
    constexpr Missing find##name(const Args&, void*) { return nullptr; }
#define c (*static_cast<C*>(a.client))
#include "entries.def"
#undef c

#define PSC_FIND(name) find##name(Args{}, static_cast<psc_library::Tested*>(nullptr))

// A library that no case could test is refused here. The build reads what follows "psc: ".
constexpr bool offered(Function) { return true; }
constexpr bool offered(Missing) { return false; }
static_assert(offered(PSC_FIND(SetServerHost)) || offered(PSC_FIND(SetServerIp)), "psc: lacks setServer(host, port)");
static_assert(offered(PSC_FIND(Connect)), "psc: lacks connect(id)");
static_assert(offered(PSC_FIND(Loop)), "psc: lacks loop()");

// Compared as text, since a library may give these names any meaning, or none.
#define PSC_QUOTE(...) #__VA_ARGS__
#define PSC_IS(macro, level) spells(PSC_QUOTE(macro), level)
constexpr bool spells(const char* text, char level) {
    return *text == '(' || *text == '0' || *text == 'x'
               ? spells(text + 1, level)
               : text[0] == level && (!text[1] || text[1] == ')' || text[1] == 'u' || text[1] == 'U');
}
static_assert(!PSC_IS(MQTT_VERSION, '3'), "psc: speaks MQTT 3.1");
static_assert(!PSC_IS(MQTT_VERSION, '5') || !PSC_IS(MQTT_VERSION_3_1_1, '4'), "psc: speaks MQTT 5");
static_assert(!PSC_IS(MQTTPROTOCOLVERSION, '3') || PSC_IS(MQTT_VERSION_3_1_1, '4'), "psc: speaks MQTT 3.1");

constexpr Entry entries[] = {
#define ENTRY(name, ...) {#name, PSC_FIND(name)},
#include "entries.def"
};

const Api api = {
    entries,
    sizeof entries / sizeof *entries,
    sizeof(psc_library::Tested),
    static_cast<size_t>(MQTT_MAX_PACKET_SIZE),
    static_cast<size_t>(MQTT_MAX_TRANSFER_SIZE),
    static_cast<uint16_t>(MQTT_KEEPALIVE),
    static_cast<uint16_t>(MQTT_SOCKET_TIMEOUT),
    {MQTT_CONNECTION_TIMEOUT, PSC_STATES},
};

}  // namespace psc

const psc::Api psc_api = psc::api;
