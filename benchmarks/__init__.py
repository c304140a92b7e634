"""The commands behind each shipped weight and published figure. See docs/benchmarks.md."""
