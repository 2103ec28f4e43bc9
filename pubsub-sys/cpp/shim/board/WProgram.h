// Its name before Arduino 1.0.
#pragma once

#include "../Arduino.h"
