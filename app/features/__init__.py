"""Frames to Features: one pipeline for files, recordings and the camera, and its cache."""
