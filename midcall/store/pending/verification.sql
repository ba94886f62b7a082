-- Digest of the call and all that was said in one attempt, so that a redelivery is not another.
ALTER TABLE guesses ADD COLUMN attempt TEXT NOT NULL DEFAULT '';
CREATE INDEX guesses_by_attempt ON guesses (attempt);

-- What callers gave as proof, right or wrong, so that it can be kept out of what is filed.
CREATE TABLE given_proofs (
    call   TEXT NOT NULL,               -- digest of the platform and call id
    answer TEXT NOT NULL,               -- digest of those and the answer
    at     REAL NOT NULL,
    PRIMARY KEY (call, answer)
) STRICT, WITHOUT ROWID;
