
-- Conditions that people are, or are about to be, told of: each once until it clears.
CREATE TABLE alerts (
    condition  TEXT PRIMARY KEY,        -- such as 'outage:exact' or 'inbox:12'
    since      REAL NOT NULL,
    sent_at    REAL,
    cleared_at REAL CHECK (cleared_at IS NULL OR sent_at IS NOT NULL)
) STRICT, WITHOUT ROWID;
