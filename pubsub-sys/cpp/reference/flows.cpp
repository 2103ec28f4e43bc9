#include "flows.h"

#include <stdlib.h>

Flow* Flows::add(uint16_t id, uint8_t awaits, size_t size) {
  Flow* flow = static_cast<Flow*>(malloc(sizeof(Flow) + size));
  if (!flow) return nullptr;
  *flow = Flow{nullptr, id, awaits, size};
  Flow** end = &first_;
  while (*end) end = &(*end)->next;
  return *end = flow;
}

Flow* Flows::find(uint16_t id, uint8_t awaits) const {
  Flow* flow = first_;
  while (flow && (flow->id != id || flow->awaits != awaits)) flow = flow->next;
  return flow;
}

void Flows::remove(Flow* flow) {
  if (!flow) return;
  Flow** link = &first_;
  while (*link != flow) link = &(*link)->next;
  *link = flow->next;
  free(flow);
}

void Flows::clear() {
  while (first_) remove(first_);
}

uint16_t Flows::freeId(uint8_t inbound) {
  for (unsigned tries = 0; tries < 0xffff; tries++) {
    lastId_ = lastId_ == 0xffff ? 1 : lastId_ + 1;
    const Flow* holder = first_;
    while (holder && (holder->id != lastId_ || holder->awaits == inbound)) holder = holder->next;
    if (!holder) return lastId_;
  }
  return 0;
}
