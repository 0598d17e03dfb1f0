// Publishes the status of supervision, and each budget's state, on /diagnostics as REP 107 describes.
// That is for an operator to see: it is no watchdog.
#pragma once

#include <rangekeeper.h>

#include <chrono>
#include <diagnostic_msgs/msg/diagnostic_array.hpp>
#include <rclcpp/rclcpp.hpp>
#include <string>
#include <utility>
#include <vector>

class DiagnosticsPublisher {
public:
    explicit DiagnosticsPublisher(rclcpp::Node &node)
        : node_(node),
          publisher_(node.create_publisher<Array>("/diagnostics", rclcpp::QoS(10))),
          // A group of its own, so that a callback which hangs does not hold up the news of it.
          group_(node.create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive)),
          timer_(node.create_wall_timer(std::chrono::milliseconds(100), [this] { look(); }, group_)) {}

    DiagnosticsPublisher(const DiagnosticsPublisher &) = delete;
    DiagnosticsPublisher &operator=(const DiagnosticsPublisher &) = delete;

private:
    using Array = diagnostic_msgs::msg::DiagnosticArray;
    using Status = diagnostic_msgs::msg::DiagnosticStatus;

    // Once a second, and at once when something has changed.
    void look() {
        auto statuses = current();
        if (++looks_ < 10 && statuses == last_.status) return;
        looks_ = 0;
        last_.header.stamp = node_.now();
        last_.status = std::move(statuses);
        publisher_->publish(last_);
    }

    std::vector<Status> current() const {
        uint32_t status = rangekeeper_status();
        std::vector<Status> statuses{named("supervision", level_of(status), rangekeeper_status_text(status))};
        rangekeeper_budget_state budget = {};
        budget.size = sizeof budget;
        for (uint32_t index = 0; rangekeeper_get_budget_state(index, &budget) == RANGEKEEPER_OK; index++) {
            statuses.push_back(of_budget(budget));
        }
        return statuses;
    }

    static uint8_t level_of(uint32_t status) {
        if (status == RANGEKEEPER_SUPERVISING) return Status::OK;
        if (status & RANGEKEEPER_DEGRADED_FAILING) return Status::ERROR;
        return Status::WARN;
    }

    Status of_budget(const rangekeeper_budget_state &budget) const {
        std::string name = std::string("budget ") + budget.name;
        if (budget.domain) name += std::string(" in ") + (*budget.domain ? budget.domain : "the default domain");
        switch (budget.state) {
        case RANGEKEEPER_STATE_GOOD: return named(name, Status::OK, "good");
        case RANGEKEEPER_STATE_WAITING: return named(name, Status::OK, "waiting for its first instance");
        case RANGEKEEPER_STATE_STALLED: return named(name, Status::ERROR, "stalled");
        case RANGEKEEPER_STATE_MISSING: return named(name, Status::ERROR, "missing");
        case RANGEKEEPER_STATE_NEVER_RAN: return named(name, Status::ERROR, "never ran");
        default: return named(name, Status::STALE, "unknown, because supervision is degraded");
        }
    }

    Status named(const std::string &part, uint8_t level, const char *message) const {
        Status status;
        status.level = level;
        status.name = std::string(node_.get_name()) + ": " + part;
        status.message = message;
        status.hardware_id = "none";
        return status;
    }

    rclcpp::Node &node_;
    Array last_;
    int looks_ = 0;
    rclcpp::Publisher<Array>::SharedPtr publisher_;
    rclcpp::CallbackGroup::SharedPtr group_;
    rclcpp::TimerBase::SharedPtr timer_;
};
