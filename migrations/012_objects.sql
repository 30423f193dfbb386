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
