"""Folders, archives, tables and saved sets to labelled files."""
