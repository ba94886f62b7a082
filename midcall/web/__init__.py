"""The routes that platforms call."""
