"""The semantic side of the context graph (section 4.2). The syntactic side is `words["head"]`."""

import numpy as np
from numpy.typing import NDArray

from hf_scope.text.parsing import Words

_PLACE, _TIME, _NUMBER, _VERB, _FIRST_NOUN = range(1, 6)
_ENTITY_GROUPS = {b"GPE": _PLACE, b"LOC": _PLACE, b"FAC": _PLACE, b"DATE": _TIME, b"TIME": _TIME}
_POS_GROUPS = {b"NUM": _NUMBER, b"VERB": _VERB}


def semantic_groups(text: str, words: Words) -> NDArray[np.int16]:
    """A number for each word: words that share one above 0 are fully connected.

    Places, times and verbs are the paper's groups. As in its authors' code, numbers form one
    too, and a noun is joined only to the same noun: one group of all nouns would say nothing.
    """
    nouns: dict[str, int] = {}
    groups = []
    for start, end, pos, entity_type in words[["start", "end", "pos", "entity_type"]].tolist():
        group = _ENTITY_GROUPS.get(entity_type) or _POS_GROUPS.get(pos, 0)
        if not group and pos in (b"NOUN", b"PROPN"):
            group = nouns.setdefault(text[start:end].lower(), _FIRST_NOUN + len(nouns))
        groups.append(group)
    return np.array(groups, dtype=np.int16)
