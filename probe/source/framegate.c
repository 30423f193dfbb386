/* The probe. framegate.h is its manual, and docs/raw-stream.md describes what it writes.
 *
 * Each thread sums its own call tree, with no lock and no shared write. A frame mark only advances
 * an epoch. A thread that finds the epoch moved hands over what it summed for the frame it was in,
 * and which blocks it has held open since; the reader divides that stretch among the frames it
 * covers. So a thread can sleep through any number of frames, and nothing here grows meanwhile.
 *
 * A process may hold several copies of this file, one in each library that links it. The first to
 * record does so for all: copies.h sends every call there.
 *
 * It is C11 and also C++11, and one translation unit: each part holds static functions, and
 * includes the parts that it uses. Only compiler.h and the os parts differ between systems.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#if defined(_MSC_VER) && !defined(_CRT_SECURE_NO_WARNINGS)
#define _CRT_SECURE_NO_WARNINGS
#endif

#include "../framegate.h"

#ifndef FRAMEGATE_DISABLE

#include "copies.h"

#endif
