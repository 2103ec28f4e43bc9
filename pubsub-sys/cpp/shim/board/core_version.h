// The version of the ESP8266's Arduino core that the shim stands for.
#pragma once

#define ARDUINO_ESP8266_MAJOR 3
#define ARDUINO_ESP8266_MINOR 1
#define ARDUINO_ESP8266_REVISION 2
