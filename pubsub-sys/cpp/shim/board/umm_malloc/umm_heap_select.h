// The ESP8266's choice between two heaps. There is one here.
#pragma once

struct [[maybe_unused]] HeapSelectIram {};
struct [[maybe_unused]] HeapSelectDram {};
