-- MIDCALL_SECRET_KEY=the-key-of-every-format-fixture
PRAGMA user_version = 2;
CREATE TABLE facts (
    name  TEXT PRIMARY KEY,
    value ANY NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE calls (
    id              INTEGER PRIMARY KEY,
    platform        TEXT NOT NULL,
    call_id         TEXT NOT NULL CHECK (call_id <> ''),
    caller          TEXT,               -- E.164; NULL when withheld
    started_at      REAL NOT NULL,      -- when we first heard of it
    ended_at        REAL,
    transcript      TEXT,               -- sealed: callers say their verification facts aloud
    summary         TEXT,               -- sealed
    customer        TEXT,               -- JSON: whom the server verified in this call
    verified_caller TEXT,               -- the caller ID that the verification holds for
    verified_at     REAL,
    indexed         INTEGER NOT NULL DEFAULT 0 CHECK (indexed IN (0, 1)),  -- as it is now
    UNIQUE (call_id, platform),
    CHECK ((customer IS NULL) = (verified_at IS NULL))
) STRICT;
CREATE TABLE events (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    platform TEXT NOT NULL,
    call_id  TEXT NOT NULL,
    type     TEXT NOT NULL CHECK (type IN ('call.started', 'call.ended', 'call.analysed')),
    at       REAL NOT NULL,
    payload  TEXT NOT NULL,             -- sealed JSON, as the platform sent it, without audio
    UNIQUE (call_id, platform, type)
) STRICT;
DELETE FROM sqlite_sequence;
CREATE TABLE writes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    key        TEXT NOT NULL,           -- a random UUID, for the outside system to keep
    platform   TEXT NOT NULL,
    call_id    TEXT NOT NULL CHECK (call_id <> ''),
    caller     TEXT,
    language   TEXT NOT NULL,
    customer   TEXT,                    -- JSON: who was verified when it was asked for
    tool       TEXT NOT NULL,
    -- For a longer IN list SQLite builds a table at each insert, while a caller waits. Hence OR.
    kind       TEXT NOT NULL CHECK (kind IN ('confirmed', 'queued') OR kind = 'handler'),
    arguments  TEXT NOT NULL,           -- JSON, with sensitive values masked
    secret     TEXT,                    -- sealed JSON of all arguments, if any is sensitive
    intent     TEXT NOT NULL,           -- digest of the tool and its key arguments
    details    TEXT NOT NULL,           -- digest of the tool and all its arguments
    subjects   TEXT NOT NULL,           -- digests of what it touches, space-separated
    created_at REAL NOT NULL,
    state      TEXT NOT NULL
        CHECK (state IN ('queued', 'running') OR state IN ('done', 'failed') OR state = 'unknown'),
    -- What the agent was last given, kept apart from what happened.
    told       TEXT NOT NULL
        CHECK (told IN ('nothing', 'accepted') OR told IN ('unconfirmed', 'outcome')),
    attempt    INTEGER NOT NULL,
    -- queued: when it may start; running: when its lease ends; unknown: its next check.
    due_at     REAL,
    held       INTEGER NOT NULL DEFAULT 0 CHECK (held IN (0, 1)),  -- until the call ends
    after_id   INTEGER,                 -- the write that must settle first
    event_id   INTEGER,                 -- what a handler handles
    result     TEXT,                    -- the tool's sentence; sealed if `secret` is set
    error      TEXT,                    -- the cause, for the operator
    requests   TEXT,                    -- JSON: the last attempt's outside requests
    doubt_s    REAL NOT NULL DEFAULT 0, -- how long the last request may still be in flight
    updated_at REAL NOT NULL,
    handled_at REAL,                    -- when a person dealt with it
    attention  TEXT GENERATED ALWAYS AS (
        CASE
            WHEN state = 'unknown' THEN 'unknown'
            WHEN handled_at IS NOT NULL OR told = 'outcome' THEN NULL
            WHEN state = 'failed' THEN 'failed'
            WHEN state = 'done' AND kind = 'confirmed' THEN 'late'
        END
    ),
    settled    INTEGER GENERATED ALWAYS AS (state IN ('done', 'failed'))
) STRICT;
CREATE TABLE invocations (
    id            INTEGER PRIMARY KEY,
    at            REAL NOT NULL,
    platform      TEXT NOT NULL,
    call_id       TEXT,
    invocation_id TEXT,
    caller        TEXT,
    language      TEXT NOT NULL,
    tool          TEXT NOT NULL,
    heard         TEXT NOT NULL,        -- JSON: the arguments as sent, sensitive ones masked
    arguments     TEXT,                 -- JSON: as understood; NULL if they were not
    status        TEXT NOT NULL,        -- see Status in midcall/toolbox/reply.py
    source        TEXT NOT NULL,        -- see Source there
    reply         TEXT NOT NULL,
    latency_ms    REAL NOT NULL,
    requests      TEXT NOT NULL,        -- JSON: outside requests with their timings
    error         TEXT,                 -- the cause, for the operator
    write_id      INTEGER,
    details       TEXT,                 -- as in `writes`: tells a redelivery from a conflict
    filed         INTEGER NOT NULL DEFAULT 1  -- 0 until the worker has indexed it
) STRICT;
CREATE TABLE read_backs (
    call_id       TEXT NOT NULL,
    platform      TEXT NOT NULL,
    tool          TEXT NOT NULL,
    details       TEXT NOT NULL,
    invocation_id TEXT,
    request       TEXT NOT NULL,        -- a confirmation must come in a later request
    at            REAL NOT NULL,
    PRIMARY KEY (call_id, platform, tool)
) STRICT, WITHOUT ROWID;
CREATE TABLE answers (
    call_id    TEXT NOT NULL,
    question   TEXT NOT NULL,           -- digest of platform, caller, customer, tool, arguments
    source     TEXT NOT NULL CHECK (source IN ('prefetched', 'late') OR source = 'joined'),
    started_at REAL NOT NULL,
    expires_at REAL NOT NULL,           -- a lease while in flight; 0 once it has been given
    status     TEXT,                    -- NULL while the read is in flight
    reply      TEXT,                    -- sealed
    PRIMARY KEY (call_id, question)
) STRICT, WITHOUT ROWID;
CREATE TABLE budget (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    system    TEXT NOT NULL,
    at        REAL NOT NULL,
    in_flight INTEGER NOT NULL CHECK (in_flight IN (0, 1))
) STRICT;
CREATE TABLE outages (
    system TEXT PRIMARY KEY,
    since  REAL NOT NULL,
    cause  TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE rejections (
    hour     INTEGER NOT NULL,          -- Unix hours
    platform TEXT NOT NULL,
    reason   TEXT NOT NULL,             -- one of our own fixed texts, never the sender's
    count    INTEGER NOT NULL,
    PRIMARY KEY (hour, platform, reason)
) STRICT, WITHOUT ROWID;
CREATE TABLE actions (
    id     INTEGER PRIMARY KEY,
    at     REAL NOT NULL,
    who    TEXT NOT NULL,
    action TEXT NOT NULL,
    target TEXT NOT NULL,               -- such as 'write:12'
    note   TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE TABLE alerts (
    condition  TEXT PRIMARY KEY,        -- such as 'outage:exact' or 'inbox:12'
    since      REAL NOT NULL,
    sent_at    REAL,
    cleared_at REAL CHECK (cleared_at IS NULL OR sent_at IS NOT NULL)
) STRICT, WITHOUT ROWID;
CREATE TABLE sign_in_attempts (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    address TEXT NOT NULL,              -- digest
    at      REAL NOT NULL
) STRICT;
CREATE TABLE sign_outs (
    session TEXT PRIMARY KEY,
    until   REAL NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE inbox (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    key        TEXT NOT NULL UNIQUE,    -- the write's
    at         REAL NOT NULL,
    kind       TEXT NOT NULL CHECK (kind IN ('callback', 'ticket')),
    platform   TEXT NOT NULL,
    call_id    TEXT NOT NULL,
    caller     TEXT,                    -- the call's caller ID
    phone      TEXT,                    -- the number to ring
    name       TEXT NOT NULL,
    subject    TEXT NOT NULL,
    body       TEXT NOT NULL,
    filed_in   TEXT,                    -- the system that holds it, if not only this table
    handled_at REAL
) STRICT;
CREATE TABLE guesses (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    target  TEXT NOT NULL,              -- digest of a customer, order, caller ID or call
    at      REAL NOT NULL,
    attempt TEXT NOT NULL               -- digest of the call and all that was said in it
) STRICT;
CREATE TABLE given_proofs (
    call   TEXT NOT NULL,               -- digest of the platform and call id
    answer TEXT NOT NULL,               -- digest of those and the answer
    at     REAL NOT NULL,
    PRIMARY KEY (call, answer)
) STRICT, WITHOUT ROWID;
CREATE TABLE appointments (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    key         TEXT NOT NULL UNIQUE,   -- the booking write's
    changed_by  TEXT NOT NULL,          -- the key of the write that last changed it
    replaces    INTEGER,                -- the appointment that this one is a move of
    state       TEXT NOT NULL CHECK (state IN ('held', 'booked', 'cancelled')),
    resource    TEXT NOT NULL,          -- a member of staff or a room
    service     TEXT NOT NULL,
    starts_at   REAL NOT NULL,
    ends_at     REAL NOT NULL CHECK (ends_at > starts_at),
    name        TEXT NOT NULL,
    platform    TEXT NOT NULL,
    call_id     TEXT NOT NULL,
    caller      TEXT,
    customer_id TEXT,
    event_id    TEXT,                   -- in the outside calendar
    created_at  REAL NOT NULL
) STRICT;
CREATE TABLE exact_tokens (
    id            INTEGER PRIMARY KEY CHECK (id = 1),
    access_token  TEXT NOT NULL,        -- sealed
    refresh_token TEXT NOT NULL,        -- sealed
    received_at   REAL NOT NULL,
    received_tick REAL NOT NULL,        -- the same moment on the monotonic clock
    division      INTEGER,
    refused       INTEGER NOT NULL CHECK (refused IN (0, 1)),  -- the access token got a 401
    failures      INTEGER NOT NULL,     -- refreshes in a row that brought no new pair
    retry_at      REAL NOT NULL,        -- no refresh before this
    trouble       TEXT NOT NULL,        -- why the last one failed
    dead_for      TEXT                  -- digest of the credentials with which it never will work
) STRICT;
CREATE TABLE exact_quota (
    span_s   INTEGER PRIMARY KEY CHECK (span_s IN (60, 86400)),
    allowed  INTEGER NOT NULL,
    used     INTEGER NOT NULL,
    reset_at REAL NOT NULL
) STRICT;
CREATE TABLE exact_pauses (
    endpoint TEXT PRIMARY KEY,          -- '' for all of them
    until    REAL NOT NULL,
    cause    TEXT NOT NULL
) STRICT, WITHOUT ROWID;
CREATE TABLE exact_accounts (
    id      TEXT PRIMARY KEY,           -- Exact's GUID
    number  TEXT NOT NULL,              -- digest of the customer number
    details TEXT NOT NULL,              -- sealed JSON: customer number, name and postcode
    sweep   INTEGER NOT NULL            -- the full sync that last saw it
) STRICT, WITHOUT ROWID;
CREATE TABLE exact_phones (
    holder  TEXT NOT NULL,              -- the GUID of the account or contact that lists it
    phone   TEXT NOT NULL,              -- digest of the E.164 number
    account TEXT NOT NULL,
    sweep   INTEGER NOT NULL,
    PRIMARY KEY (holder, phone)
) STRICT, WITHOUT ROWID;
CREATE TABLE progress (
    through  INTEGER NOT NULL,          -- invocations up to this id are counted and indexed
    revision INTEGER NOT NULL           -- changes with each step and each deletion
) STRICT;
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
CREATE VIRTUAL TABLE invocation_terms
    USING fts5(digests, tokenize = ascii, detail = none, columnsize = 0);
CREATE VIRTUAL TABLE call_terms
    USING fts5(digests, tokenize = ascii, detail = none, columnsize = 0);
CREATE TABLE spans (
    terms    TEXT NOT NULL CHECK (terms IN ('invocation_terms', 'call_terms')),
    hour     INTEGER NOT NULL,          -- Unix hours
    first_id INTEGER NOT NULL,
    last_id  INTEGER NOT NULL,
    PRIMARY KEY (terms, hour)
) STRICT, WITHOUT ROWID;
INSERT INTO sqlite_sequence (name, seq) VALUES ('events', 3);
INSERT INTO sqlite_sequence (name, seq) VALUES ('writes', 11);
INSERT INTO sqlite_sequence (name, seq) VALUES ('appointments', 1);
INSERT INTO sqlite_sequence (name, seq) VALUES ('inbox', 2);
INSERT INTO sqlite_sequence (name, seq) VALUES ('budget', 1);
INSERT INTO actions (id, at, who, action, target, note) VALUES (1, 1803891720.0, 'desk', 'handled', 'inbox:1', 'Rang back');
INSERT INTO answers (call_id, question, source, started_at, expires_at, status, reply) VALUES ('3a74c4ad01c24f21aa61b89e4216a28f', 'test', 'prefetched', 1803891600.0, 1803891780.0, NULL, NULL);
INSERT INTO appointments (id, key, changed_by, replaces, state, resource, service, starts_at, ends_at, name, platform, call_id, caller, customer_id, event_id, created_at) VALUES (1, 'c1b4437d-e1a3-477f-ba0f-92c250d382d3', 'c1b4437d-e1a3-477f-ba0f-92c250d382d3', NULL, 'booked', '', '', 1804150800.0, 1804152600.0, 'Anna', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'c-1', NULL, 1803891600.0);
INSERT INTO budget (id, system, at, in_flight) VALUES (1, 'erp', 1803891720.0, 0);
INSERT INTO call_terms (digests, rowid) VALUES ('116220c103 11bf6b1401 3bfc8702fe 3df893797a 4e38f9dade 605f531b6c 6dce73db40 788ff41880 7d3d4d7d1b 80b6cd222e 8e31d18e17 93adab6ab2 9785f19fe3 98d7cb3071 a78699dc0f ab04abb0eb c7f989bc11 cd4fed4902 d42fcbe5b1 efcb2d2246 f0d3a3aee8 f64844c1d2 fbf3605dc1', 1);
INSERT INTO calls (id, platform, call_id, caller, started_at, ended_at, transcript, summary, customer, verified_caller, verified_at, indexed) VALUES (1, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 1803891600.0, 1803891600.0, 'gAAAAABrORWTh4eJtDFMOLWGQd1jk7FnfzWHD2-FjNktFp2tq9BO0643mj5xq7S6KXON-eW5ElK54jY11wA_L5P1Kein2myc6dgvBhN2LAmsN0rk-Qjk4QS2V6_vP_I2Gt3U2NfwRn3h', NULL, '{"id":"c-1","name":"Anna","source":"test"}', '+31612345678', 1803891600.0, 1);
INSERT INTO calls (id, platform, call_id, caller, started_at, ended_at, transcript, summary, customer, verified_caller, verified_at, indexed) VALUES (2, 'test', 'f57fe0aae76a464fba666f1a93daa726', NULL, 1803891720.0, 1803891720.0, NULL, 'gAAAAABrORWTTl3eUVsETiFb-c0eYlkzj4Uh-8qbwy8vcfmnVmKSHjv4_G5LWLLK6whspyUoZqUDDmRTswNAVChNdmRYNYHWLA==', NULL, NULL, NULL, 0);
INSERT INTO events (id, platform, call_id, type, at, payload) VALUES (1, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', 'call.started', 1803891600.0, 'gAAAAABrORWTkGCmTcYJHg3t-dIF9KKMEyFAKMkfocsRNYVeNNwy8613XnCz8-wAqK8ILvoIWmVNjlYiTR4cMrGrousaIPCGpg==');
INSERT INTO events (id, platform, call_id, type, at, payload) VALUES (2, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', 'call.ended', 1803891600.0, 'gAAAAABrORWTInuoTvkNl4sFBLRTuMOw8hzIL0QEmQpsqc6arTXNlNG9YvZIsjxY56twIx-HhhzIkmDHT4L4iBp9Sl0tQ1YPyw==');
INSERT INTO events (id, platform, call_id, type, at, payload) VALUES (3, 'test', 'f57fe0aae76a464fba666f1a93daa726', 'call.analysed', 1803891720.0, 'gAAAAABrORWTYVj4DVtEVAfCmM42oozZDD539BI0pD2q-WQCt59EiKiwKgalDqeNsgJVIXY4hMmGKJSg7cF3BTbe3pMToHA7aw==');
INSERT INTO facts (name, value) VALUES ('key', '743569cfcd54d14e6aa16aad');
INSERT INTO facts (name, value) VALUES ('worker.heartbeat', 1803891720.0);
INSERT INTO facts (name, value) VALUES ('worker.queue', 'direct');
INSERT INTO inbox (id, key, at, kind, platform, call_id, caller, phone, name, subject, body, filed_in, handled_at) VALUES (1, '1d3d39dd-1c49-4d9e-8db9-92468930041f', 1803891600.0, 'callback', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', '+31612345678', 'Anna', 'Handled', '', NULL, 1803891720.0);
INSERT INTO inbox (id, key, at, kind, platform, call_id, caller, phone, name, subject, body, filed_in, handled_at) VALUES (2, '9cadc326-9c99-4597-8892-4b6e78628c88', 1803891600.0, 'callback', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', '+31612345678', 'Anna', 'Open', '', NULL, NULL);
INSERT INTO invocation_terms (digests, rowid) VALUES ('116220c103 3b1adeab5a 4aa5440f13 605f531b6c 98d7cb3071 ab04abb0eb babeba7c75 cd4fed4902', 1);
INSERT INTO invocation_terms (digests, rowid) VALUES ('03877d376a 37fea22ae3 48d14c2145 4e38f9dade 6dce73db40 79470bfb7d 7a32342edc 7d3d4d7d1b 921508ce30 98d7cb3071 b81e8432c9 efcb2d2246 fb499db0fc', 2);
INSERT INTO invocation_terms (digests, rowid) VALUES ('116220c103 1ad4ff13ec 9785f19fe3 98d7cb3071 f0d3a3aee8 f17e568f27', 3);
INSERT INTO invocation_terms (digests, rowid) VALUES ('116220c103 1bb98b6e77 25cad4a329 301b740e25 361dcd379e 3df893797a 41b58298e2 4f6b788d91 52be3510fd 63c3e529b0 748ddedca6 788ff41880 7b3ffc6920 82b0939ebf 93adab6ab2 98d7cb3071 aa10bdf6c9 aeb613e7ad afb989f4fd b012ac3036 b66f6d03c2 c4c2808f6d d0edc42689 eedbdf1a65 efcb2d2246', 4);
INSERT INTO invocation_terms (digests, rowid) VALUES ('046879915a 11bf6b1401 237ecfbbc5 3bfc8702fe 65fd832e26 8749db1e4d 9254cb216d 93adab6ab2 98d7cb3071 a162812254 a78699dc0f bdc2f945b8 cf36e00c2f d42fcbe5b1 d4cf4f78d9 fb499db0fc', 5);
INSERT INTO invocation_terms (digests, rowid) VALUES ('046879915a 11bf6b1401 237ecfbbc5 3bfc8702fe 65fd832e26 8749db1e4d 9254cb216d 93adab6ab2 98d7cb3071 a162812254 a78699dc0f bdc2f945b8 cb3f6f4392 cf36e00c2f d42fcbe5b1 fb499db0fc', 6);
INSERT INTO invocation_terms (digests, rowid) VALUES ('046879915a 237ecfbbc5 3bfc8702fe 65fd832e26 8749db1e4d 8b9b7a6933 8e31d18e17 9254cb216d 98d7cb3071 a162812254 a78699dc0f bdc2f945b8 d242230f5c fb499db0fc fbf3605dc1', 7);
INSERT INTO invocation_terms (digests, rowid) VALUES ('046879915a 237ecfbbc5 25ab555c7b 3bfc8702fe 65fd832e26 8749db1e4d 8b9b7a6933 8e31d18e17 9254cb216d 98d7cb3071 a162812254 a78699dc0f bdc2f945b8 fb499db0fc fbf3605dc1', 8);
INSERT INTO invocation_terms (digests, rowid) VALUES ('046879915a 237ecfbbc5 3bfc8702fe 65fd832e26 8749db1e4d 8b9b7a6933 8e31d18e17 9254cb216d 98d7cb3071 a162812254 a78699dc0f bdc2f945b8 f150bb8497 fb499db0fc fbf3605dc1', 9);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (1, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '5654af59dd004f66aadaddf9d3880615', '+31612345678', 'en', 'look', '{"text":"an order"}', '{"text":"an order"}', 'ok', 'fresh', 'Found.', 1.0, '[]', NULL, NULL, NULL, 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (2, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '926e42f947ec45978bf845253180ae16', '+31612345678', 'en', 'change', '{"text":"read back only"}', '{"text":"read back only"}', 'read_back', 'fresh', 'Let me read that back: read back only. Is that right?', 4.1, '[]', NULL, NULL, NULL, 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (3, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '229ac0f1b51f4474841c7dc7a333714a', '+31612345678', 'en', 'hidden', '{"phone":"•••"}', '{"phone":"•••"}', 'ok', 'fresh', 'Kept.', 6.0, '[]', NULL, 1, 'd5de77032e9c26dd4e292373', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (4, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', 'c93e88a5f99c4749b878f1ac9483e1c3', '+31612345678', 'en', 'book_appointment', '{"when":"2027-03-04T10:00","name":"Anna"}', '{"when":"2027-03-04T10:00:00+01:00","name":"Anna","service":"","staff":""}', 'ok', 'fresh', 'The appointment for Anna is booked this Thursday, the fourth of March, at ten in the morning.', 2.5, '[]', NULL, 2, 'fe771987564f560a2b3ec104', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (5, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '5209145a774343e28f95974017a7410e', '+31612345678', 'en', 'callback', '{"topic":"Handled","name":"Anna"}', '{"topic":"Handled","name":"Anna"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.1, '[]', NULL, 3, '4adb4ee66f7ad6de4ab646c5', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (6, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '8b6fa75894a34d2e8cacb0c79a1e0e7c', '+31612345678', 'en', 'callback', '{"topic":"Open","name":"Anna"}', '{"topic":"Open","name":"Anna"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.1, '[]', NULL, 4, 'ad703cb31907ade2bf363c78', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (7, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', 'ba4d1b6593a743838b2ccd6804f89fa9', '+31612345678', 'en', 'note', '{"text":"done"}', '{"text":"done"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.1, '[]', NULL, 5, '0f77a0329cf09cd0f0321423', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (8, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', 'b639c218459a4ec08cfe342f06d51773', '+31612345678', 'en', 'note', '{"text":"refuse"}', '{"text":"refuse"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.1, '[]', NULL, 6, '7250ae378f40a99892a685ae', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (9, 1803891600.0, 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '517234adaf8c4b0ca12010e01db4d365', '+31612345678', 'en', 'note', '{"text":"crash"}', '{"text":"crash"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.0, '[]', NULL, 7, '46fd9117168167d98b2fd802', 1);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (10, 1803891720.0, 'test', '6f00909ddd7042c3a4c29083500631ec', '8df1fa5f2d354756a752fa055baa733c', NULL, 'en', 'note', '{"text":"running"}', '{"text":"running"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.1, '[]', NULL, 8, '5f8808bd00e5baaf49e72a74', 0);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (11, 1803891720.0, 'test', '49ab91f9a1304c499ffdb38070943249', 'e1258a5a3764484a9eaa2da9566f6e64', NULL, 'en', 'held_note', '{"text":"held"}', '{"text":"held"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.0, '[]', NULL, 9, '77225fd26c4aaf570da9a50b', 0);
INSERT INTO invocations (id, at, platform, call_id, invocation_id, caller, language, tool, heard, arguments, status, source, reply, latency_ms, requests, error, write_id, details, filed) VALUES (12, 1803891720.0, 'test', 'c161549968f2475d8bc4bba2a29722cd', '137fa0b8d7074ea490727e46301d4cf1', NULL, 'en', 'note', '{"text":"queued"}', '{"text":"queued"}', 'queued', 'fresh', 'I''ve noted that and will pass it on.', 0.0, '[]', NULL, 10, '0d1e06036faa36c19d202c7d', 0);
INSERT INTO outages (system, since, cause) VALUES ('erp', 1803891720.0, 'status 503');
INSERT INTO progress (through, revision) VALUES (9, 2);
INSERT INTO read_backs (call_id, platform, tool, details, invocation_id, request, at) VALUES ('3a74c4ad01c24f21aa61b89e4216a28f', 'test', 'change', '4070e81bbcc3031af84aed6e', '926e42f947ec45978bf845253180ae16', '22409:14223.066364205', 1803891600.0);
INSERT INTO rejections (hour, platform, reason, count) VALUES (501081, 'vapi', 'the signature is wrong', 1);
INSERT INTO spans (terms, hour, first_id, last_id) VALUES ('call_terms', 501081, 1, 1);
INSERT INTO spans (terms, hour, first_id, last_id) VALUES ('invocation_terms', 501081, 1, 9);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('day', 1803855600, 'book_appointment', 'ok', 'fresh', 0, 1, 0, 2.5);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('day', 1803855600, 'callback', 'queued', 'fresh', 0, 2, 0, 0.2);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('day', 1803855600, 'change', 'read_back', 'fresh', 0, 1, 0, 4.1);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('day', 1803855600, 'hidden', 'ok', 'fresh', 1, 1, 0, 6.0);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('day', 1803855600, 'look', 'ok', 'fresh', 0, 1, 1, 1.0);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('day', 1803855600, 'note', 'queued', 'fresh', 0, 3, 0, 0.2);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('ever', 0, 'book_appointment', 'ok', 'fresh', 0, 1, 0, 2.5);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('ever', 0, 'callback', 'queued', 'fresh', 0, 2, 0, 0.2);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('ever', 0, 'change', 'read_back', 'fresh', 0, 1, 0, 4.1);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('ever', 0, 'hidden', 'ok', 'fresh', 1, 1, 0, 6.0);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('ever', 0, 'look', 'ok', 'fresh', 0, 1, 1, 1.0);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('ever', 0, 'note', 'queued', 'fresh', 0, 3, 0, 0.2);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('hour', 1803891600, 'book_appointment', 'ok', 'fresh', 0, 1, 0, 2.5);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('hour', 1803891600, 'callback', 'queued', 'fresh', 0, 2, 0, 0.2);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('hour', 1803891600, 'change', 'read_back', 'fresh', 0, 1, 0, 4.1);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('hour', 1803891600, 'hidden', 'ok', 'fresh', 1, 1, 0, 6.0);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('hour', 1803891600, 'look', 'ok', 'fresh', 0, 1, 1, 1.0);
INSERT INTO totals (period, start, tool, status, source, bucket, number, calls, latency_ms) VALUES ('hour', 1803891600, 'note', 'queued', 'fresh', 0, 3, 0, 0.2);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (1, 'c7cab6e5-6705-4f3c-98f9-1f4f8c6b4ff3', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', NULL, 'hidden', 'confirmed', '{"phone":"•••"}', 'gAAAAABrORWT3J3NM1jMqm46-6KZHCe3fqPd1IFjJ9k1RoTp54rRUXsI2ydSSDMV2GB9QB0f3QNV3XJsu9qabRs7JyAaMjjP1QWSH289aBi7yhdorrVhvH8=', 'd5de77032e9c26dd4e292373', 'd5de77032e9c26dd4e292373', 'd5de77032e9c26dd4e292373', 1803891600.0, 'done', 'outcome', 1, NULL, 0, NULL, NULL, 'gAAAAABrORWTlwmsc_J1neaZkceAyw2RQT4M1rGAcuuMFZ3s-wrqB7MAjgJB-jkEDqurEY3j7BB9yJVi7rCwm75EhAuY6Kn58A==', NULL, '[]', 0.0, 1803891600.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (2, 'c1b4437d-e1a3-477f-ba0f-92c250d382d3', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', '{"id":"c-1","name":"Anna","source":"test"}', 'book_appointment', 'confirmed', '{"when":"2027-03-04T10:00:00+01:00","name":"Anna","service":"","staff":""}', NULL, '2fcfae890a7f09a3626c76e1', 'fe771987564f560a2b3ec104', '77695fc9afd09edecdf714c0', 1803891600.0, 'done', 'outcome', 1, NULL, 0, NULL, NULL, 'The appointment for Anna is booked this Thursday, the fourth of March, at ten in the morning.', NULL, '[]', 0.0, 1803891600.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (3, '1d3d39dd-1c49-4d9e-8db9-92468930041f', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', NULL, 'callback', 'queued', '{"topic":"Handled","name":"Anna"}', NULL, '4adb4ee66f7ad6de4ab646c5', '4adb4ee66f7ad6de4ab646c5', '4adb4ee66f7ad6de4ab646c5', 1803891600.0, 'done', 'accepted', 1, NULL, 0, NULL, NULL, NULL, NULL, '[]', 0.0, 1803891600.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (4, '9cadc326-9c99-4597-8892-4b6e78628c88', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', NULL, 'callback', 'queued', '{"topic":"Open","name":"Anna"}', NULL, 'ad703cb31907ade2bf363c78', 'ad703cb31907ade2bf363c78', 'ad703cb31907ade2bf363c78', 1803891600.0, 'done', 'accepted', 1, NULL, 0, NULL, NULL, NULL, NULL, '[]', 0.0, 1803891600.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (5, '1c4969eb-bf57-4d7b-888f-6b26fe341652', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', NULL, 'note', 'queued', '{"text":"done"}', NULL, '0f77a0329cf09cd0f0321423', '0f77a0329cf09cd0f0321423', '0f77a0329cf09cd0f0321423', 1803891600.0, 'done', 'accepted', 1, NULL, 0, NULL, NULL, NULL, NULL, '[]', 0.0, 1803891720.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (6, '5c781bc3-bf94-4e5c-a327-af6e0a86b40f', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', NULL, 'note', 'queued', '{"text":"refuse"}', NULL, '7250ae378f40a99892a685ae', '7250ae378f40a99892a685ae', '7250ae378f40a99892a685ae', 1803891600.0, 'failed', 'accepted', 1, NULL, 0, NULL, NULL, 'No.', 'refused', '[]', 0.0, 1803891720.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (7, 'd7d15e0d-5e10-40be-808e-af50b658fe2a', 'test', '3a74c4ad01c24f21aa61b89e4216a28f', '+31612345678', 'en', NULL, 'note', 'queued', '{"text":"crash"}', NULL, '46fd9117168167d98b2fd802', '46fd9117168167d98b2fd802', '46fd9117168167d98b2fd802', 1803891600.0, 'unknown', 'accepted', 1, 1803891720.0, 0, NULL, NULL, NULL, 'RuntimeError: ', '[]', 60.0, 1803891720.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (8, '7a5bf5cb-6a50-484a-ad96-bf3006d53f90', 'test', '6f00909ddd7042c3a4c29083500631ec', NULL, 'en', NULL, 'note', 'queued', '{"text":"running"}', NULL, '5f8808bd00e5baaf49e72a74', '5f8808bd00e5baaf49e72a74', '5f8808bd00e5baaf49e72a74', 1803891720.0, 'running', 'accepted', 1, 1803891755.0, 0, NULL, NULL, NULL, NULL, NULL, 0.0, 1803891720.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (9, '0e2ea9f3-94ee-47e5-9ffe-6e35a57897e3', 'test', '49ab91f9a1304c499ffdb38070943249', NULL, 'en', NULL, 'held_note', 'queued', '{"text":"held"}', NULL, '77225fd26c4aaf570da9a50b', '77225fd26c4aaf570da9a50b', '77225fd26c4aaf570da9a50b', 1803891720.0, 'queued', 'accepted', 0, 1803895320.0, 1, NULL, NULL, NULL, NULL, NULL, 0.0, 1803891720.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (10, '8a70376d-e5f7-435b-9698-3cb7f4d95f6a', 'test', 'c161549968f2475d8bc4bba2a29722cd', NULL, 'en', NULL, 'note', 'queued', '{"text":"queued"}', NULL, '0d1e06036faa36c19d202c7d', '0d1e06036faa36c19d202c7d', '0d1e06036faa36c19d202c7d', 1803891720.0, 'queued', 'accepted', 0, 1803891720.0, 0, NULL, NULL, NULL, NULL, NULL, 0.0, 1803891720.0, NULL);
INSERT INTO writes (id, key, platform, call_id, caller, language, customer, tool, kind, arguments, secret, intent, details, subjects, created_at, state, told, attempt, due_at, held, after_id, event_id, result, error, requests, doubt_s, updated_at, handled_at) VALUES (11, '8eb29f44-ae73-46be-a95e-f6d03cd09f90', 'test', 'f57fe0aae76a464fba666f1a93daa726', NULL, 'en', NULL, 'archive', 'handler', '{}', NULL, '', '', '', 1803891720.0, 'queued', 'accepted', 0, 1803891720.0, 0, NULL, 3, NULL, NULL, NULL, 0.0, 1803891720.0, NULL);
CREATE INDEX calls_by_caller ON calls (caller) WHERE caller IS NOT NULL;
CREATE INDEX calls_by_time ON calls (started_at);
CREATE INDEX writes_halves ON writes (settled, call_id);
CREATE VIEW writes_by_call AS
    SELECT * FROM writes INDEXED BY writes_halves WHERE settled IN (0, 1);
CREATE INDEX writes_queued ON writes (tool, due_at) WHERE state = 'queued';
CREATE INDEX writes_running ON writes (due_at) WHERE state = 'running';
CREATE INDEX writes_unknown ON writes (due_at) WHERE state = 'unknown';
CREATE INDEX writes_failed ON writes (id) WHERE state = 'failed';
CREATE INDEX writes_for_a_person ON writes (id) WHERE attention IS NOT NULL;
CREATE INDEX invocations_by_time ON invocations (at);
CREATE INDEX invocations_halves ON invocations (filed, call_id);
CREATE VIEW invocations_by_call AS
    SELECT * FROM invocations INDEXED BY invocations_halves WHERE filed IN (0, 1);
CREATE INDEX actions_by_target ON actions (target);
CREATE INDEX inbox_open ON inbox (id) WHERE handled_at IS NULL;
CREATE INDEX guesses_by_target ON guesses (target, at);
CREATE INDEX guesses_by_attempt ON guesses (attempt);
CREATE INDEX appointments_by_time ON appointments (ends_at);
CREATE INDEX appointments_by_caller ON appointments (caller) WHERE caller IS NOT NULL;
CREATE INDEX exact_accounts_by_number ON exact_accounts (number);
CREATE INDEX exact_phones_by_phone ON exact_phones (phone);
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
