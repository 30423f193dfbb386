# Targets that stand in for Tracy's and Remotery's. For a project that fetches Tracy:
#     cmake -DFETCHCONTENT_SOURCE_DIR_TRACY=<this folder>
cmake_minimum_required(VERSION 3.18)

if(NOT TARGET framegate::probe)
  add_subdirectory(.. framegate)
endif()

set(probe framegate::probe)
if(WIN32)
  enable_language(C)
  if(NOT TARGET framegate_direct3d)
    add_library(framegate_direct3d STATIC direct3d.c)
    target_link_libraries(framegate_direct3d PUBLIC framegate::probe)
  endif()
  set(probe framegate_direct3d)
endif()

# They are imported, so that a project which exports its own targets need not export these.
foreach(name TracyClient Remotery)
  if(NOT TARGET ${name})
    add_library(${name} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${name} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${name} INTERFACE ${probe})
  endif()
endforeach()
target_compile_definitions(TracyClient INTERFACE TRACY_ENABLE)
add_library(Tracy::TracyClient ALIAS TracyClient)
add_library(Remotery::Remotery ALIAS Remotery)
