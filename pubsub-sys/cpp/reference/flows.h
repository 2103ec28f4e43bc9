// The exchanges that are under way, oldest first: the client's half of a session.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct Flow {
  Flow* next;
  uint16_t id;
  // The first byte of the packet that moves this flow on.
  uint8_t awaits;
  // The size of the PUBLISH that is kept, for sending again, right behind this struct.
  size_t size;

  uint8_t* packet() { return reinterpret_cast<uint8_t*>(this + 1); }
};

class Flows {
 public:
  Flow* first() const { return first_; }
  // Gives null when memory has run out.
  Flow* add(uint16_t id, uint8_t awaits, size_t size = 0);
  Flow* find(uint16_t id, uint8_t awaits) const;
  void remove(Flow* flow);
  void clear();
  // Gives 0 when every id is in use. Flows that await `inbound` are in the broker's id space.
  uint16_t freeId(uint8_t inbound);

 private:
  Flow* first_ = nullptr;
  uint16_t lastId_ = 1;
};
