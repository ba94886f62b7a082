-- Reads in flight are announced in `answers` too.
ALTER TABLE answers RENAME TO old_answers;
CREATE TABLE answers (
    call_id    TEXT NOT NULL,
    question   TEXT NOT NULL,
    source     TEXT NOT NULL CHECK (source IN ('prefetched', 'late') OR source = 'joined'),
    started_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    status     TEXT,
    reply      TEXT,
    PRIMARY KEY (call_id, question)
) STRICT, WITHOUT ROWID;
INSERT INTO answers SELECT * FROM old_answers;
DROP TABLE old_answers;

-- Each of these was a page to write for every invocation. Searches use the search index instead.
DROP INDEX invocations_by_caller;
DROP INDEX invocations_by_tool;
DROP INDEX invocations_by_trouble;

DROP INDEX invocations_by_call;
ALTER TABLE invocations ADD COLUMN filed INTEGER NOT NULL DEFAULT 1;
CREATE INDEX invocations_halves ON invocations (filed, call_id);
CREATE VIEW invocations_by_call AS
    SELECT * FROM invocations INDEXED BY invocations_halves WHERE filed IN (0, 1);

DROP INDEX writes_by_call;
ALTER TABLE writes ADD COLUMN settled INTEGER GENERATED ALWAYS AS (state IN ('done', 'failed'));
CREATE INDEX writes_halves ON writes (settled, call_id);
CREATE VIEW writes_by_call AS
    SELECT * FROM writes INDEXED BY writes_halves WHERE settled IN (0, 1);
