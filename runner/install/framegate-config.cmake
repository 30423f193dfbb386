# find_package(framegate REQUIRED), then target_link_libraries(game PRIVATE framegate::probe)
if(NOT TARGET framegate::probe)
  include(CMakeFindDependencyMacro)
  find_dependency(Threads)
  get_filename_component(framegate_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(framegate::probe STATIC IMPORTED)
  set_target_properties(framegate::probe PROPERTIES
    IMPORTED_LOCATION "${framegate_prefix}/lib/libframegate.a"
    INTERFACE_INCLUDE_DIRECTORIES "${framegate_prefix}/include/framegate"
    INTERFACE_LINK_LIBRARIES Threads::Threads)
endif()
