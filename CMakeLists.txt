# For add_subdirectory and FetchContent: builds the libraries into the build tree, and gives the
# targets that find_package(rangekeeper) gives. docs/installing.md describes the variables.
cmake_minimum_required(VERSION 3.18...3.25)
project(rangekeeper LANGUAGES C)

set(RANGEKEEPER_TARGET "" CACHE STRING "Rust's name of the target; by default it follows the toolchain")
set(RANGEKEEPER_PROFILE "" CACHE STRING "The limits to begin with: default or microcontroller")
set(RANGEKEEPER_LIMITS "" CACHE STRING "Changed limits, as in LANES=16;RANGES=256")
option(RANGEKEEPER_LSE "Use aarch64's single-instruction atomics, which need Armv8.1" OFF)
set(RANGEKEEPER_CARGO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where Cargo builds")
find_program(RANGEKEEPER_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(triple "${RANGEKEEPER_TARGET}")
if(CMAKE_CROSSCOMPILING AND NOT triple)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|x86_64)$")
    string(REPLACE arm64 aarch64 triple "${CMAKE_SYSTEM_PROCESSOR}-unknown-linux-gnu")
  elseif(CMAKE_SYSTEM_NAME MATCHES "^Generic" AND CMAKE_C_COMPILER MATCHES "arm-none-eabi")
    set(triple thumbv7em-none-eabihf)
  else()
    message(FATAL_ERROR "Set RANGEKEEPER_TARGET: Rangekeeper cannot tell it from this toolchain")
  endif()
endif()

set(prefix "${CMAKE_CURRENT_BINARY_DIR}/dist")
set(arguments --libraries-only --out "${prefix}")
set(environment "CARGO_TARGET_DIR=${RANGEKEEPER_CARGO_TARGET_DIR}")
if(triple)
  list(APPEND arguments --target "${triple}")
  # An SDK's environment names the target's compiler, which Cargo's build scripts must not get.
  list(APPEND environment --unset=CC --unset=CXX --unset=CFLAGS)
  if(CMAKE_C_COMPILER MATCHES "^(.*-)gcc(-[0-9.]+)?$")
    list(APPEND environment "CROSS_COMPILE=${CMAKE_MATCH_1}")
  endif()
  list(APPEND environment "CROSS_SYSROOT=${CMAKE_SYSROOT}")
endif()
if(RANGEKEEPER_PROFILE)
  list(APPEND arguments --profile "${RANGEKEEPER_PROFILE}")
endif()
if(RANGEKEEPER_LSE)
  list(APPEND arguments --lse)
endif()
foreach(limit IN LISTS RANGEKEEPER_LIMITS)
  list(APPEND arguments --limit "${limit}")
endforeach()

# Now and not during the build, because which targets there are follows from what is built.
message(STATUS "Building Rangekeeper's libraries")
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env ${environment}
    "${RANGEKEEPER_CARGO}" run --quiet --locked --package xtask -- dist ${arguments}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  RESULT_VARIABLE status
  OUTPUT_QUIET)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "Rangekeeper's libraries could not be built")
endif()
file(GLOB_RECURSE sources core/src/* cuda-backend/* ffi/* starter/* xtask/src/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources} Cargo.toml Cargo.lock)

set(_rangekeeper_scope GLOBAL)
include("${prefix}/lib/cmake/rangekeeper/rangekeeper-config.cmake")
