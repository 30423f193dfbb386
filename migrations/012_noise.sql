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
