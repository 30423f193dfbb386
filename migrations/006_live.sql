-- The latest snapshot of each run that is being watched. Losing them costs nothing.
CREATE UNLOGGED TABLE live (
    project_id bigint NOT NULL,
    id bigint NOT NULL, -- chosen by the runner
    command text NOT NULL,
    snapshot json NOT NULL,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id)
);
