-- Every key and every join starts with the project, so the tables can be distributed by it. The
-- exceptions are `projects` and `tokens`, which are read before the project is known.

CREATE FUNCTION rfc3339(moment timestamptz) RETURNS text LANGUAGE sql STABLE AS
$$ SELECT to_char(moment AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"') $$;

CREATE TABLE projects (
    id bigserial PRIMARY KEY,
    slug text NOT NULL UNIQUE,
    public boolean NOT NULL DEFAULT false,
    main_branch text NOT NULL DEFAULT 'main',
    -- How sure that name is: an upload to a likelier branch replaces it. 0 is an admin's choice.
    main_branch_doubt integer NOT NULL DEFAULT 100,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE tokens (
    id bigserial PRIMARY KEY,
    project_id bigint REFERENCES projects, -- NULL for the admin of the whole collector
    sha256 bytea NOT NULL UNIQUE,
    name text NOT NULL,
    scope text NOT NULL CHECK (scope IN ('read', 'pull_request', 'write', 'admin')),
    created_at timestamptz NOT NULL DEFAULT now(),
    revoked_at timestamptz
);
CREATE UNIQUE INDEX tokens_one_collector_admin ON tokens (scope) WHERE project_id IS NULL;

-- Ancestry, of measured and unmeasured commits alike. It is the only source of order.
CREATE TABLE commit_parents (
    project_id bigint NOT NULL REFERENCES projects,
    revision text COLLATE "C" NOT NULL,
    parent text COLLATE "C" NOT NULL,
    position integer NOT NULL, -- 0 for the first parent
    PRIMARY KEY (project_id, revision, parent)
);

CREATE TABLE tracks (
    project_id bigint NOT NULL REFERENCES projects,
    id bigserial,
    benchmark text COLLATE "C" NOT NULL,
    variant text COLLATE "C" NOT NULL,
    machine text COLLATE "C" NOT NULL,
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, benchmark, variant, machine)
);

-- Arrays of frame figures hold mean_ms, median_ms, p95_ms, p99_ms, max_ms, slowest_1pct_ms,
-- hitch_pct and warmup_ms, in that order.
CREATE TABLE submissions (
    project_id bigint NOT NULL,
    id bigserial,
    track_id bigint NOT NULL,
    digest bytea NOT NULL, -- of the labels and the runs, so that resending changes nothing
    kind text NOT NULL CHECK (kind IN ('history', 'pull_request', 'paired')),
    revision text COLLATE "C" NOT NULL,
    branch text COLLATE "C", -- NULL for the main branch, whatever it is called
    pull_request text COLLATE "C",
    benchmark_version text,
    run_count integer NOT NULL,
    warmup_frames integer NOT NULL,
    frame float8[] NOT NULL,
    frame_low float8[] NOT NULL,
    frame_high float8[] NOT NULL,
    build jsonb NOT NULL,
    command text,
    driver text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, digest),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);
CREATE INDEX submissions_by_track ON submissions (project_id, track_id, kind);
CREATE INDEX submissions_by_revision ON submissions (project_id, revision);

CREATE TABLE runs (
    project_id bigint NOT NULL,
    submission_id bigint NOT NULL,
    number integer NOT NULL, -- from 1
    frame_count integer NOT NULL,
    file_bytes bigint NOT NULL,
    frame float8[] NOT NULL,
    outline bytea NOT NULL, -- a .fgrun without blocks and counters; it never expires
    PRIMARY KEY (project_id, submission_id, number),
    FOREIGN KEY (project_id, submission_id) REFERENCES submissions ON DELETE CASCADE
);
ALTER TABLE runs ALTER outline SET STORAGE EXTERNAL;

-- The uploaded file, cut up so that nobody holds 256 MiB at once. A run without pieces has expired.
CREATE TABLE run_pieces (
    project_id bigint NOT NULL,
    submission_id bigint NOT NULL,
    number integer NOT NULL,
    piece integer NOT NULL, -- from 0
    data bytea NOT NULL,
    PRIMARY KEY (project_id, submission_id, number, piece),
    FOREIGN KEY (project_id, submission_id, number) REFERENCES runs ON DELETE CASCADE
);
ALTER TABLE run_pieces ALTER data SET STORAGE EXTERNAL;

