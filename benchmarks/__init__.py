"""Scripts that repeat the figures in docs/benchmarks.md on any collection."""
