"""Asking, reading and weighing: the parts of the question-worthy score (section 4.5)."""
