<?xml version="1.0"?>
<package format="3">
  <name>rangekeeper_example</name>
  <version>0.1.0</version>
  <description>A node that publishes its own timing statistics as byte arrays, and its budgets' states as diagnostics</description>
  <maintainer email="maintainer@example.com">Your name</maintainer>
  <license>Apache-2.0</license>
  <license>MIT</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <depend>diagnostic_msgs</depend>
  <depend>rclcpp</depend>
  <depend>std_msgs</depend>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
