"""The server behind a voice agent's tool calls."""
