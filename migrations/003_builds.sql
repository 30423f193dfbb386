-- Tables of builds. Like a comparison, one is never updated and is complete in itself.
CREATE TABLE build_tables (
    project_id bigint NOT NULL REFERENCES projects,
    id bigserial,
    digest bytea NOT NULL, -- of the document, so that asking again changes nothing
    revision text COLLATE "C" NOT NULL,
    machine text COLLATE "C" NOT NULL,
    outline json NOT NULL, -- what a list shows of it
    document json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, digest)
);
CREATE INDEX build_tables_by_revision ON build_tables (project_id, revision);
