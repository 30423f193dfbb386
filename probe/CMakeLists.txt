# For add_subdirectory or FetchContent: target_link_libraries(game PRIVATE framegate::probe)
cmake_minimum_required(VERSION 3.16)
project(framegate_probe C)

find_package(Threads REQUIRED)
add_library(framegate_probe STATIC framegate.c)
add_library(framegate::probe ALIAS framegate_probe)
set_target_properties(framegate_probe PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
set_target_properties(framegate_probe PROPERTIES EXPORT_NAME probe PUBLIC_HEADER framegate.h)
target_include_directories(framegate_probe PUBLIC
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(framegate_probe PUBLIC Threads::Threads)

# A project can export its targets only if those that they link are exported too. The probe is
# installed only on request: cmake --install DIR --component framegate
set(on_request COMPONENT framegate EXCLUDE_FROM_ALL)
file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/framegate-config.cmake" [[
find_package(Threads REQUIRED)
include("${CMAKE_CURRENT_LIST_DIR}/framegate-targets.cmake")
]])
install(TARGETS framegate_probe EXPORT framegate-targets
  ARCHIVE DESTINATION lib ${on_request} PUBLIC_HEADER DESTINATION include ${on_request})
install(EXPORT framegate-targets NAMESPACE framegate:: DESTINATION lib/cmake/framegate ${on_request})
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/framegate-config.cmake"
  DESTINATION lib/cmake/framegate ${on_request})
export(EXPORT framegate-targets NAMESPACE framegate::)
