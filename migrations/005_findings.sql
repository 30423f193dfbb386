-- So that a finding can say that the machine changed.
ALTER TABLE submissions ADD hardware text, ADD host text;

-- The submissions that ended the main branch at the last scan, oldest first. With them, ordering
-- a new upload does not take all of history.
ALTER TABLE tracks ADD scanned_tail bigint[] NOT NULL DEFAULT '{}';

-- History that has not been searched for findings yet. Uploads only add rows, so they never wait
-- for a scan.
CREATE TABLE unscanned (
    project_id bigint NOT NULL,
    track_id bigint NOT NULL,
    submission_id bigint NOT NULL,
    due_at timestamptz NOT NULL DEFAULT now() + interval '1 second', -- a burst shares a scan
    PRIMARY KEY (project_id, track_id, submission_id),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);
CREATE INDEX unscanned_by_turn ON unscanned (due_at);
INSERT INTO unscanned SELECT project_id, track_id, id FROM submissions WHERE kind = 'history';

-- Scans revise a finding and withdraw it, but never delete it or touch its mark.
CREATE TABLE findings (
    project_id bigint NOT NULL,
    id bigserial,
    track_id bigint NOT NULL,
    kind text NOT NULL CHECK (kind IN ('step', 'drift')),
    direction text NOT NULL CHECK (direction IN ('slower', 'faster', 'changed')),
    base_revision text COLLATE "C" NOT NULL,
    base_submission_id bigint NOT NULL,
    revision text COLLATE "C" NOT NULL,
    submission_id bigint NOT NULL,
    evidence jsonb NOT NULL, -- frame, culprit, changed, change_count and changes, as in the API
    withdrawn boolean NOT NULL DEFAULT false,
    state text NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'accepted', 'fixed', 'noise')),
    note text,
    marked_by text,
    marked_at timestamptz,
    announce_at timestamptz, -- NULL once it has been announced, or if it is not to be
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id),
    FOREIGN KEY (project_id, track_id) REFERENCES tracks
);
CREATE INDEX findings_by_revision ON findings (project_id, track_id, revision);
CREATE INDEX findings_to_announce ON findings (project_id, track_id) WHERE announce_at IS NOT NULL;

CREATE TABLE webhooks (
    project_id bigint PRIMARY KEY REFERENCES projects,
    url text NOT NULL, -- a secret
    host text NOT NULL,
    dashboard_url text,
    due_at timestamptz NOT NULL DEFAULT now(), -- nothing is sent before then
    failures integer NOT NULL DEFAULT 0, -- in a row
    last_error text
);
