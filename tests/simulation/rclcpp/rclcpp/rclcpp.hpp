// A simulation of the rclcpp calls that the ROS 2 example makes. It is not ROS.
//
// `spin` gives each callback group a thread, which fires its timers every 10 ms, whatever their period.
// After 150 turns of the default group it shuts down as Ctrl-C would. That group is held up in turn 50,
// until the diagnostics call a budget missing. A recorder of frames subscribes after the turn that the
// first argument gives.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace rclcpp {

namespace simulation {
inline int recorder_joins;
inline std::atomic<int> turn;
inline std::atomic<bool> is_held, is_shut_down;
inline std::function<void()> before_shutdown;
inline bool has_recorder() { return turn > recorder_joins; }
}  // namespace simulation

namespace executors {
class MultiThreadedExecutor;
}

struct QoS {
    explicit QoS(size_t) {}
    QoS &reliable() { return *this; }
};

struct PreShutdownCallbackHandle {};

struct Context {
    using SharedPtr = std::shared_ptr<Context>;
    PreShutdownCallbackHandle add_pre_shutdown_callback(std::function<void()> callback) {
        simulation::before_shutdown = callback;
        return {};
    }
    bool remove_pre_shutdown_callback(const PreShutdownCallbackHandle &) {
        simulation::before_shutdown = nullptr;
        return true;
    }
};

struct TimerBase {
    using SharedPtr = std::shared_ptr<TimerBase>;
    std::function<void()> callback;
};

enum class CallbackGroupType { MutuallyExclusive };

struct CallbackGroup {
    using SharedPtr = std::shared_ptr<CallbackGroup>;
    std::vector<std::weak_ptr<TimerBase>> timers;
};

struct ExecutorOptions {};

struct Time {
    bool is_set = false;
};

template <typename Message> struct Publisher {
    using SharedPtr = std::shared_ptr<Publisher>;
    std::string topic;
    size_t get_subscription_count() const { return simulation::has_recorder(); }
    bool wait_for_all_acked(std::chrono::milliseconds) const { return true; }
    // As in ROS, a message without a subscriber, or after shutdown, is lost without a word.
    void publish(const Message &message) {
        if (!simulation::is_shut_down) deliver(topic, message);
    }
};

struct NodeBaseInterface {
    Context::SharedPtr get_context() { return std::make_shared<Context>(); }
};

class Node {
public:
    explicit Node(const std::string &name) : name_(name) {}
    const char *get_name() const { return name_.c_str(); }
    std::shared_ptr<NodeBaseInterface> get_node_base_interface() {
        return std::make_shared<NodeBaseInterface>();
    }
    template <typename Message>
    typename Publisher<Message>::SharedPtr create_publisher(const std::string &topic, const QoS &) {
        return std::make_shared<Publisher<Message>>(Publisher<Message>{topic});
    }
    Time now() const { return {true}; }
    // As in ROS, a group or a timer lives only as long as its caller keeps it.
    CallbackGroup::SharedPtr create_callback_group(CallbackGroupType) {
        auto group = std::make_shared<CallbackGroup>();
        groups_.push_back(group);
        return group;
    }
    TimerBase::SharedPtr create_wall_timer(std::chrono::milliseconds, std::function<void()> callback,
                                           CallbackGroup::SharedPtr group = nullptr) {
        auto timer = std::make_shared<TimerBase>(TimerBase{callback});
        (group ? group : default_group_)->timers.push_back(timer);
        return timer;
    }

private:
    friend class executors::MultiThreadedExecutor;
    std::string name_;
    CallbackGroup::SharedPtr default_group_ = std::make_shared<CallbackGroup>();
    std::vector<std::weak_ptr<CallbackGroup>> groups_;
};

inline void init(int, char **argv) { simulation::recorder_joins = std::atoi(argv[1]); }

inline bool shutdown() {
    if (simulation::is_shut_down) return false;
    if (simulation::before_shutdown) simulation::before_shutdown();
    return simulation::is_shut_down = true;
}

namespace executors {

class MultiThreadedExecutor {
public:
    MultiThreadedExecutor(const ExecutorOptions &, size_t) {}
    void add_node(std::shared_ptr<Node> node) { node_ = node; }

    void spin() {
        std::vector<std::thread> threads;
        for (auto &kept : node_->groups_) {
            threads.emplace_back([kept] {
                while (!simulation::is_shut_down) take_turn(kept.lock());
            });
        }
        for (; simulation::turn < 150; simulation::turn++) {
            simulation::is_held = simulation::turn == 50;
            while (simulation::is_held) take_turn(nullptr);
            take_turn(node_->default_group_);
        }
        std::thread(shutdown).join();
        for (auto &thread : threads) thread.join();
    }

private:
    static void take_turn(CallbackGroup::SharedPtr group) {
        for (size_t i = 0; group && i < group->timers.size(); i++) {
            if (auto timer = group->timers[i].lock()) timer->callback();
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }

    std::shared_ptr<Node> node_;
};

}  // namespace executors

}  // namespace rclcpp
