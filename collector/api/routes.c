#include "collector/api/api.h"

#include "core/binary/archive.h"

#define PROJECT "/api/v1/projects/:project"

#define JSON_BYTES (UINT64_C(1) << 20)
#define MANIFEST_BYTES (UINT64_C(4) << 20)
#define RESULT_BYTES (UINT64_C(64) << 20)
#define UPLOAD_BYTES (SUBMISSION_MAX_HEADER_BYTES + (uint64_t)SUBMISSION_MAX_RUNS * RUN_MAX_BYTES)

#define READS .database = DATABASE_READ
#define WRITES(bytes) .database = DATABASE_WRITE, .max_body_bytes = (bytes)

const struct route api_routes[] = {
    { "GET", "/", pages_get, .database = DATABASE_NONE },
    { "GET", "/app.js", pages_get, .database = DATABASE_NONE },
    { "GET", "/app.css", pages_get, .database = DATABASE_NONE },
    { "GET", "/healthz", pages_health, READS },
    { "GET", "/readyz", pages_ready, READS },
    { "GET", "/metrics", pages_metrics, .database = DATABASE_NONE },

    { "GET", "/api/v1/caller", tokens_caller, READS },
    { "GET", "/api/v1/projects", projects_list, READS },
    { "GET", PROJECT, projects_get, SCOPE_READ, READS },
    { "GET", PROJECT "/size", projects_size, SCOPE_READ, READS },
    { "GET", PROJECT "/expiry", projects_expiry, SCOPE_ADMIN, READS },
    { "PUT", PROJECT, projects_put, SCOPE_ADMIN, WRITES(JSON_BYTES), .creates_project = true },

    { "GET", PROJECT "/tokens", tokens_list, SCOPE_ADMIN, READS },
    { "POST", PROJECT "/tokens", tokens_create, SCOPE_ADMIN, WRITES(JSON_BYTES),
      .creates_project = true },
    { "DELETE", PROJECT "/tokens/:id", tokens_revoke, SCOPE_ADMIN, WRITES(0) },

    { "GET", PROJECT "/webhook", webhook_get, SCOPE_ADMIN, READS },
    { "PUT", PROJECT "/webhook", webhook_put, SCOPE_ADMIN, WRITES(JSON_BYTES) },
    { "DELETE", PROJECT "/webhook", webhook_delete, SCOPE_ADMIN, WRITES(0) },
    { "POST", PROJECT "/webhook/test", webhook_test, SCOPE_ADMIN, WRITES(JSON_BYTES) },

    { "GET", PROJECT "/findings", findings_list, SCOPE_READ, READS },
    { "GET", PROJECT "/findings/:id", findings_get, SCOPE_READ, READS },
    { "PUT", PROJECT "/findings/:id/mark", findings_mark, SCOPE_WRITE, WRITES(JSON_BYTES) },

    { "GET", PROJECT "/tracks", tracks_list, SCOPE_READ, READS },
    { "GET", PROJECT "/tracks/:id/series", tracks_series, SCOPE_READ, READS },
    { "GET", PROJECT "/tracks/:id/trend", trend_get, SCOPE_READ, READS },
    { "GET", PROJECT "/tracks/:id/sparklines", sparklines_get, SCOPE_READ, READS },
    { "GET", PROJECT "/tracks/:id/badge.svg", badge_get, SCOPE_READ, READS, .badge = true },
    { "GET", PROJECT "/overview", overview_get, SCOPE_READ, READS },
    { "GET", PROJECT "/pins", tracks_pins, SCOPE_READ, READS },

    { "POST", PROJECT "/reference", reference_find, SCOPE_WRITE, WRITES(MANIFEST_BYTES),
      .creates_project = true },
    { "POST", PROJECT "/submissions", upload_create, SCOPE_PULL_REQUEST, WRITES(UPLOAD_BYTES),
      .creates_project = true },
    { "GET", PROJECT "/submissions", submissions_list, SCOPE_READ, READS },
    { "GET", PROJECT "/submissions/:id", submissions_get, SCOPE_READ, READS },
    { "DELETE", PROJECT "/submissions/:id", submissions_withdraw, SCOPE_ADMIN, WRITES(0) },
    { "GET", PROJECT "/submissions/:id/runs/:number", submissions_download, SCOPE_READ, READS },
    { "GET", PROJECT "/submissions/:id/comparison", between_get, SCOPE_READ, READS },

    { "GET", PROJECT "/submissions/:id/curve", views_curve, SCOPE_READ, READS },
    { "GET", PROJECT "/submissions/:id/runs/:number/overview", views_overview, SCOPE_READ, READS },
    { "GET", PROJECT "/submissions/:id/runs/:number/activity", views_activity, SCOPE_READ, READS },
    { "GET", PROJECT "/submissions/:id/runs/:number/frames/:frame", views_frame, SCOPE_READ,
      READS },

    { "PUT", PROJECT "/live/:id", live_put, SCOPE_PULL_REQUEST, WRITES(JSON_BYTES),
      .creates_project = true },
    { "GET", PROJECT "/live/:id", live_get, SCOPE_READ, READS },
    { "GET", PROJECT "/live", live_list, SCOPE_READ, READS },

    { "POST", PROJECT "/checks", comparisons_check, SCOPE_PULL_REQUEST, WRITES(JSON_BYTES) },
    { "POST", PROJECT "/comparisons", comparisons_create, SCOPE_PULL_REQUEST,
      WRITES(RESULT_BYTES) },
    { "GET", PROJECT "/comparisons", comparisons_list, SCOPE_READ, READS },
    { "GET", PROJECT "/comparisons/:id", comparisons_get, SCOPE_READ, READS },

    { "GET", PROJECT "/noise", noise_get, SCOPE_READ, READS },
    { "PUT", PROJECT "/noise", noise_put, SCOPE_WRITE, WRITES(JSON_BYTES),
      .creates_project = true },

    { "POST", PROJECT "/builds", builds_create, SCOPE_PULL_REQUEST, WRITES(RESULT_BYTES) },
    { "GET", PROJECT "/builds", builds_list, SCOPE_READ, READS },
    { "GET", PROJECT "/builds/:id", builds_get, SCOPE_READ, READS },

    { "POST", PROJECT "/archives/missing", archive_files_missing, SCOPE_WRITE, WRITES(JSON_BYTES),
      .creates_project = true },
    { "PUT", PROJECT "/archives/files/*", archive_files_put, SCOPE_WRITE,
      .database = DATABASE_ARCHIVE, .max_body_bytes = ARCHIVE_MAX_FILE_BYTES,
      .creates_project = true },
    { "POST", PROJECT "/archives", archives_create, SCOPE_WRITE, WRITES(MANIFEST_BYTES) },
    { "DELETE", PROJECT "/archives/:id", archives_delete, SCOPE_ADMIN, WRITES(0) },
    { "GET", PROJECT "/archives", archives_list, SCOPE_READ, READS, .never_public = true },
    { "GET", PROJECT "/profiles", archives_list_profiles, SCOPE_READ, READS, .never_public = true },
    { "GET", PROJECT "/archives/:id", archives_get, SCOPE_READ, READS, .never_public = true },
    { "GET", PROJECT "/archives/files/*", archive_files_get, SCOPE_READ, READS,
      .never_public = true },
    { "GET", "/symbols/:project/*", archive_files_for_debugger, SCOPE_READ, READS,
      .never_public = true, .for_debuggers = true },

    { "POST", PROJECT "/acceptances", acceptances_create, SCOPE_WRITE, WRITES(JSON_BYTES) },
    { "GET", PROJECT "/acceptances", acceptances_list, SCOPE_READ, READS },
    { 0 },
};
