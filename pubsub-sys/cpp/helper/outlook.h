// Answers hooks from what the case has said lies ahead, since asking it costs a hundred times more.
// The case replays each hook on its real link, and stops the run if an answer differs.
#pragma once

#include <optional>

#include "channel.h"

// The allocations that will be granted, and then mock-transport's `Outlook`. All zeros foresee nothing.
struct Outlook {
    int64_t grants, largestGrant;
    int64_t isKnown, transport;
    uint64_t millis;
    int64_t tick, sinceTick, quiet;
    int64_t credit, fullCredit, pollCost, glanceCost;
    int64_t connected, available, room;
};

class Forecast {
public:
    void renew(const Record<Command>& command) {
        memcpy(&ahead_, command.bytes(), sizeof ahead_);
        input_ = command.bytes() + sizeof ahead_;
        readable_ = command.size - sizeof ahead_;
        hasWritten_ = false;
    }

    // The next bytes that the library will read.
    const uint8_t* input() const { return input_; }

    std::optional<int64_t> answer(const Record<Event>& hook) {
        switch (hook.kind) {
            case Event::Allocated:
            case Event::Freed: return 0;
            case Event::MayAllocate:
                if (ahead_.grants == 0 || hook.b > uint64_t(ahead_.largestGrant)) return {};
                ahead_.grants--;
                return 1;
            case Event::Yield:
            case Event::Delay:
            case Event::DelayMicroseconds:
            case Event::Flush:
            case Event::Stop:
                // These give nothing, so they can always wait. What follows may then be unknown.
                ahead_.isKnown = ahead_.isKnown && rests(hook);
                return 0;
            default: return ahead_.isKnown ? answerFromTheLink(hook) : std::nullopt;
        }
    }

private:
    bool rests(const Record<Event>& hook) {
        if (hook.kind == Event::Yield) return spin(ahead_.glanceCost);
        if (hook.kind != Event::Delay) return false;
        if (hook.a == 0) return spin(ahead_.glanceCost);
        ahead_.credit = ahead_.fullCredit;
        return pass(hook.a);
    }

    std::optional<int64_t> answerFromTheLink(const Record<Event>& hook) {
        if (hook.kind == Event::StreamWrite) return hook.size;
        if (hook.kind == Event::Millis) {
            if (!spin(ahead_.glanceCost)) return {};
            return ahead_.millis;
        }
        if (hook.a != uint64_t(ahead_.transport)) return {};
        const auto costing = [&](int64_t cost, int64_t value) {
            return spin(cost) ? std::optional(value) : std::nullopt;
        };
        if (hook.kind == Event::Write) return write(hook.size);
        // The broker may have answered a write.
        if (hasWritten_ && !(hook.kind == Event::Connected && ahead_.connected)) return {};
        switch (hook.kind) {
            case Event::Connected: return costing(ahead_.glanceCost, ahead_.connected);
            case Event::Available:
                return costing(ahead_.available ? ahead_.glanceCost : ahead_.pollCost, ahead_.available);
            case Event::Read:
                if (ahead_.available == 0) return costing(ahead_.pollCost, -1);
                return take(1) ? std::optional<int64_t>(input_[-1]) : std::nullopt;
            case Event::ReadBlock: return take(hook.b) ? std::optional<int64_t>(hook.b) : std::nullopt;
            default: return {};
        }
    }

    std::optional<int64_t> write(uint32_t size) {
        if (size == 0 || size > ahead_.room) return {};
        ahead_.room -= size;
        ahead_.credit = ahead_.fullCredit;
        ahead_.quiet = 0;
        hasWritten_ = true;
        return size;
    }

    bool take(uint64_t count) {
        if (count == 0 || count > readable_) return false;
        input_ += count;
        readable_ -= count;
        ahead_.available -= count;
        ahead_.credit = ahead_.fullCredit;
        return true;
    }

    bool spin(int64_t cost) {
        const bool isDue = ahead_.credit < cost;
        if (isDue && !pass(1)) return false;
        ahead_.credit += (isDue ? ahead_.pollCost : 0) - cost;
        return true;
    }

    bool pass(uint64_t time) {
        if (time > uint64_t(ahead_.quiet)) return false;
        ahead_.quiet -= time;
        ahead_.sinceTick += time;
        ahead_.millis += ahead_.sinceTick - ahead_.sinceTick % ahead_.tick;
        ahead_.sinceTick %= ahead_.tick;
        return true;
    }

    Outlook ahead_{};
    const uint8_t* input_ = nullptr;
    size_t readable_ = 0;
    bool hasWritten_ = false;
};
