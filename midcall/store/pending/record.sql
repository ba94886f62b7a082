
-- The worker adds the log to the tables below in small steps, so a caller never waits for
-- them. Readers take the rest straight from the log.

-- How far it has come. One row.
CREATE TABLE progress (
    through  INTEGER NOT NULL,          -- invocations up to this id are counted and indexed
    revision INTEGER NOT NULL           -- changes with each step and each deletion
) STRICT;
INSERT INTO progress VALUES (0, 0);

-- Invocations counted. These hold no personal data, and outlive the log.
CREATE TABLE totals (
    period     TEXT NOT NULL CHECK (period IN ('hour', 'day', 'ever')),
    start      INTEGER NOT NULL,        -- in the business's zone; 0 for 'ever'
    tool       TEXT NOT NULL,
    status     TEXT NOT NULL,
    source     TEXT NOT NULL,
    bucket     INTEGER NOT NULL,        -- see BUCKETS_MS in midcall/store/totals.py
    number     INTEGER NOT NULL,
    calls      INTEGER NOT NULL,        -- how many were the first of their call
    latency_ms REAL NOT NULL,           -- their sum
    PRIMARY KEY (period, start, tool, status, source, bucket)
) STRICT, WITHOUT ROWID;

-- The search index: digests of each row's words, tool, status and caller, under its id.
CREATE VIRTUAL TABLE invocation_terms
    USING fts5(digests, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE call_terms
    USING fts5(digests, tokenize = ascii, detail = none, columnsize = 0);

-- Which ids each hour has, so that a search by time reads only that part of an index.
CREATE TABLE spans (
    terms    TEXT NOT NULL CHECK (terms IN ('invocation_terms', 'call_terms')),
    hour     INTEGER NOT NULL,          -- Unix hours
    first_id INTEGER NOT NULL,
    last_id  INTEGER NOT NULL,
    PRIMARY KEY (terms, hour)
) STRICT, WITHOUT ROWID;

-- Whether `call_terms` has the call as it is now.
ALTER TABLE calls ADD COLUMN indexed INTEGER NOT NULL DEFAULT 0 CHECK (indexed IN (0, 1));
CREATE INDEX calls_to_index ON calls (id)
    WHERE NOT indexed AND coalesce(customer, summary, transcript) IS NOT NULL;

CREATE TRIGGER invocation_deleted AFTER DELETE ON invocations BEGIN
    DELETE FROM invocation_terms WHERE rowid = old.id;
    -- The ids of the newest rows are used again once those are gone.
    UPDATE progress SET revision = revision + 1,
        through = min(through, coalesce((SELECT max(id) FROM invocations), 0));
END;
CREATE TRIGGER call_deleted AFTER DELETE ON calls BEGIN
    DELETE FROM call_terms WHERE rowid = old.id;
END;
CREATE TRIGGER call_changed AFTER UPDATE OF caller, customer, summary, transcript ON calls
WHEN old.indexed AND (old.caller, old.customer, old.summary, old.transcript)
    IS NOT (new.caller, new.customer, new.summary, new.transcript)
BEGIN
    DELETE FROM call_terms WHERE rowid = old.id;
    UPDATE calls SET indexed = 0 WHERE id = old.id;
END;

-- Recent attempts to sign in to the console that did not succeed.
CREATE TABLE sign_in_attempts (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    address TEXT NOT NULL,              -- digest
    at      REAL NOT NULL
) STRICT;

-- Console sessions that were ended before their cookie expires.
CREATE TABLE sign_outs (
    session TEXT PRIMARY KEY,
    until   REAL NOT NULL
) STRICT, WITHOUT ROWID;
