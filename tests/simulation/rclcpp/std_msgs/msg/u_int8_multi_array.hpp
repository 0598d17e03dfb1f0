// A simulation of the message type of frames. A recorder appends each message's bytes to log.rkf.
#pragma once

#include <cstdint>
#include <fstream>
#include <rclcpp/rclcpp.hpp>
#include <string>
#include <vector>

namespace std_msgs::msg {

struct UInt8MultiArray {
    std::vector<uint8_t> data;
};

inline void deliver(const std::string &, const UInt8MultiArray &message) {
    if (!rclcpp::simulation::has_recorder()) return;
    std::ofstream("log.rkf", std::ios::app | std::ios::binary)
        << std::string(message.data.begin(), message.data.end());
}

}  // namespace std_msgs::msg
