/* The reader of each format, and the test that recognises it. formats.c lists them. */
#ifndef RUNNER_IMPORT_READERS_H
#define RUNNER_IMPORT_READERS_H

#include "runner/import/formats.h"

csv_header_test gfxinfo_is_header, presentmon_is_header, mangohud_is_header, unreal_is_header,
    tracy_is_header, apitrace_calls_is_header, apitrace_frames_is_header;

table_reader plain_csv_read, gfxinfo_read, presentmon_read, mangohud_read, unreal_read, tracy_read,
    apitrace_calls_read, apitrace_frames_read;

document_reader chrome_read, capframex_read, macrobenchmark_read, unity_json_read, unity_log_read;

/* Unity's tests print their results after this, and the test runner's XML keeps what they print. */
#define UNITY_PREFIX "##performancetest"

#endif
