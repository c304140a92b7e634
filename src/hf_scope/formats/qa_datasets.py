"""Read extractive QA data sets: SQuAD's JSON, MRQA, and rows of spans or of flat pairs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hf_scope.formats.files import file_kind, numbered_lines, parse_json, read_text
from hf_scope.formats.readers.arrow_rows import parquet_rows
from hf_scope.formats.readers.rows import Row
from hf_scope.text.records import span_offsets


@dataclass(frozen=True)
class Question:
    """`answers` are spans as the file gives them, not yet checked. Bare spans have no `text`."""

    id: str
    text: str
    answers: list[dict[str, Any]]


@dataclass(frozen=True)
class Paragraph:
    id: str
    title: str
    context: str
    questions: list[Question]


def read_paragraphs(path: str | Path) -> Iterator[Paragraph]:
    if file_kind(path) == ".parquet":
        return _row_paragraphs(parquet_rows(str(path), needs_text=False), "row")
    if file_kind(path) == ".jsonl":
        return _row_paragraphs(_json_lines(path), "line")
    return _squad_paragraphs(path)


def read_span_rows(path: str | Path) -> Iterator[dict[str, Any]]:
    """A row for each paragraph, with its distinct answers as `spans`."""
    for paragraph in read_paragraphs(path):
        offsets = {
            span
            for question in paragraph.questions
            for span in span_offsets(question.answers, paragraph.context, f"{path}, {question.id}")
        }
        yield span_row(paragraph.id, paragraph.title, paragraph.context, offsets)


def span_row(id: str, title: str, context: str, offsets: set[tuple[int, int]]) -> dict[str, Any]:
    spans = [{"text": context[s:e], "start": s, "end": e} for s, e in sorted(offsets)]
    return {"id": id, "title": title, "context": context, "spans": spans}


@contextmanager
def expecting(layout: str, where: str) -> Iterator[None]:
    """Report a missing or mistyped field as a fault of the file."""
    try:
        yield
    except KeyError as error:
        raise ValueError(f"{where}: expected {layout}, but {error} is missing") from None
    except (TypeError, AttributeError, IndexError) as error:
        raise ValueError(f"{where}: expected {layout} ({error})") from None


def _squad_paragraphs(path: str | Path) -> Iterator[Paragraph]:
    data = parse_json(read_text(path), str(path))
    with expecting("SQuAD's layout", str(path)):
        articles = list(data["data"])
    for number, article in enumerate(articles):
        with expecting("SQuAD's layout", f"{path}, article {number}"):
            yield from _squad_article(article, number)


def _squad_article(article: Any, number: int) -> Iterator[Paragraph]:
    title = str(article.get("title") or "")
    for index, paragraph in enumerate(article["paragraphs"]):
        questions = [
            Question(
                str(qa.get("id", f"article {number}, paragraph {index}")),
                qa.get("question", ""),
                [_span(answer["text"], answer["answer_start"]) for answer in qa["answers"]],
            )
            for qa in paragraph["qas"]
        ]
        yield Paragraph(f"{title or number}-{index}", title, _context(paragraph), questions)


def _json_lines(path: str | Path) -> Iterator[Row]:
    for number, line in numbered_lines(read_text(path)):
        where = f"{path}, line {number}"
        yield Row(number, where, parse_json(line, where))


def _row_paragraphs(rows: Iterable[Row], unit: str) -> Iterator[Paragraph]:
    flat: dict[str, Paragraph] = {}
    for number, where, row in rows:
        with expecting("a 'context' with 'spans', 'answers' or 'qas'", where):
            if "header" in row:
                continue
            paragraph = _row_paragraph(row, number, f"{unit} {number}")
            if "answers" not in row:
                yield paragraph
            elif flat.setdefault(paragraph.context, paragraph) is not paragraph:
                flat[paragraph.context].questions.extend(paragraph.questions)
    yield from flat.values()


def _row_paragraph(row: Any, number: int, place: str) -> Paragraph:
    context = _context({"context": row["text"]} if "text" in row and "context" not in row else row)
    if "qas" in row:
        questions = [Question(qa["qid"], qa["question"], _mrqa(qa, context)) for qa in row["qas"]]
    elif "answers" in row:
        texts, starts = row["answers"]["text"], row["answers"]["answer_start"]
        if len(texts) != len(starts):
            raise TypeError("'text' and 'answer_start' differ in length")
        answers = list(map(_span, texts, starts))
        questions = [Question(place, row.get("question", ""), answers)]
    else:
        questions = [Question(place, "", row["spans"])]
    name = number if row.get("id") is None else row["id"]
    return Paragraph(str(name), str(row.get("title") or ""), context, questions)


def _mrqa(qa: Any, context: str) -> list[dict[str, Any]]:
    """MRQA's ends are inclusive, and its answer texts are normalised, so offsets decide."""
    places = (place for answer in qa["detected_answers"] for place in answer["char_spans"])
    return [_span(context[start : last + 1], start) for start, last in places]


def _context(row: Any) -> str:
    if not isinstance(context := row["context"], str):
        raise TypeError(f"the text is {type(context).__name__}, not a string")
    return context


def _span(text: str, start: int) -> dict[str, Any]:
    if not isinstance(text, str) or not isinstance(start, int):
        raise TypeError(f"an answer needs a text and a whole offset, not {text!r} and {start!r}")
    return {"text": text, "start": start, "end": start + len(text)}
