// A small sketch, as a user would write it, whose size and speed are measured. It pauses around each
// step that is timed: see `src/ffi/avr/footprint.rs`. With PSC_BARE it has all but the library.
#include "transport.h"

psc::Transport network(0);
// Keeps all of the transport in the bare sketch too.
Client* volatile kept = &network;

namespace psc {
const char host[] = "broker.test";
const char id[] = "n1";
const char topic[] = "sensors/temp";
const char payload[] = "0123456789abcdef0123456789abcdef";
}  // namespace psc

#ifdef PSC_BARE
int main() {
    kept->connect(psc::host, 1883);
    kept->connect(psc::id, 1883);
    kept->connect(psc::topic, 1883);
    kept->connect(psc::payload, 1883);
}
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
    client.setServer(psc::host, 1883);
    client.setCallback(OnMessage());
    psc_pause();
    client.connect(psc::id);
    psc_pause();
    client.subscribe(psc::topic);
    while (kept->available()) client.loop();
    psc_pause();
    client.publish(psc::topic, psc::payload);
    psc_pause();
    while (!hasMessage) client.loop();
    psc_pause();
}
#endif
