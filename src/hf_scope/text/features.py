"""What the parse says of each word and each candidate span, as small integers.

Trained weights depend on every number here. A change needs a new model format version.
"""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from hf_scope.text.cleaning import PARAGRAPH_BREAK
from hf_scope.text.parsing import Words

_LABELS = {
    "pos": b"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X",
    "tag": b"$ '' , -LRB- -RRB- . : ADD AFX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NFP NN NNP "
    b"NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ``",
    "dependency": b"ROOT acl acomp advcl advmod agent amod appos attr aux auxpass case cc ccomp "
    b"compound conj csubj csubjpass dative dep det dobj expl intj mark meta neg nmod npadvmod "
    b"nsubj nsubjpass nummod oprd parataxis pcomp pobj poss preconj predet prep prt punct "
    b"quantmod relcl xcomp",
    "entity_type": b"CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT "
    b"PERSON PRODUCT QUANTITY TIME WORK_OF_ART",
}
_LABEL_IDS = {
    field: {label: number for number, label in enumerate(labels.split(), start=1)}
    for field, labels in _LABELS.items()
}

WORD_FEATURES = 13
WORD_FEATURE_VALUES = 64
SPAN_FLAGS = 10


def word_features(text: str, words: Words) -> NDArray[np.int8]:
    """[words, WORD_FEATURES], each below WORD_FEATURE_VALUES. A label we do not know is 0."""
    forms = _forms(text, words)
    lowered = [form.lower() for form in forms]
    totals = Counter(lowered)
    sentence = words["sentence"]
    labels = {
        field: np.array([ids.get(label, 0) for label in words[field].tolist()])
        for field, ids in _LABEL_IDS.items()
    }
    columns = [
        *labels.values(),
        labels["dependency"][words["head"]],
        [_shape(form) for form in forms],
        np.minimum(_times_seen(lowered), 3),
        [min(totals[form], 5) for form in lowered],
        np.minimum(sentence, 9),
        np.minimum(sentence[-1] - sentence, 5),
        np.minimum(np.bincount(sentence)[sentence] // 6, 10),
        np.full(len(words), min(len(words) // 20, 15)),
        np.r_[words["start"][1:] > words["end"][:-1], True],
    ]
    return np.stack(columns, axis=1).astype(np.int8)


def span_features(text: str, words: Words, width: int) -> NDArray[np.int16]:
    """[words, width] of bit flags for the span from word `i` to word `i + k`.

    The lowest bit says that the span is a candidate; where it is not, the whole entry is 0.
    """
    count = len(words)
    first = np.arange(count)[:, None]
    reach = first + np.arange(width)
    last = np.minimum(reach, count - 1)
    paragraph = np.cumsum([text[start - 1] == PARAGRAPH_BREAK for start in words["start"]])
    candidate = (reach < count) & (paragraph[first] == paragraph[last])

    entity_opens, entity_closes = _edges(words["entity"])
    chunk_opens, chunk_closes = _edges(words["chunk"])
    in_entity, in_chunk = (
        (words[field][first] > 0) & (words[field][first] == words[field][last])
        for field in ("entity", "chunk")
    )
    after_article = np.r_[False, (chunk_opens & (words["pos"] == b"DET"))[:-1]]
    roots, lost_children = _tree_cuts(words, width)
    forms = [form.lower() for form in _forms(text, words)]
    flags = [
        candidate,
        in_entity & entity_opens[first] & entity_closes[last],
        ~entity_opens[first] | ~entity_closes[last],
        in_chunk & chunk_opens[first] & chunk_closes[last],
        in_chunk & after_article[first] & chunk_closes[last],
        roots == 1,
        (roots == 1) & (lost_children == 0),
        words["sentence"][first] != words["sentence"][last],
        _unbalanced(forms, first, last),
        np.arange(width) < _repeated_length(forms)[:, None],
    ]
    packed = sum(flag.astype(np.int16) << bit for bit, flag in enumerate(flags))
    return np.where(candidate, packed, 0).astype(np.int16)


def _forms(text: str, words: Words) -> list[str]:
    return [text[start:end] for start, end in words[["start", "end"]].tolist()]


def _shape(form: str) -> int:
    """Letter case and digits, which an uncased encoder cannot see."""
    if form.isdigit():
        return 1 if len(form) == 4 else 2
    tests = (any(map(str.isdigit, form)), form.isupper(), form[0].isupper(), form.islower())
    return next((number for number, holds in enumerate(tests, start=3) if holds), 0)


def _times_seen(forms: list[str]) -> list[int]:
    seen: Counter[str] = Counter()
    counts = []
    for form in forms:
        counts.append(seen[form])
        seen[form] += 1
    return counts


def _edges(group: NDArray[np.int32]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Whether a span may open, and close, at each word without cutting a group."""
    changes = (group[1:] != group[:-1]) | (group[1:] == 0)
    return np.r_[True, changes], np.r_[changes, True]


def _tree_cuts(words: Words, width: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each span: its words whose head is outside it, and their children that are left out."""
    count = len(words)
    head = words["head"]
    is_root = head == np.arange(count)
    counts = (~is_root) & (words["pos"] != b"PUNCT")
    children = np.bincount(head[counts], minlength=count)
    member = np.minimum(np.arange(count)[:, None] + np.arange(width), count - 1)
    place = (head[member] - np.arange(count)[:, None])[:, None, :]  # [first, 1, member]
    last = np.arange(width)[:, None]
    attached = (np.arange(width) <= last) & (place >= 0) & (place <= last)
    attached &= ~is_root[member][:, None, :]
    roots = np.arange(1, width + 1) - attached.sum(axis=2)
    lost = children[member].cumsum(axis=1) - (attached & counts[member][:, None, :]).sum(axis=2)
    return roots, lost


def _unbalanced(
    forms: list[str], first: NDArray[np.int64], last: NDArray[np.int64]
) -> NDArray[np.bool_]:
    depth = np.cumsum([0] + [(form in "([“") - (form in ")]”") for form in forms])
    quotes = np.cumsum([0] + [form == '"' for form in forms])
    return (depth[last + 1] != depth[first]) | ((quotes[last + 1] - quotes[first]) % 2 == 1)


def _repeated_length(forms: list[str]) -> NDArray[np.int64]:
    """From each word, how many words in a row have stood earlier in the passage."""
    ids = np.unique(forms, return_inverse=True)[1]
    run = np.zeros(len(ids) + 1, dtype=np.int64)
    longest = np.zeros(len(ids), dtype=np.int64)
    for word in range(len(ids) - 1, 0, -1):
        run = np.where(ids[:word] == ids[word], run[1 : word + 1] + 1, 0)
        longest[word] = run.max()
    return longest
