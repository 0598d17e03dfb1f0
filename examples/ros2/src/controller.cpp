// A node with a supervised control loop. Its statistics go to /rangekeeper/frames, and its budgets'
// states to /diagnostics. docs/sinks.md shows how to build it, record it and read the bag.
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <memory>
#include <rclcpp/rclcpp.hpp>
#include <stdexcept>
#include <thread>

#include "diagnostics_publisher.hpp"
#include "frame_publisher.hpp"

using namespace std::chrono_literals;

static void control_cycle() {
    nvtxRangePushA("cycle");
    nvtxRangePushA("plan");
    std::this_thread::sleep_for(300us);
    nvtxRangePop();
    nvtxRangePop();
}

static void set_budget() {
    rangekeeper_budget budget = {};
    budget.size = sizeof budget;
    budget.name = "cycle";
    budget.max_ns = std::chrono::nanoseconds(8ms).count();
    budget.period_ns = std::chrono::nanoseconds(10ms).count();
    budget.tolerance_ns = std::chrono::nanoseconds(20ms).count();
    if (rangekeeper_set_budget(&budget) != RANGEKEEPER_OK) throw std::runtime_error("cannot set the budget");
}

int main(int argc, char **argv) {
    rclcpp::init(argc, argv);
    auto node = std::make_shared<rclcpp::Node>("controller");
    set_budget();
    FramePublisher frames(*node);
    DiagnosticsPublisher diagnostics(*node);
    rangekeeper_set_label("node", node->get_name());

    auto timer = node->create_wall_timer(10ms, control_cycle);
    // A thread for each callback group: the loop, the polls and the diagnostics.
    rclcpp::executors::MultiThreadedExecutor executor(rclcpp::ExecutorOptions(), 3);
    executor.add_node(node);
    executor.spin();
    rclcpp::shutdown();
}
