"""Numbers that only point at a list of references."""

import re

_NUMBERS = r"\d{1,3}(?: ?[,–-] ?\d{1,3})*"
_SQUARE = rf"\[{_NUMBERS}\]"
_ROUND = rf"\({_NUMBERS}\)"


def citations(text: str, in_print: bool) -> list[range]:
    """Round brackets count only `in_print`: elsewhere "the most goals (22)" is the likelier."""
    found = re.finditer(f"{_SQUARE}|{_ROUND}" if in_print else _SQUARE, text)
    return [range(*match.span()) for match in found]
