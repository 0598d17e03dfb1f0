// Three seconds of a robot's pipeline: a camera feeds perception, perception feeds a planner, and
// a controller runs beside them at 100 Hz. Now and then the route is blocked and planning is slow.
//
// Nothing here knows of Rangekeeper. `cargo xtask demo` does this:
//
//     c++ -std=c++17 -pthread -I<NVTX headers> pipeline.cpp -Ltarget/dist/lib -lrangekeeper -o pipeline
//     rangekeeper run --config pipeline.toml --out drive.rkf -- ./pipeline
//     rangekeeper incidents --limit 1 drive.rkf

#include <nvtx3/nvtx3.hpp>

#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr int frames = 90;
constexpr int control_steps = 300;

struct camera { static constexpr char const *name{"camera"}; };
struct perception { static constexpr char const *name{"perception"}; };
struct planning { static constexpr char const *name{"planning"}; };
struct control { static constexpr char const *name{"control"}; };

struct Frame {
    std::int32_t number;
    int obstacles;
    nvtx3::range_handle latency;  // Starts on the camera's thread and ends on the planner's.
};

class Channel {
public:
    void send(Frame frame) {
        std::lock_guard<std::mutex> lock{mutex_};
        waiting_.push_back(frame);
        ready_.notify_one();
    }

    Frame receive() {
        std::unique_lock<std::mutex> lock{mutex_};
        ready_.wait(lock, [this] { return !waiting_.empty(); });
        Frame frame = waiting_.front();
        waiting_.pop_front();
        return frame;
    }

private:
    std::mutex mutex_;
    std::condition_variable ready_;
    std::deque<Frame> waiting_;
};

// Stands in for an algorithm: keeps the processor busy for about that long.
void compute(std::chrono::microseconds typical) {
    thread_local std::minstd_rand random;
    const auto end = Clock::now() + typical * std::lognormal_distribution<>{0.0, 0.12}(random);
    while (Clock::now() < end) {
    }
}

template <typename Domain>
void stage(const char *name, std::chrono::microseconds typical) {
    nvtx3::scoped_range_in<Domain> range{name};
    compute(typical);
}

void name_thread(const char *name) {
    nvtxNameOsThreadA(static_cast<std::uint32_t>(syscall(SYS_gettid)), name);
}

void run_camera(Channel &images) {
    name_thread("camera");
    const auto start = Clock::now();
    for (int number = 0; number < frames; number++) {
        std::this_thread::sleep_until(start + number * 33333us);
        const auto latency = nvtx3::start_range_in<camera>("frame to plan", nvtx3::payload{number});
        {
            nvtx3::scoped_range_in<camera> range{"capture", nvtx3::payload{number}};
            compute(400us);
        }
        images.send({number, 0, latency});
    }
}

void run_perception(Channel &images, Channel &scenes) {
    name_thread("perception");
    for (int i = 0; i < frames; i++) {
        Frame frame = images.receive();
        {
            nvtx3::scoped_range_in<perception> range{"frame", nvtx3::payload{frame.number}};
            stage<perception>("undistort", 900us);
            stage<perception>("detect", 4200us);
            frame.obstacles = 3 + frame.number / 10;
            stage<perception>("track", frame.obstacles * 120us);
        }
        scenes.send(frame);
    }
}

void search(bool route_is_blocked) {
    nvtx3::scoped_range_in<planning> range{"search"};
    compute(2100us);
    if (route_is_blocked) {
        nvtx3::mark_in<planning>("route blocked");
        stage<planning>("replan route", 28ms);
    }
}

void run_planner(Channel &scenes) {
    name_thread("planner");
    for (int i = 0; i < frames; i++) {
        const Frame frame = scenes.receive();
        {
            nvtx3::scoped_range_in<planning> range{"cycle", nvtx3::payload{frame.number}};
            stage<planning>("predict", frame.obstacles * 90us);
            search(frame.number % 37 == 36);
        }
        nvtx3::end_range_in<camera>(frame.latency);
    }
}

void run_controller() {
    name_thread("controller");
    const auto start = Clock::now();
    for (int step = 0; step < control_steps; step++) {
        std::this_thread::sleep_until(start + step * 10ms);
        stage<control>("step", 60us);
    }
}

}  // namespace

int main() {
    Channel images, scenes;
    std::thread threads[] = {
        std::thread{[&] { run_camera(images); }},
        std::thread{[&] { run_perception(images, scenes); }},
        std::thread{[&] { run_planner(scenes); }},
        std::thread{run_controller},
    };
    for (auto &thread : threads) thread.join();
}
