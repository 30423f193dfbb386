# For a project that calls find_package(Tracy):
#     cmake -DTracy_DIR=<this folder>
if(NOT TARGET Tracy::TracyClient)
  add_subdirectory("${CMAKE_CURRENT_LIST_DIR}" "${CMAKE_BINARY_DIR}/framegate-compat")
endif()
