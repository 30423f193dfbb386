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
