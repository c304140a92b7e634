"""Metric scripts for `evaluate.load`, a folder each."""
