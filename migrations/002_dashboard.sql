ALTER TABLE projects
    ADD commit_url text, -- an address in which {commit} stands for the revision
    ADD public_badges boolean NOT NULL DEFAULT false;

-- They belong to the submission, so a track's budgets are those of its latest commit in whatever
-- order history arrives. Both are NULL if the upload named no policy.
ALTER TABLE submissions
    ADD policy json,
    ADD budgets json; -- as the API shows them
