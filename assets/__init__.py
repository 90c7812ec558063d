"""The worked examples and the seeded code that draws them: `python -m assets.make`."""
