cmake_minimum_required(VERSION 3.18)
project(rangekeeper_example CXX)

find_package(ament_cmake REQUIRED)
find_package(diagnostic_msgs REQUIRED)
find_package(rclcpp REQUIRED)
find_package(std_msgs REQUIRED)

set(RANGEKEEPER_DIST /opt/rangekeeper CACHE PATH "The folder that `cargo xtask dist` builds")
find_path(NVTX_INCLUDE nvtx3/nvToolsExt.h HINTS /usr/local/cuda/include REQUIRED)

add_executable(controller src/controller.cpp)
target_compile_features(controller PRIVATE cxx_std_17)
target_compile_definitions(controller PRIVATE NVTX_NO_IMPL)
target_include_directories(controller SYSTEM PRIVATE ${RANGEKEEPER_DIST}/include ${NVTX_INCLUDE})
target_link_directories(controller PRIVATE ${RANGEKEEPER_DIST}/lib)
target_link_libraries(controller PRIVATE rclcpp::rclcpp ${diagnostic_msgs_TARGETS} ${std_msgs_TARGETS}
  rangekeeper_strict)

install(TARGETS controller DESTINATION lib/${PROJECT_NAME})
ament_package()
