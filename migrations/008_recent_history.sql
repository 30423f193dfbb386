-- These let a baseline and the overview read only the end of history.

CREATE FUNCTION revision_number(revision text) RETURNS bigint LANGUAGE sql IMMUTABLE AS
$$ SELECT CASE WHEN revision ~ '^[0-9]{1,18}$' THEN revision::bigint END $$;

CREATE INDEX submissions_by_number ON submissions (project_id, track_id, revision_number(revision))
    WHERE kind = 'history' AND revision_number(revision) IS NOT NULL;

-- With the id, a track's history can be counted from the index alone.
DROP INDEX submissions_by_track;
CREATE INDEX submissions_by_track ON submissions (project_id, track_id, kind, id);

-- The length of the main branch at the last scan. One more scan of each track counts it.
ALTER TABLE tracks ADD scanned_commits bigint NOT NULL DEFAULT 0;
INSERT INTO unscanned
    SELECT project_id, id, scanned_tail[cardinality(scanned_tail)] FROM tracks WHERE scanned_tail <> '{}'
    ON CONFLICT DO NOTHING;
UPDATE tracks SET scanned_tail = '{}';
