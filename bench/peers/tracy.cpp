// Tracy's zones, through its C++ macros, which are inlined and so its quickest way.
#include <chrono>
#include <memory>
#include <thread>
#include <tracy/Tracy.hpp>

#include "peers.h"
#include "tracy_drain.h"

namespace {

char dynamic_name[] = PEER_NAME;
std::unique_ptr<TracyDrain> drain;

template <typename Condition>
void wait_until(Condition is_true)
{
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{30};
    while (!is_true()) {
        CHECK(std::chrono::steady_clock::now() < deadline);
        std::this_thread::sleep_for(std::chrono::milliseconds{1});
    }
}

}  // namespace

PAIR(tracy_static, ZoneScopedN(PEER_NAME));
PAIR(tracy_dynamic, ZoneTransientN(zone, dynamic_name, true));

void tracy_connect()
{
    wait_until([] { return tracy::GetProfiler().GetPort() != 0; });
    drain = std::make_unique<TracyDrain>(static_cast<uint16_t>(tracy::GetProfiler().GetPort()));
}

void tracy_catch_up()
{
    wait_until([] { return drain->zones() == tracy_static.done() + tracy_dynamic.done(); });
}

void tracy_disconnect()
{
    tracy_catch_up();
    drain.reset();
}
