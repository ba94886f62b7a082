"""From invocation to reply, and from a stored write to its outcome."""
