import json
import random
from collections import Counter
from dataclasses import replace

import datasets
import huggingface_hub
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from hf_scope import load_dataset
from hf_scope.formats.exports.splits import share_out
from hf_scope.text.records import Chunk
from support import awkward, tiny
from support.parts import Oracle
from support.servers import Hub, serve
from test_exports import export, files, pair, rows

NO_ANSWER = Oracle(lambda question, context: None)
# What evaluate's squad_v2 metric declares for its references, and encodes each with.
SQUAD_V2_REFERENCES = datasets.Features(
    id=datasets.Value("string"),
    answers=datasets.Sequence(
        {"text": datasets.Value("string"), "answer_start": datasets.Value("int32")}
    ),
)


def prose(seed, length=60):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(5000)}" for _ in range(length))


def fact(document, number=0, filler=None, **fields):
    year = str(random.Random(f"{document} {number}").randrange(10**6, 10**7))
    return pair(
        f"{filler or prose(f'{document} {number}')}. Mill {document} opened in {year}.",
        year,
        f"When did Mill {document} {number} open?",
        document_id=str(document),
        passage_id=f"{document}#{number}",
        context_start=1000 * number,
        **fields,
    )


def squad_rows(path):
    """As the Hub's SQuAD loader flattens the official file."""
    return [
        {"id": qa["id"], "title": article["title"], "context": paragraph["context"]}
        | {"question": qa["question"], "impossible": qa.get("is_impossible")}
        | {"answers": {key: [a[key] for a in qa["answers"]] for key in ("text", "answer_start")}}
        for article in json.loads(path.read_text(encoding="utf-8"))["data"]
        for paragraph in article["paragraphs"]
        for qa in paragraph["qas"]
    ]


def sides(folder):
    return {row["document_id"]: p.stem for p in folder.glob("*.jsonl") for row in rows(p)}


def qa_features(examples, tokenizer):
    """The usual recipe: windows over the context, labelled 0 where they lack the answer."""
    encoded = tokenizer(
        [example["question"] for example in examples],
        [example["context"] for example in examples],
        truncation="only_second",
        max_length=128,
        stride=32,
        padding="max_length",
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    labels, found = [], {}
    for window, index in enumerate(encoded["overflow_to_sample_mapping"]):
        example, places = examples[index], (None, None)
        if example["answers"]["text"]:
            start = example["answers"]["answer_start"][0]
            ends = start, start + len(example["answers"]["text"][0]) - 1
            places = [encoded.char_to_token(window, at, sequence_index=1) for at in ends]
        labels.append((0, 0) if None in places else places)
        if None not in places:
            first, last = (encoded["offset_mapping"][window][place] for place in places)
            found[example["id"]] = [example["context"][first[0] : last[1]]]
    inputs = {name: torch.tensor(encoded[name]) for name in ("input_ids", "attention_mask")}
    starts, stops = torch.tensor(labels).T
    return inputs | {"start_positions": starts, "end_positions": stops}, found


@pytest.mark.parametrize("format", ["squad", "squad2", "parquet"])
def test_transformers_trains_on_it_and_the_metric_takes_it(tmp_path, format):
    texts = {awkward.WRAPPED: "Velmouth", awkward.SYMBOLS: "Łąka", awkward.BROKEN: "12"}
    texts[f"{prose(0, 40)} {awkward.TWO_YEARS}"] = "bakery"
    pairs = [
        pair(text, answer, f"What is Item {n}?", document_id=str(n), metadata={f"own{n}": n})
        for n, (text, answer) in enumerate(texts.items())
    ]
    extra = ["--unanswerable", "0.33"] if format == "parquet" else []
    export(pairs, tmp_path / "out", format, *extra, reader=NO_ANSWER)
    if format == "parquet":
        examples = datasets.load_dataset(str(tmp_path / "out"))["train"].to_list()
    else:
        examples = squad_rows(tmp_path / "out")
        assert datasets.load_dataset("json", data_files=str(tmp_path / "out"), field="data")
    assert len({example["id"] for example in examples}) == (4 if format == "squad" else 6)

    inputs, found = qa_features(examples, tiny.tokenizer("roberta"))
    assert found == {p.id: p.answers["text"] for p in pairs}
    model = transformers.AutoModelForQuestionAnswering.from_config(tiny.encoder_config("roberta"))
    assert model(**inputs).loss.isfinite()

    references = [{"id": example["id"], "answers": example["answers"]} for example in examples]
    assert [SQUAD_V2_REFERENCES.encode_example(row) for row in references] == references
    assert datasets.Dataset.from_list(references, SQUAD_V2_REFERENCES).to_list() == references


def test_squad_names_its_version_and_marks_what_is_impossible(tmp_path):
    pairs = [fact("a", number) for number in range(4)]
    export(pairs, tmp_path / "1.json", "squad")
    summary = export(pairs, tmp_path / "2.json", "squad2", reader=NO_ANSWER)
    assert [rows(tmp_path / name)[0]["version"] for name in ("1.json", "2.json")] == ["1.1", "v2.0"]
    assert {row["impossible"] for row in squad_rows(tmp_path / "1.json")} == {None}
    kinds = Counter(
        (row["impossible"], len(row["answers"]["text"])) for row in squad_rows(tmp_path / "2.json")
    )
    assert kinds == {(False, 1): 4, (True, 0): 2} and "2 unanswerable (" in summary


def test_parquet_has_a_card_and_the_callers_fields(tmp_path):
    pairs = [fact(n, metadata={"team": n} if n % 2 else {"tags": ["é"]}) for n in range(10)]
    export(pairs, tmp_path, "parquet", "--split", "80,10,10")
    splits = datasets.load_dataset(str(tmp_path))
    assert splits.num_rows == {"train": 8, "validation": 1, "test": 1}
    saved = {r["source"]: json.loads(r["metadata"]) for split in splits.values() for r in split}
    assert saved == {p.source: p.metadata for p in pairs}
    card = huggingface_hub.DatasetCard.load(tmp_path / "README.md")
    assert card.data["hf_scope_format_version"] == 1 and "| train | 8 | 0 | 8 | 8 |" in card.text


def test_an_extractor_can_be_trained_on_the_parquet_folder(tmp_path):
    pairs = [fact(n) for n in range(10)]
    with pytest.raises(FileNotFoundError, match="an exported Parquet folder"):
        load_dataset(tmp_path)
    export(pairs, tmp_path, "parquet", "--split", "80,10,10")
    splits = load_dataset(tmp_path)
    assert splits.num_rows == {"train": 8, "validation": 1, "test": 1}
    spans = {row["context"]: row["spans"] for split in splits.values() for row in split}
    assert spans == {p.context: [tiny.span(p.context, p.answers["text"][0])] for p in pairs}
    assert load_dataset(tmp_path / "data/test.parquet")["train"][:] == splits["test"][:]


def test_a_chat_template_takes_the_messages(tmp_path):
    pairs = [fact("a", metadata={"team": 1}), fact("b", metadata={"team": "x", "more": [2]})]
    export(pairs, tmp_path / "chat.jsonl", "chat", "--unanswerable", "0.33", reader=NO_ANSWER)
    chats = datasets.load_dataset("json", data_files=str(tmp_path / "chat.jsonl"))["train"]
    template = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}"
    first, _, unanswerable = tiny.tokenizer("bert").apply_chat_template(
        list(chats["messages"]), chat_template=template, tokenize=False
    )
    assert first.startswith("<user>") and pairs[0].context in first
    assert first.endswith(f"{pairs[0].question}<assistant>{pairs[0].answers['text'][0]}")
    assert unanswerable.endswith("<assistant>The passage does not say.")


