"""Measuring a classifier, and finding out why it fails."""
