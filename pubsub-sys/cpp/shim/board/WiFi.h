#pragma once

#include "NetworkClient.h"

enum wl_status_t {
    WL_IDLE_STATUS,
    WL_NO_SSID_AVAIL,
    WL_SCAN_COMPLETED,
    WL_CONNECTED,
    WL_CONNECT_FAILED,
    WL_CONNECTION_LOST,
    WL_DISCONNECTED,
};

// The radio is always up: cases cut the link, not the network.
class WiFiClass {
public:
    wl_status_t status() { return WL_CONNECTED; }
    bool isConnected() { return true; }
    int32_t RSSI() { return -50; }
    IPAddress localIP() { return IPAddress(192, 0, 2, 2); }
    String macAddress() { return "02:00:00:00:00:01"; }
};

inline WiFiClass WiFi;