def test_unanswerable_questions_come_from_neighbours_on_the_same_side(tmp_path):
    pairs = [fact(document, number) for document in "abcd" for number in range(8)]
    random.Random(0).shuffle(pairs)
    export(pairs, tmp_path, "squad2", "--split", "50,50", reader=NO_ANSWER)
    asked, passages = {p.question: p for p in pairs}, {p.context: p for p in pairs}
    for name in ("train.json", "test.json"):
        examples = squad_rows(tmp_path / name)
        moved = [row for row in examples if row["impossible"]]
        assert len({row["question"] for row in moved}) == len(moved) == 8
        for row in moved:
            home, host = asked[row["question"]], passages[row["context"]]
            assert home.document_id == host.document_id
            assert 0 < abs(home.context_start - host.context_start) <= 2000


def test_a_question_that_the_neighbour_answers_is_refused(tmp_path):
    pairs = [
        pair("The mill opened in 1910.", "1910", "When did Orla's mill open?", document_id="a"),
        pair("Since 1910 it has had a weir.", "weir", "What has Orla built?", document_id="b"),
    ]
    eager = Oracle(lambda question, context: (0, 3))
    summary = export(pairs, tmp_path / "out", "squad2", "--unanswerable", "0.5", reader=eager)
    assert not any(row["impossible"] for row in squad_rows(tmp_path / "out"))
    assert "0 unanswerable of 2 wanted" in summary
    assert "1 answer_in_passage" in summary and "1 reader_answers" in summary


def test_a_repeated_passage_is_exported_once_and_ties_no_documents(tmp_path):
    notice = "All rights in this handbook stay with the Velmouth Water Board."
    pairs = [fact(document) for document in "ab"]
    pairs += [pair(notice, "Velmouth", document_id="a", passage_id="a#1")]
    pairs += [pair(notice.replace(" ", "\n", 2), "Velmouth", document_id="b", passage_id="b#1")]
    summary = export([*pairs, pairs[0]], tmp_path, "chat", "--split", "50,50")
    assert all(n in summary for n in ("3 questions", "1 repeated_passage", "1 repeated_id"))
    assert sorted(sides(tmp_path).values()) == ["test", "train"]


