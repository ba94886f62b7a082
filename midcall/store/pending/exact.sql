
-- The connection to Exact Online: at most one row. Each refresh token works once, so a
-- restored backup holds a spent one.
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

-- Exact's call limits: our own count, corrected by the headers of every reply.
CREATE TABLE exact_quota (
    span_s   INTEGER PRIMARY KEY CHECK (span_s IN (60, 86400)),
    allowed  INTEGER NOT NULL,
    used     INTEGER NOT NULL,
    reset_at REAL NOT NULL
) STRICT;

-- What Exact is not to be asked for a while.
CREATE TABLE exact_pauses (
    endpoint TEXT PRIMARY KEY,          -- '' for all of them
    until    REAL NOT NULL,
    cause    TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The phone index: a copy of Exact's active customers, which each full sync replaces.
CREATE TABLE exact_accounts (
    id      TEXT PRIMARY KEY,           -- Exact's GUID
    number  TEXT NOT NULL,              -- digest of the customer number
    details TEXT NOT NULL,              -- sealed JSON: customer number, name and postcode
    sweep   INTEGER NOT NULL            -- the full sync that last saw it
) STRICT, WITHOUT ROWID;
CREATE INDEX exact_accounts_by_number ON exact_accounts (number);

CREATE TABLE exact_phones (
    holder  TEXT NOT NULL,              -- the GUID of the account or contact that lists it
    phone   TEXT NOT NULL,              -- digest of the E.164 number
    account TEXT NOT NULL,
    sweep   INTEGER NOT NULL,
    PRIMARY KEY (holder, phone)
) STRICT, WITHOUT ROWID;
CREATE INDEX exact_phones_by_phone ON exact_phones (phone);
