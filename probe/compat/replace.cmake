# For a project with a copy of Tracy or Remotery in its tree:
#     cmake -DCMAKE_PROJECT_INCLUDE=<this file>
# Once the project is read, any target that compiles TracyClient.cpp or Remotery.c gets the probe
# instead. Our header is forced into it and into whatever links it. It needs CMake 3.19.
include_guard(GLOBAL)
enable_language(C)

function(framegate_replace_in target file header languages)
  get_target_property(sources ${target} SOURCES)
  if(NOT sources MATCHES "(^|[;/])${file}(;|$)")
    return()
  endif()
  set(compat "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(force -include)
  if(MSVC)
    set(force /FI)
  endif()
  list(FILTER sources EXCLUDE REGEX "(^|/)${file}$")
  if(WIN32)
    list(APPEND sources "${compat}/direct3d.c")
  endif()
  set_target_properties(${target} PROPERTIES SOURCES "${sources};${compat}/../framegate.c;${ARGN}")
  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "STATIC_LIBRARY|EXECUTABLE")
    target_compile_definitions(${target} PRIVATE FRAMEGATE_EXPORT)
  endif()
  target_compile_options(${target} PUBLIC
    "$<$<COMPILE_LANGUAGE:${languages}>:SHELL:${force} \"${compat}/${header}\">")
  message(STATUS "framegate: the probe replaces ${file} in ${target}")
endfunction()

function(framegate_replace_under folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    framegate_replace_in(${target} TracyClient.cpp tracy/Tracy.hpp CXX
      "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tracy_exports.c")
    framegate_replace_in(${target} Remotery.c Remotery.h C,CXX)
  endforeach()
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    framegate_replace_under("${inner}")
  endforeach()
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL framegate_replace_under "${CMAKE_SOURCE_DIR}")
