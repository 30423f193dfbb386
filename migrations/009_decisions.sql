-- What rules on counters need besides the mean. NULL in what was stored before.
ALTER TABLE counter_summaries
    ADD run_per_frame float8[],
    ADD run_min float8[],
    ADD run_max float8[];

-- The figure that decided, for lists.
ALTER TABLE comparisons ADD headline json;

-- What an acceptance allows besides longer frames: an array of names.
ALTER TABLE acceptances ADD allow json NOT NULL DEFAULT '[]';

-- Arrays of frame figures may now go on with cpu_ms and peak_memory_mib.
