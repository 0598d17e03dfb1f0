set(PACKAGE_VERSION "@VERSION@")

# As in Cargo: a later release serves if its first number other than zero is the same.
string(REGEX MATCH "^(0\\.)?[0-9]+" series "${PACKAGE_VERSION}")
string(REGEX MATCH "^(0\\.)?[0-9]+" wanted_series "${PACKAGE_FIND_VERSION}")
if(series STREQUAL wanted_series AND NOT PACKAGE_VERSION VERSION_LESS PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
endif()
if(PACKAGE_VERSION VERSION_EQUAL PACKAGE_FIND_VERSION)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()

# So that the search goes on past the prefix of another processor.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$" AND NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^@PROCESSOR@$")
  set(PACKAGE_VERSION "${PACKAGE_VERSION} (@PROCESSOR@)")
  set(PACKAGE_VERSION_UNSUITABLE TRUE)
endif()
