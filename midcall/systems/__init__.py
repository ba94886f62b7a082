"""The way out: the HTTP client, its guard, and one connector for each vendor."""
