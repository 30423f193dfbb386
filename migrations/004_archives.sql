-- Binaries, symbols and profiles. A project keeps each content once, however many archives hold it.
CREATE TABLE archive_files (
    project_id bigint NOT NULL REFERENCES projects,
    sha256 text COLLATE "C" NOT NULL,
    bytes bigint NOT NULL,
    -- NULL once an archive holds it. Until then nobody can read it, and it goes after a day.
    unclaimed_since timestamptz DEFAULT now(),
    -- What the collector read from the file itself. The format is NULL unless it is ELF, PE or PDB.
    format text,
    build_id text,
    image_id text,
    pdb_name text,
    has_code boolean NOT NULL,
    has_debug_info boolean NOT NULL,
    has_symbol_table boolean NOT NULL,
    PRIMARY KEY (project_id, sha256)
);
CREATE INDEX archive_files_unclaimed ON archive_files (project_id, unclaimed_since)
    WHERE unclaimed_since IS NOT NULL;

CREATE TABLE archive_pieces (
    project_id bigint NOT NULL,
    sha256 text COLLATE "C" NOT NULL,
    piece integer NOT NULL, -- from 0
    data bytea NOT NULL,    -- 1 MiB of the file, or its end, as a zstd frame
    PRIMARY KEY (project_id, sha256, piece),
    FOREIGN KEY (project_id, sha256) REFERENCES archive_files ON DELETE CASCADE
);
ALTER TABLE archive_pieces ALTER data SET STORAGE EXTERNAL;

CREATE TABLE archives (
    project_id bigint NOT NULL REFERENCES projects,
    id bigserial,
    digest bytea NOT NULL, -- of the request, so that resending changes nothing
    revision text COLLATE "C" NOT NULL,
    variant text COLLATE "C" NOT NULL,
    sha256 text COLLATE "C" NOT NULL, -- of the binary
    build_id text COLLATE "C",        -- in lower case
    build json NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id),
    UNIQUE (project_id, digest)
);
CREATE INDEX archives_by_revision ON archives (project_id, revision);
CREATE INDEX archives_by_sha256 ON archives (project_id, sha256);
CREATE INDEX archives_by_build_id ON archives (project_id, build_id);

CREATE TABLE archive_members (
    project_id bigint NOT NULL,
    archive_id bigint NOT NULL,
    position integer NOT NULL,
    role text NOT NULL CHECK (role IN ('binary', 'symbols', 'profile', 'attachment')),
    name text NOT NULL,
    sha256 text COLLATE "C" NOT NULL,
    PRIMARY KEY (project_id, archive_id, position),
    FOREIGN KEY (project_id, archive_id) REFERENCES archives ON DELETE CASCADE,
    FOREIGN KEY (project_id, sha256) REFERENCES archive_files
);
CREATE INDEX archive_members_by_file ON archive_members (project_id, sha256);

-- The paths that debuggers ask for, in lower case.
CREATE TABLE symbol_keys (
    project_id bigint NOT NULL,
    archive_id bigint NOT NULL,
    key text COLLATE "C" NOT NULL,
    sha256 text COLLATE "C" NOT NULL,
    PRIMARY KEY (project_id, archive_id, key),
    FOREIGN KEY (project_id, archive_id) REFERENCES archives ON DELETE CASCADE
);
CREATE INDEX symbol_keys_by_key ON symbol_keys (project_id, key);
