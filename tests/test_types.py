import warnings

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import sentence_bleu
from transformers import AutoModelForSequenceClassification

from hf_scope.questions.overlap import bleu_overlap, copied_share
from hf_scope.questions.types import QUESTION_TYPES, QuestionClassifier
from support import awkward, tiny

WORDS = st.lists(st.sampled_from(["the", "mill", "was", "built"]), max_size=30)


def classifier(folder, labels):
    auto_class, names = AutoModelForSequenceClassification, dict(enumerate(labels))
    tiny.save_backbone("bert", folder, auto_class, id2label=names)
    return QuestionClassifier(folder, torch.device("cpu"), torch.float32)


@given(WORDS, WORDS)
def test_bleu_is_nltks(question, context):
    with warnings.catch_warnings(action="ignore"):  # NLTK warns of orders without a match.
        expected = sentence_bleu([context], question, weights=(1 / 3,) * 3)
    ours = bleu_overlap(" ".join(question).title() + "?", " ".join(context))
    assert ours == pytest.approx(expected, rel=1e-9, abs=0)


def test_the_copied_share_ignores_the_length_of_the_context():
    question, context = "When was the mill built?", "In 1910 the mill was built."
    longer = context + " Rain fell." * 50
    # Four of five words, one of four pairs, and none of three triples.
    assert copied_share(question, context) == copied_share(question, longer) == 5 / 12
    assert bleu_overlap(question, longer) < bleu_overlap(question, context) / 1000
    assert (copied_share(context, longer), copied_share("?", longer)) == (1, 0)


def test_the_shipped_classifier_knows_each_type():
    questions = {
        "Who founded the copper foundry in Velmouth?": "HUM",
        "Where does the ferry leave from?": "LOC",
        "What animal pulled the barges?": "ENTY",
        "Why was the bridge repainted?": "DESC",
        "How many litres does the dam hold?": "NUM",
        "What does ZVX stand for?": "DESC",
    }
    assert QuestionClassifier().classify(list(questions)) == list(questions.values())


def test_a_sixth_label_is_never_given(tmp_path):
    model = classifier(tmp_path, ["ABBR", *sorted(QUESTION_TYPES)])
    model.model.classifier.bias.data = torch.tensor([9.0, 0, 0, 0, 5, 0])
    assert model.classify(["", awkward.BROKEN, awkward.UNPUNCTUATED]) == ["LOC"] * 3
    assert model.classify([]) == []


def test_a_classifier_of_something_else_is_refused(tmp_path):
    with pytest.raises(ValueError, match="has no label LOC, ENTY, DESC"):
        classifier(tmp_path, ["HUM", "NUM"])
