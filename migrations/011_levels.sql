-- Stands for the files that a commit and its reference both got from the working tree.
ALTER TABLE submissions ADD overlay text;

-- Adjusted times in a finding follow the level of the chart, by the time at its commit.
UPDATE findings SET evidence = evidence || jsonb_build_object('commit_ms', evidence -> 'frame' -> 'after_ms')
    WHERE evidence @? '$.changes[*].metric ? (@ starts with "adjusted_")';

-- The collector makes the lines anew when it starts, without the commits that force-pushes dropped,
-- and searches them again.
TRUNCATE lines, points;

-- An archive without a binary holds a PGO profile, and its sha256 is the profile's.
ALTER TABLE archives ADD is_profile boolean NOT NULL DEFAULT false;
CREATE INDEX archives_of_profiles ON archives (project_id, variant, id) WHERE is_profile;

-- How far a benchmark's pairs of runs have differed on the main branch. It may come before the
-- track's first submission, so it goes by names.
CREATE TABLE noise (
    project_id bigint NOT NULL REFERENCES projects,
    benchmark text COLLATE "C" NOT NULL,
    variant text COLLATE "C" NOT NULL,
    machine text COLLATE "C" NOT NULL,
    document json NOT NULL,
    PRIMARY KEY (project_id, benchmark, variant, machine)
);

-- A piece arrives in `data`. A collector with --objects then moves it to the object with this key.
ALTER TABLE run_pieces ALTER data DROP NOT NULL, ADD object text COLLATE "C", ADD object_bytes integer,
    ADD CHECK ((data IS NULL) <> (object IS NULL));
CREATE INDEX run_pieces_to_move ON run_pieces (submission_id) WHERE object IS NULL;
CREATE INDEX run_pieces_by_object ON run_pieces (object) WHERE object IS NOT NULL;

ALTER TABLE archive_pieces ALTER data DROP NOT NULL, ADD object text COLLATE "C", ADD object_bytes integer,
    ADD CHECK ((data IS NULL) <> (object IS NULL));
CREATE INDEX archive_pieces_to_move ON archive_pieces (sha256) WHERE object IS NULL;
CREATE INDEX archive_pieces_by_object ON archive_pieces (object) WHERE object IS NOT NULL;

CREATE VIEW used_objects AS
    SELECT object FROM (SELECT object FROM run_pieces UNION ALL SELECT object FROM archive_pieces) AS pieces
    WHERE object IS NOT NULL;

-- Objects that a sweep found in the store, and that no piece names.
CREATE TABLE unused_objects (
    object text COLLATE "C" PRIMARY KEY,
    since timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX unused_objects_by_age ON unused_objects (since);

-- One row, which is locked by whoever moves or sweeps.
CREATE TABLE object_store (
    folder text PRIMARY KEY, -- begins every key, so that unrelated databases can share a bucket
    address text,            -- the --objects that was last found to hold the objects
    marker text,             -- what the last sweep wrote into the store
    swept_to text,           -- the last key that it listed; NULL to start over
    sweep_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO object_store (folder) VALUES ('framegate-' || left(gen_random_uuid()::text, 8) || '/');
