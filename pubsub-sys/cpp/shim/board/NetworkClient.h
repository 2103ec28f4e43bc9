// What version 3 of the ESP32's core calls WiFiClient.
#pragma once

#include "WiFiClient.h"

using NetworkClient = WiFiClient;
