// Carries the strict library's frames to a topic, one frame a message. A process has one of these.
#pragma once

#include <rangekeeper.h>

#include <chrono>
#include <exception>
#include <rclcpp/rclcpp.hpp>
#include <std_msgs/msg/u_int8_multi_array.hpp>
#include <stdexcept>
#include <thread>

class FramePublisher {
public:
    explicit FramePublisher(rclcpp::Node &node)
        : context_(node.get_node_base_interface()->get_context()),
          // Deep enough for all the frames that can wait in the library.
          publisher_(node.create_publisher<Message>("/rangekeeper/frames", rclcpp::QoS(256).reliable())) {
        rangekeeper_config config = {};
        config.size = sizeof config;
        config.sink = publish;
        config.context = this;
        if (rangekeeper_init(&config) != RANGEKEEPER_OK) throw std::runtime_error("cannot start recording");
        // A group of its own, so that a multi-threaded executor polls while another callback hangs.
        group_ = node.create_callback_group(rclcpp::CallbackGroupType::MutuallyExclusive);
        timer_ = node.create_wall_timer(std::chrono::milliseconds(10), [] { poll(); }, group_);
        // Once spin has returned, it is too late to publish the last window.
        at_shutdown_ = context_->add_pre_shutdown_callback([this] { finish(); });
    }

    FramePublisher(const FramePublisher &) = delete;
    FramePublisher &operator=(const FramePublisher &) = delete;
    ~FramePublisher() { context_->remove_pre_shutdown_callback(at_shutdown_); }

private:
    using Message = std_msgs::msg::UInt8MultiArray;

    // Bounded, so that a flood of samples cannot keep the executor's thread. What is left waits for the next turn.
    static void poll() {
        for (int polls = 0; polls < 16 && rangekeeper_poll() == RANGEKEEPER_MORE; polls++) {
        }
        rangekeeper_drain(8);
    }

    // A refused frame is offered again, so a recorder that starts late still gets the beginning.
    static int publish(void *self, const uint8_t *frame, size_t size) noexcept {
        try {
            auto &publisher = *static_cast<FramePublisher *>(self)->publisher_;
            if (publisher.get_subscription_count() == 0) return -1;
            Message message;
            message.data.assign(frame, frame + size);
            publisher.publish(message);
            return 0;
        } catch (const std::exception &) {
            return -1;
        }
    }

    // After Ctrl-C this runs on rclcpp's signal thread, so the timer may be in a poll.
    void finish() {
        while (rangekeeper_finish() == RANGEKEEPER_ERROR_BUSY) {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
        publisher_->wait_for_all_acked(std::chrono::milliseconds(200));
    }

    rclcpp::Context::SharedPtr context_;
    rclcpp::Publisher<Message>::SharedPtr publisher_;
    rclcpp::CallbackGroup::SharedPtr group_;
    rclcpp::TimerBase::SharedPtr timer_;
    rclcpp::PreShutdownCallbackHandle at_shutdown_;
};