@pytest.mark.parametrize("seed", range(4))
def test_near_duplicates_share_a_side(tmp_path, seed):
    def chunk(document, number, text):
        place = {"source": document, "title": None, "page": None, "start": 0, "metadata": {}}
        return Chunk(id=f"{document}#{number}", document_id=document, text=text, **place)

    pairs, corpus = [], []
    for n in range(6):
        edited = prose(n).split()
        edited[10::20] = ["new"] * 3
        # A long document with an edited excerpt, and two copies that gave pairs in other places.
        pairs += [fact(f"long{n}", 0, prose(n)), fact(f"long{n}", 1), fact(f"long{n}", 2)]
        pairs += [fact(f"excerpt{n}", 0, " ".join(edited)), fact(f"one{n}"), fact(f"two{n}")]
        corpus += [chunk(f"{d}{n}", k, prose(f"{n} {k}")) for d in ("one", "two") for k in range(9)]
    export(pairs, tmp_path, "chat", "--split", "50,50", corpus=corpus, seed=seed)
    side = sides(tmp_path)
    assert all(side[f"long{n}"] == side[f"excerpt{n}"] for n in range(6))
    assert all(side[f"one{n}"] == side[f"two{n}"] for n in range(6))
    assert 16 <= len(rows(tmp_path / "test.jsonl")) <= 20


def test_split_by_a_field(tmp_path):
    pairs = [fact(n, metadata={"Team": n % 10 if n % 20 < 10 else str(n % 10)}) for n in range(40)]
    summary = export([*pairs, fact("stray")], tmp_path, "chat", "--split-by", "team")
    side = sides(tmp_path)
    assert all(side[str(n)] == side[str(n % 10)] for n in range(40))
    assert len(set(side.values())) == 3 and "1 pair without 'team' split by document" in summary
    with pytest.raises(ValueError, match="'site' among Team, source, title"):
        export(pairs, tmp_path, "chat", "--split-by", "site")


def test_the_seed_decides_the_split(tmp_path):
    pairs = [fact(n) for n in range(30)]
    for name, seed in {"a": None, "b": 0, "c": 1}.items():
        export(pairs, tmp_path / name, "chat", "--split", "0.5,0.5", seed=seed)
    assert files(tmp_path / "a") == files(tmp_path / "b") != files(tmp_path / "c")


def test_rows_of_two_files_may_share_an_id(tmp_path):
    other = replace(fact("b"), document_id="a", passage_id="a#0")
    export([fact("a"), other], tmp_path / "out", "squad")
    assert [article["source"] for article in rows(tmp_path / "out")[0]["data"]] == ["a", "b"]


def test_too_few_documents_for_a_split_are_reported(tmp_path):
    summary = export([fact("a", 0), fact("a", 1)], tmp_path, "chat", "--split", "80,10,10")
    assert "no validation or test split" in summary and sides(tmp_path) == {"a": "train"}


@given(st.lists(st.integers(1, 40), min_size=1, max_size=60), st.integers(0, 9))
def test_groups_stay_whole_and_shares_are_met(sizes, seed):
    groups = [[number] * size for number, size in enumerate(sizes)]
    shares = {"train": 0.8, "validation": 0.1, "test": 0.1}
    splits = share_out(groups, shares, seed)
    assert sorted(n for split in splits.values() for n in set(split)) == list(range(len(sizes)))
    assert sum(map(len, splits.values())) == sum(sizes) and len(splits) == min(len(sizes), 3)
    assert all(abs(len(splits[n]) - shares[n] * sum(sizes)) <= 2 * max(sizes) for n in splits)


@pytest.fixture
def use_hub(monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    return lambda url: monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", url)


def test_a_push_is_private_and_holds_only_the_export(tmp_path, use_hub):
    (tmp_path / "secrets.txt").write_text("Mine.")
    hub = Hub()
    with serve(hub) as url:
        use_hub(url)
        summary = export([pair()], tmp_path, "parquet", "--push-to-hub", "team/qa")
        export([pair()], tmp_path, "parquet", "--push-to-hub", "team/open", "--public")
    assert f"pushed to {url}/datasets/team/qa" in summary
    assert [(r["type"], r["visibility"]) for r in hub.created] == [
        ("dataset", "private"),
        ("dataset", "public"),
    ]
    names = ("README.md", "data/train.parquet")
    assert hub.repos["team/qa"] == {name: (tmp_path / name).read_bytes() for name in names}


def test_a_refused_push_keeps_the_folder(tmp_path, use_hub):
    with serve(lambda *request: (401, {"error": "Invalid token"}, {})) as url:
        use_hub(url)
        with pytest.raises(OSError, match="is written, but the push to team/qa failed"):
            export([pair()], tmp_path, "parquet", "--push-to-hub", "team/qa")
    assert (tmp_path / "data/train.parquet").exists()
