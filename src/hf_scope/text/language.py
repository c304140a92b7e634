"""Notice text that the English models were not made for."""

import re

_ENGLISH = re.compile(r"\b(the|of|and|to|is|are|was|were|for|with|that|by|on|at|from|has|it)\b")
_FOREIGN = re.compile(
    r"\b(der|die|das|und|von|wurde|ist|nicht|le|la|les|des|du|est|el|los|las|del|que|una|il|di"
    r"|het|een|van|och|är|não|uma)\b"
)


def looks_foreign(text: str) -> bool:
    """Mostly another script, or more of other languages' commonest words than of English's."""
    sample = text[:2000].lower()
    letters = [character for character in sample if character.isalpha()]
    if 2 * sum(letter > "\u024f" for letter in letters) > len(letters):
        return True
    return len(_FOREIGN.findall(sample)) > 1 + len(_ENGLISH.findall(sample))
