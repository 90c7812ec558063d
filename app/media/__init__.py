"""Files to upright RGB frames; folders, zips, tables and saved sets to labelled files."""
