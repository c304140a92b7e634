import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import TrainerCallback

from hf_scope.audit.studies import readers, run
from hf_scope.audit.studies.data import cropped, split_by_article, study_rows
from hf_scope.audit.studies.features import best_span, windows
from hf_scope.audit.studies.readers import StudyReader
from hf_scope.audit.studies.settings import STUDIES, ReaderRecipe, study_settings
from hf_scope.audit.studies.workshop import Workshop
from hf_scope.audit.transforms import CORRUPTIONS
from hf_scope_cli import study as command
from support import awkward, tiny
from support.qa_sets import flat_row, made_up, write_lines


class ByFirstWord:
    def __init__(self, name, device):
        pass

    def classify(self, questions):
        return ["HUM" if question.startswith("Who") else "NUM" for question in questions]


@pytest.fixture
def recipe(backbones):
    return ReaderRecipe(backbone=backbones["bert"], learning_rate=0.02, batch_size=8, light=True)


@pytest.fixture
def trainings(monkeypatch):
    """The rows of each reader that gets trained."""
    seen, train = [], StudyReader.train

    def noted(self, rows, *more):
        seen.append(rows)
        return train(self, rows, *more)

    monkeypatch.setattr(StudyReader, "train", noted)
    return seen


@pytest.fixture
def study(cli, tmp_path, backbones, monkeypatch):
    monkeypatch.setattr(run, "QuestionClassifier", ByFirstWord)
    data, folder = write_lines(tmp_path / "rows.jsonl", made_up(20)), tmp_path / "out"

    def results(name, *options):
        settings = ("--backbone", backbones["bert"], "--epochs", 1, "--batch-size", 8)
        status, output, messages = cli("study", name, data, "-o", folder, *settings, *options)
        assert status == 0, messages
        result = json.loads((folder / f"{name}.json").read_bytes())
        assert len(output.splitlines()) == 1 + len(result["summary"])
        assert (folder / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        return result, messages

    return results


def cells(result):
    return {(row["trained_on"], row["tested_on"]) for row in result["summary"]}


def test_the_defaults_are_the_papers():
    assert command.STUDIES == STUDIES
    recipe, plan = study_settings("corruption", "paper")
    assert (recipe.learning_rate, recipe.epochs, recipe.batch_size) == (3e-5, 2, 24)
    assert (recipe.max_tokens, recipe.stride, plan.seeds) == (384, 128, 3)
    assert (plan.sizes[0], plan.sizes[-1], len(plan.checkpoints) + 1) == (500, 8000, 18)
    with pytest.raises(ValueError, match="seeds must be above 0"):
        study_settings("types", "reduced", seeds=0)


@pytest.mark.parametrize("shape", ["bert", "roberta"])
def test_windows_cover_a_long_context_and_find_its_answer(shape):
    tokenizer = tiny.tokenizer(shape)
    context = "the dam holds water " * 20 + awkward.BROKEN + " in 1910 " + "and it was " * 20
    found = list(windows(flat_row(context, "When was it " * 30, "1910"), tokenizer, 64, 8))
    assert max(len(window.inputs["input_ids"]) for window in found) == 64
    covered = {at for w in found for start, end in w.offsets.tolist() for at in range(start, end)}
    assert all(at in covered for at, letter in enumerate(context) if letter.isalnum())
    assert {bool(window.answer) for window in found} == {True, False}
    for window in filter(lambda window: window.answer, found):
        logits, labeled = np.zeros((2, 64)), window.labeled()
        logits[[0, 1], [labeled["start_positions"], labeled["end_positions"]]] = 1
        assert context[slice(*best_span(window, logits)[1:])] == "1910"


@given(st.integers(0, 29), st.integers(1, 5), st.integers(1, 40))
def test_a_crop_holds_its_answer(first, length, size):
    words = [f"w{number}x" for number in range(30)]
    answer = " ".join(words[first : first + length])[1:]
    (row,) = cropped([flat_row(" ".join(words), "What?", answer)], size)
    assert row["answers"] == flat_row(row["context"], "", answer)["answers"]
    assert len(row["context"].split()) == min(max(size, len(answer.split())), 30)


def test_no_article_is_in_both_splits():
    train, dev = split_by_article(study_rows([*made_up(10), flat_row("Rain.", "Unanswerable?")]))
    assert (len(train), len(dev)) == (16, 4)
    assert not {row["title"] for row in train} & {row["title"] for row in dev}


def test_a_reader_learns(recipe, tmp_path):
    rows = [row for row in made_up(60) if row["question"] == "Who?"]
    workshop = Workshop(tmp_path, StudyReader(replace(recipe, epochs=5), "cpu"))
    assert set(workshop.scores("who", rows[:48], 0, {"dev": rows[48:]})["dev"]) == {(100, 100)}


def test_a_stopped_reader_ends_as_an_unbroken_one(recipe, tmp_path, monkeypatch):
    class Stop(TrainerCallback):
        def on_step_begin(self, args, state, control, **kwargs):
            steps.append(state.global_step)
            if len(steps) == 4:
                raise KeyboardInterrupt

    monkeypatch.setattr(readers, "SAVE_STEPS", 2)
    reader, rows, steps = StudyReader(recipe, "cpu"), made_up(12), []
    with pytest.raises(KeyboardInterrupt):
        reader.train(rows, 1, tmp_path / "stopped", [Stop()])
    resumed = reader.train(rows, 1, tmp_path / "stopped", [Stop()])
    assert steps == [0, 1, 2, 3, 2, 3, 4, 5]
    unbroken = reader.train(rows, 1, tmp_path / "unbroken")
    torch.testing.assert_close(resumed.state_dict(), unbroken.state_dict())


def test_types(study, trainings):
    result, messages = study("types", "--sizes", 4, 8, 99)
    assert cells(result) == {(a, b) for a in ("HUM", "NUM") for b in ("HUM", "NUM", "all")}
    assert [(len(rows), len({row["question"][:3] for row in rows})) for rows in trainings] == [
        (4, 1),
        (8, 1),
    ] * 2
    assert "HUM has 16 training questions: no reader of 99" in messages


def test_overlap(study, trainings):
    result, _ = study("overlap", "--sizes", 8)
    assert len(cells(result)) == 4 * 5
    asked = [{row["question"][:3] for row in rows} for rows in trainings]
    assert asked[:2] == [{"Whe"}, {"Who"}]  # "Who?" shares no word with its context.


def test_the_tables_share_a_reader_and_are_not_run_twice(study, trainings):
    context, _ = study("context")
    assert len(cells(context)) == 4
    assert {row["context"].count(".") for row in trainings[1]} == {1}
    corruption, _ = study("corruption", "--seeds", 1)
    expected = {("original", "original")}
    for name in CORRUPTIONS:
        expected |= {("original", name), (name, "original"), (name, name)}
    assert (cells(corruption), len(trainings)) == (expected, 2 + 3)
    assert study("corruption", "--seeds", 1, "--overwrite")[0] == corruption
    assert len(trainings) == 5


def test_seeds_are_averaged(study):
    result, _ = study("context", "--seeds", 2, "--train-size", 8)
    f1 = [r["f1"] for r in result["runs"] if r["trained_on"] == r["tested_on"] == "original"]
    assert (len(f1), result["summary"][0]["f1"]) == (2, pytest.approx(sum(f1) / 2))


def test_representations(study, trainings):
    result, _ = study("representations", "--checkpoints", 0, 2, 99)
    assert [run["step"] for run in result["runs"]] == [0, 2, 4]
    shapes = {role: np.shape(points) for role, points in result["runs"][0]["points"].items()}
    assert shapes == dict.fromkeys(["question", "context", "answer"], (8, 2))
    assert result["summary"][0]["question_from_context"] > 50  # BERT's segment vectors.


def test_too_little_data_gets_one_line(cli, tmp_path, backbones):
    options = ("-o", tmp_path / "out", "--backbone", backbones["bert"])
    status, _, messages = cli("study", "overlap", write_lines(tmp_path / "a", made_up(5)), *options)
    assert (status, "give smaller --sizes" in messages) == (2, True)
    assert (
        "give --dev"
        in cli("study", "context", write_lines(tmp_path / "b", made_up(1)), *options)[2]
    )
