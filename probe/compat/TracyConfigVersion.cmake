# The stand-ins have the macros of every version that a project may ask for.
set(PACKAGE_VERSION 0.14.0)
if(PACKAGE_FIND_VERSION VERSION_LESS 0.15)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  set(PACKAGE_VERSION_EXACT TRUE)
endif()
