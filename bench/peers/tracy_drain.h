// Stands in for Tracy's server: takes the client's stream over loopback, and counts its zones.
#ifndef TRACY_DRAIN_H
#define TRACY_DRAIN_H

#include <atomic>
#include <cstdint>
#include <thread>

class TracyDrain {
public:
    // The port is the one on which this process's own client listens.
    explicit TracyDrain(uint16_t port);
    ~TracyDrain();

    // How many have ended so far.
    uint64_t zones() const { return zones_; }

private:
    bool receive(void *bytes, size_t size) const;
    void read_frames();

    int socket_;
    std::atomic<uint64_t> zones_{0};
    std::thread reader_;
};

#endif
