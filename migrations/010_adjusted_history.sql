-- The order of commits. The collector fills these for existing history when it starts.
CREATE TABLE lines (
    project_id bigint NOT NULL,
    track_id bigint NOT NULL,
    branch text COLLATE "C" NOT NULL, -- empty for the main branch, whatever it is called
    length integer NOT NULL,
    ordered boolean NOT NULL,  -- the last point descends from all the others
    adjusted boolean NOT NULL, -- some point is
    renames json NOT NULL,     -- as they are applied, each with the last place that declares it
    PRIMARY KEY (project_id, track_id, branch),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);

-- Rewritten in bulk, so without foreign keys. A trend is read from the primary key alone.
CREATE TABLE points (
    project_id bigint NOT NULL,
    track_id bigint NOT NULL,
    branch text COLLATE "C" NOT NULL,
    place integer NOT NULL, -- from 0
    submission_id bigint NOT NULL,
    revision text COLLATE "C" NOT NULL,
    depth bigint NOT NULL,
    run_count integer NOT NULL,
    marks integer NOT NULL, -- bits, as in enum mark_bit
    PRIMARY KEY (project_id, track_id, branch, place)
        INCLUDE (submission_id, revision, depth, run_count, marks)
) WITH (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 1000);
CREATE INDEX points_by_revision ON points (project_id, revision, track_id);
CREATE INDEX points_by_depth ON points (project_id, depth) WHERE branch = '';

ALTER TABLE tracks DROP scanned_tail, DROP scanned_commits;

-- The submissions that sent the link. NULL once there are too many to list.
ALTER TABLE commit_parents ADD senders bigint[];
CREATE INDEX commit_children ON commit_parents (project_id, parent);

-- What an upload changes stays with its submission, so that it can be taken back.
ALTER TABLE submissions
    ADD renames jsonb,
    ADD pinned text COLLATE "C",
    ADD was_on_main boolean NOT NULL DEFAULT false, -- when it was uploaded
    ADD former_benchmark text, -- these two if it renamed its track
    ADD former_variant text,
    ADD restored_at timestamptz, -- when its raw runs last came back
    ADD subject text,
    ADD author text,
    ADD committed_at timestamptz,
    -- Adjusted history. A commit that is its own reference has no `reference`.
    ADD adjusted boolean NOT NULL DEFAULT false,
    ADD reference text COLLATE "C",
    ADD change_pct float8[], -- from the reference: the estimate, its low and its high
    ADD reference_output text,
    ADD is_reference boolean NOT NULL DEFAULT false, -- later commits are measured against it
    ADD step json;                                   -- confirmed against the commit before
CREATE INDEX submissions_by_reference ON submissions (project_id, track_id, reference, id)
    WHERE reference IS NOT NULL;

UPDATE submissions s SET was_on_main = coalesce(branch = main_branch, true)
    FROM projects p WHERE p.id = s.project_id AND kind = 'history';
UPDATE submissions s SET pinned = p.revision FROM pins p
    WHERE (p.project_id, p.track_id, p.created_at) = (s.project_id, s.track_id, s.created_at);

-- A rename that no policy shows came with some upload of its track, and now goes with them all.
WITH listed AS (
    SELECT project_id, track_id, id, jsonb_build_object('from', old_path, 'to', new_path) AS entry
    FROM renames
), others AS (
    SELECT project_id, track_id, jsonb_agg(entry ORDER BY id) FILTER (WHERE NOT EXISTS (
        SELECT FROM submissions s WHERE (s.project_id, s.track_id) = (l.project_id, l.track_id)
        AND policy::jsonb -> 'renames' @> jsonb_build_array(entry))) AS entries
    FROM listed l GROUP BY project_id, track_id
)
UPDATE submissions s
    SET renames = coalesce(entries, '[]') || coalesce(nullif(policy::jsonb -> 'renames', 'null'), '[]')
    FROM others o WHERE (o.project_id, o.track_id) = (s.project_id, s.track_id) AND kind = 'history';
DROP TABLE renames;

-- Times in lockstep, as shares of the reference's frame. NaN where the reference lacks the block.
CREATE TABLE block_ratios (
    project_id bigint NOT NULL,
    submission_id bigint NOT NULL,
    track_id bigint NOT NULL,
    series_id bigint NOT NULL,
    base_total real NOT NULL,
    head_total real NOT NULL,
    base_self real NOT NULL,
    head_self real NOT NULL,
    PRIMARY KEY (project_id, submission_id, series_id)
) WITH (autovacuum_vacuum_insert_scale_factor = 0, autovacuum_vacuum_insert_threshold = 20000);
CREATE INDEX ratio_trends ON block_ratios (project_id, track_id, series_id, submission_id)
    INCLUDE (base_total, head_total, base_self, head_self);

-- So that the newest names can be listed without reading them all.
ALTER TABLE series ADD first_submission_id bigint NOT NULL DEFAULT 0;
CREATE INDEX series_by_age ON series (project_id, track_id, first_submission_id) WHERE history;

-- Every mark that a finding has had. The finding's own columns repeat the last.
CREATE TABLE marks (
    project_id bigint NOT NULL,
    finding_id bigint NOT NULL,
    id bigserial,
    state text NOT NULL,
    note text,
    size_pct float8 NOT NULL, -- of the finding, as it was seen
    token_name text,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, finding_id, id),
    FOREIGN KEY (project_id, finding_id) REFERENCES findings
);

-- How much of the frame a finding moved; or, if no time did, how far its first series.
CREATE FUNCTION finding_size_pct(evidence jsonb) RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT abs(coalesce(
        CASE WHEN evidence -> 'changes' -> 0 ->> 'metric' NOT LIKE '%mean_ms' THEN
            100 * (evidence -> 'culprit' ->> 'change_ms')::float8
                / nullif((evidence -> 'frame' ->> 'before_ms')::float8, 0) END,
        (evidence -> 'changes' -> 0 ->> 'change_pct')::float8, 100))
$$;

-- Whether a finding has become more than what was marked: by half, and by a point at least.
CREATE FUNCTION finding_outgrows(evidence jsonb, seen_pct float8) RETURNS boolean
LANGUAGE sql IMMUTABLE AS
$$ SELECT finding_size_pct(evidence) > seen_pct + greatest(seen_pct / 2, 1) $$;

INSERT INTO marks (project_id, finding_id, state, note, size_pct, token_name, created_at)
    SELECT project_id, id, state, note, finding_size_pct(evidence), marked_by, marked_at
    FROM findings WHERE marked_at IS NOT NULL;

-- Nothing expires until an admin says so.
ALTER TABLE projects ALTER keep_raw_days SET DEFAULT 0, ALTER keep_pull_request_days SET DEFAULT 0;
UPDATE projects SET keep_raw_days = 0 WHERE keep_raw_days = 30;
UPDATE projects SET keep_pull_request_days = 0 WHERE keep_pull_request_days = 90;
