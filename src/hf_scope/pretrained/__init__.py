"""The extractors and helper models that ship with the package."""
