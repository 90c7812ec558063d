"""Footage that is longer than the examples: its windows, its best stretch and its segments."""