-- The names of a track's blocks and counters. Those that pull requests bring are kept apart.
CREATE TABLE series (
    project_id bigint NOT NULL,
    track_id bigint NOT NULL,
    history boolean NOT NULL,
    id bigint NOT NULL, -- a hash of the thread and the name
    thread text, -- NULL for a counter
    name text NOT NULL,
    PRIMARY KEY (project_id, track_id, history, id),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);

-- Summaries are written once and in bulk, so they have no foreign keys to check row by row. A
-- trend is read from the covering index alone, but only for rows that have been vacuumed: hence
-- the storage options. Arrays have an entry per run, and NaN where the run lacks the series.
CREATE TABLE block_summaries (
    project_id bigint NOT NULL,
    submission_id bigint NOT NULL,
    track_id bigint NOT NULL,
    series_id bigint NOT NULL,
    history boolean NOT NULL,
    wait boolean NOT NULL,
    total_ms real NOT NULL,
    total_low_ms real NOT NULL,
    total_high_ms real NOT NULL,
    self_ms real NOT NULL,
    self_low_ms real NOT NULL,
    self_high_ms real NOT NULL,
    run_total_ms real[] NOT NULL,
    run_self_ms real[] NOT NULL,
    run_calls real[] NOT NULL,
    run_warmup_self_ms real[] NOT NULL,
    PRIMARY KEY (project_id, submission_id, series_id)
) WITH (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 20000);
CREATE INDEX block_trends ON block_summaries (project_id, track_id, series_id, submission_id)
    INCLUDE (total_ms, total_low_ms, total_high_ms, self_ms, self_low_ms, self_high_ms)
    WHERE history;

CREATE TABLE counter_summaries (
    project_id bigint NOT NULL,
    submission_id bigint NOT NULL,
    track_id bigint NOT NULL,
    series_id bigint NOT NULL,
    history boolean NOT NULL,
    mean float8 NOT NULL,
    low float8 NOT NULL,
    high float8 NOT NULL,
    run_mean float8[] NOT NULL,
    PRIMARY KEY (project_id, submission_id, series_id)
) WITH (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 20000);
CREATE INDEX counter_trends ON counter_summaries (project_id, track_id, series_id, submission_id)
    INCLUDE (mean, low, high)
    WHERE history;

-- Never updated, and complete in itself: a comparison outlives the submissions that it names.
CREATE TABLE comparisons (
    project_id bigint NOT NULL,
    id bigserial,
    track_id bigint NOT NULL,
    head_submission_id bigint NOT NULL,
    revision text COLLATE "C" NOT NULL,
    branch text COLLATE "C",
    pull_request text COLLATE "C",
    base_submission_id bigint,
    base_revision text COLLATE "C",
    baseline_distance bigint,
    schedule text NOT NULL,
    engine integer NOT NULL,
    verdict text NOT NULL,
    change_pct float8,
    policy json NOT NULL,
    result json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);
CREATE INDEX comparisons_by_track ON comparisons (project_id, track_id, id);
CREATE INDEX comparisons_by_revision ON comparisons (project_id, revision);
CREATE INDEX comparisons_by_pull_request ON comparisons (project_id, pull_request)
    WHERE pull_request IS NOT NULL;

-- Never updated: of those for one pull request and benchmark, the newest counts.
CREATE TABLE acceptances (
    project_id bigint NOT NULL REFERENCES projects,
    id bigserial,
    pull_request text COLLATE "C" NOT NULL,
    benchmark text COLLATE "C" NOT NULL,
    up_to_pct float8 NOT NULL,
    reason text NOT NULL,
    token_name text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id)
);
CREATE INDEX acceptances_by_pull_request ON acceptances (project_id, pull_request);

-- Applied on reading, in the order of their ids. Summaries keep the names they came with.
CREATE TABLE renames (
    project_id bigint NOT NULL,
    track_id bigint NOT NULL,
    digest bytea NOT NULL, -- of both paths, which may be too long for an index
    id bigserial,
    old_path text NOT NULL,
    new_path text NOT NULL,
    PRIMARY KEY (project_id, track_id, digest),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);

-- The releases that a track is or was held against. Their submissions are to be kept whole.
CREATE TABLE pins (
    project_id bigint NOT NULL,
    track_id bigint NOT NULL,
    revision text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, track_id, revision),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);
