"""The servers under test. Each checks an HMAC, reads one record or queues one write, and logs."""
