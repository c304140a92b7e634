"""Pairs as training data, a retrieval test set or a quiz. No torch."""

FORMAT_VERSION = 1
