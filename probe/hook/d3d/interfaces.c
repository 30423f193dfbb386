/* Defines the ids of the interfaces that the other files name. */
#include <initguid.h>

#include "probe/hook/d3d/d3d.h"
