"""A file to upright RGB frames, within limits."""
