"""The papers' own models as recognisers, and their training."""
