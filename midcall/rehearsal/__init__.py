"""Playing scripted and logged calls, to hear what callers will hear before they do."""
