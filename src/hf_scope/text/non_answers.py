"""Spans that look like answers, but only point elsewhere in their document, or are unreadable."""

import re

UNKNOWN = "\ufffd"  # A PDF's glyph that has no character.
_NUMBERS = r"\d{1,3}(?: ?[,–-] ?\d{1,3})*"
_ANYWHERE = rf"\[{_NUMBERS}\]"
_IN_PRINT = rf"{_ANYWHERE}|\({_NUMBERS}\)|\b(?:Fig\.|Figure|Table|Section|Eq\.) \d[\d.]*[a-z]?"


def is_no_answer(text: str, start: int, end: int, in_print: bool) -> bool:
    """Most count only `in_print`: elsewhere "the most goals (22)" is likelier than a citation."""
    pointers = re.finditer(_IN_PRINT if in_print else _ANYWHERE, text)
    unreadable = in_print and UNKNOWN in text[start:end]
    return unreadable or any(own.start() <= start and end <= own.end() for own in pointers)
