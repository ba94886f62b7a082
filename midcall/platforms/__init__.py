"""One file a platform: verify, parse, render, describe. No business rules."""
