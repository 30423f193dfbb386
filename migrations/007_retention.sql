ALTER TABLE projects
    ADD keep_raw_days integer NOT NULL DEFAULT 30, -- 0 is for ever
    ADD keep_pull_request_days integer NOT NULL DEFAULT 90,
    ADD expire_at timestamptz NOT NULL DEFAULT now(); -- when to look for old data next

-- So that looking for old data passes over what has already expired.
ALTER TABLE submissions ADD has_raw boolean NOT NULL DEFAULT true;
CREATE INDEX submissions_with_raw ON submissions (project_id, created_at) WHERE has_raw;
CREATE INDEX submissions_in_passing ON submissions (project_id, created_at) WHERE kind <> 'history';
