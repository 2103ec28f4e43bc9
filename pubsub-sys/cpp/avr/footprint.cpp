// A small sketch, as a user would write it, whose size and speed are measured. It pauses around each
// step that is timed: see `src/ffi/avr/footprint.rs`. With PSC_BARE it has all but the library.
#include "transport.h"

psc::Transport network(0);
// Keeps all of the transport in the bare sketch too.
Client* volatile kept = &network;

#ifdef PSC_BARE
int main() { return kept->connected(); }
#else
#include PSC_HEADER

#ifdef PSC_NAMESPACE
namespace PSC_NAMESPACE {}
using namespace PSC_NAMESPACE;
#endif

PSC_CLASS client(network);
volatile bool hasMessage;

template <class Topic, class Payload, class Length>
void onMessage(Topic, Payload, Length) {
    hasMessage = true;
}

// The callback's parameters differ between forks.
struct OnMessage {
    template <class Topic, class Payload, class Length>
    using Pointer = void (*)(Topic, Payload, Length);
    template <class Topic, class Payload, class Length>
    operator Pointer<Topic, Payload, Length>() const {
        return onMessage<Topic, Payload, Length>;
    }
};

int main() {
    client.setServer("broker.test", 1883);
    client.setCallback(OnMessage());
    psc_pause();
    client.connect("n1");
    psc_pause();
    client.subscribe("sensors/temp");
    while (kept->available()) client.loop();
    psc_pause();
    client.publish("sensors/temp", "0123456789abcdef0123456789abcdef");
    psc_pause();
    while (!hasMessage) client.loop();
    psc_pause();
}
#endif
