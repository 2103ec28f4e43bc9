// As it is often spelt where file names have no case.
#pragma once

#include "../Arduino.h"
