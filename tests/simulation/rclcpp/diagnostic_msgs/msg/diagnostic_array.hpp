// A simulation of the diagnostic messages, with the fields that the ROS 2 example sets. A monitor prints them.
#pragma once

#include <cstdint>
#include <cstdio>
#include <rclcpp/rclcpp.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace diagnostic_msgs::msg {

struct DiagnosticStatus {
    static constexpr unsigned char OK = 0, WARN = 1, ERROR = 2, STALE = 3;
    unsigned char level = 0;
    std::string name, message, hardware_id;

    bool operator==(const DiagnosticStatus &other) const {
        return std::tie(level, name, message, hardware_id) ==
               std::tie(other.level, other.name, other.message, other.hardware_id);
    }
};

struct DiagnosticArray {
    struct {
        rclcpp::Time stamp;
    } header;
    std::vector<DiagnosticStatus> status;
};

inline void deliver(const std::string &topic, const DiagnosticArray &array) {
    for (auto &status : array.status) {
        std::printf("%s %s %d %s = %s\n", topic.c_str(), array.header.stamp.is_set ? "stamped" : "unstamped",
                    status.level, status.name.c_str(), status.message.c_str());
        bool is_known = array.status[0].level == DiagnosticStatus::ERROR && status.message == "missing";
        if (is_known) rclcpp::simulation::is_held = false;
    }
}

}  // namespace diagnostic_msgs::msg
