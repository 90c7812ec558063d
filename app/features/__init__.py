"""Frames to a Description, and its cache."""
