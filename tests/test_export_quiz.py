import random
import re

import lxml.html
import pandas as pd
import pytest
from anki.collection import Collection, ImportAnkiPackageRequest
from hypothesis import given
from hypothesis import strategies as st
from pygiftparser import gift, parser

from hf_scope.formats.exports.wrong_numbers import wrong_numbers
from hf_scope.questions.distractors import Distractors
from support import awkward
from support.parts import Oracle
from test_exports import MILL, export, pair

NO_ANSWER = Oracle(lambda question, context: None)
ODD = "<b>a</b> &amp; {{c2::x}} {=b~c#d} [sound:e.mp3] \\n \\(f\\) :: -> // “é”"
TOWERS = (
    "Henry Winstanley built the first tower near Plymouth. John Rudyerd built the second tower. "
    "John Smeaton and James Douglass both worked on the third tower. Smeaton came from England. "
    "Mary Collins painted the tower in France. Peter Walker sold the tower to Microsoft."
)


def odd_pairs():
    context = f"The {ODD} pump of Orla moves 40 litres."
    own = {"metadata": {"team": ODD}, "source": "north/{a}.txt", "page": 3}
    return [pair(context, "40 litres", f"[html]What does {ODD} move?", **own), pair(title="Mills")]


def shown(markup):
    page = lxml.html.fragment_fromstring(markup, create_parent=True)
    assert not page.xpath(".//b")
    return page.text_content()


def unescaped(text):
    return re.sub(r"\\([~=#{}:])", r"\1", text)


def table(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False).to_dict("records")


def anki_cards(folder, *decks):
    collection = Collection(str(folder / "collection.anki2"))
    try:
        for deck in decks:
            collection.import_anki_package(ImportAnkiPackageRequest(package_path=str(deck)))
        cards = [collection.get_card(id) for id in collection.find_cards("", order="c.due")]
        assert not any(card.answer_av_tags() for card in cards)
        return [
            {"front": shown(c.question()), "back": shown(c.answer()), **c.note()}
            | {"deck": collection.decks.name(c.did)}
            for c in cards
        ]
    finally:
        collection.close()


@pytest.mark.parametrize("kind", ["choice", "cloze", "cloze-choice"])
def test_anki_imports_the_deck(tmp_path, kind):
    pairs, deck = odd_pairs(), tmp_path / "Pumps.apkg"
    export(pairs, deck, "anki", "--quiz", kind, reader=NO_ANSWER)
    odd, plain = anki_cards(tmp_path, deck, deck)
    asked = (
        pairs[0].question if kind == "choice" else pairs[0].context.replace("40 litres", "[...]")
    )
    assert asked in odd["front"] and "40 litres" in odd["back"] and odd["deck"] == "Pumps"
    assert "north/{a}.txt, mill.txt, page 3" in odd["back"] and "team" in odd["Metadata"]
    assert "Mills" in plain["front"] and ("1910" in plain["front"]) == (kind != "cloze")
    if kind != "cloze":
        choices = re.findall("<li>(.*?)</li>", plain["Choices"])
        assert len(set(choices)) == 4 and f"{'ABCD'[choices.index('1910')]}. 1910" in plain["back"]


@pytest.mark.parametrize("kind", ["choice", "cloze", "cloze-choice"])
def test_a_gift_parser_reads_the_quiz(tmp_path, kind):
    pairs = odd_pairs()
    export(pairs, tmp_path / "quiz.gift", "gift", "--quiz", kind, reader=NO_ANSWER)
    odd, plain = parser.parse((tmp_path / "quiz.gift").read_text(encoding="utf-8")).questions
    asked = (
        pairs[0].question if kind == "choice" else pairs[0].context.replace("40 litres", "_____")
    )
    assert shown(odd.text.removeprefix("[html]")) == asked
    for question, answer in ((odd, "40 litres"), (plain, "1910")):
        options = question.answer.options
        assert type(question.answer) is (
            gift.Short if kind == "cloze" else gift.MultipleChoiceRadio
        )
        assert len({option.text for option in options}) == (1 if kind == "cloze" else 4)
        assert [option.text for option in options if option.percentage] == [answer]


def test_gift_syntax_in_an_answer_stays_text(tmp_path):
    answers = ["%50% <i>of {a=b}", "[plain] 7:15 ~ #2"]
    pairs = [pair(f"The gauge reads {a} at dawn.", a, f"What reads {len(a)}?") for a in answers]
    export(pairs, tmp_path / "quiz", "gift", "--choices", "2", reader=NO_ANSWER)
    questions = parser.parse((tmp_path / "quiz").read_text(encoding="utf-8")).questions
    rights = [o.text for q in questions for o in q.answer.options if o.percentage]
    assert [shown(unescaped(text)) for text in rights] == answers
    assert not any(o.text[0] in "%[" for q in questions for o in q.answer.options)

    typed = [pair("The ferry board shows 7:15 & <8> to all.", "7:15 & <8>")]
    typed += [pair(f"The sign {n} of Skarn says {a} now.", a) for n, a in enumerate(["a->b", "C*"])]
    assert "2 not_typable" in export(typed, tmp_path / "quiz", "gift", "--quiz", "cloze")
    (question,) = parser.parse((tmp_path / "quiz").read_text(encoding="utf-8")).questions
    assert unescaped(question.answer.options[0].text) == "7:15 & <8>"


def test_pandas_reads_the_csv_and_no_cell_is_a_formula(tmp_path):
    formula = pair(
        "The gauge fell to -40 degrees at Skarn.",
        "-40 degrees",
        '=HYPERLINK("x";"y"), how cold?',
        title="@SUM(A1)",
        source="+notes.txt",
    )
    pairs = [formula, *odd_pairs()]
    export(pairs, tmp_path / "quiz.csv", "csv", "--choices", "3", reader=NO_ANSWER)
    first, *others = rows = table(tmp_path / "quiz.csv")
    assert not [cell for row in rows for cell in row.values() if re.match("[=+@-]", cell)]
    assert (first["question"], first["answer"]) == (f"'{formula.question}", "'-40 degrees")
    assert [row["question"] for row in others] == [p.question for p in pairs[1:]]
    assert all(row[row["correct"]] == row["answer"] and "D" not in row for row in rows)


def test_the_right_answer_has_no_fixed_place_or_rank(tmp_path):
    pairs = [pair(question=f"When did Mill {n} open?") for n in range(60)]
    for name, seed in {"a": 0, "b": 0, "c": 1}.items():
        export(pairs, tmp_path / name, "csv", reader=NO_ANSWER, seed=seed)
    rows = table(tmp_path / "a")
    assert rows == table(tmp_path / "b") != table(tmp_path / "c")
    assert {row["correct"] for row in rows} == set("ABCD")
    assert {sorted(row[c] for c in "ABCD").index("1910") for row in rows} == {0, 1, 2, 3}


def test_a_cloze_hides_its_own_answer_and_can_be_solved(tmp_path):
    pairs = [
        pair(answer="barley"),
        pair(awkward.WRAPPED, "Velmouth", title="A history of Velmouth"),
        pair("The Skarn ferry leaves Skarn at dawn.", "Skarn"),
        pair("In 1910.", "1910"),
        pair(answer="barley", question="Again?"),
    ]
    summary = export(pairs, tmp_path / "quiz", "csv", "--quiz", "cloze")
    assert [(row["lead"], row["question"]) for row in table(tmp_path / "quiz")] == [
        ("", MILL.replace("barley", "_____")),
        ("", "Brindle & Oake opened a copper foundry in _____ in 1874."),
    ]
    assert all(f"1 {c}" in summary for c in ("gives_answer_away", "no_clue", "repeated_question"))


def test_a_question_that_needs_its_passage(tmp_path):
    def asks(question, title):
        return pair(question=question, title=title, flags=["needs_context"])

    pairs = [asks("When did the mill open?", "Velmouth"), asks("When did it open?", "Velmouth")]
    pairs += [asks("When did the work start?", None)]
    assert "2 needs_context" in export(pairs, tmp_path / "quiz", "csv", reader=NO_ANSWER)
    assert [row["lead"] for row in table(tmp_path / "quiz")] == ["Velmouth"]
    export(pairs, tmp_path / "quiz", "csv", "--with-passage", reader=NO_ANSWER)
    assert [row["lead"] for row in table(tmp_path / "quiz")] == [MILL] * 3


def test_a_question_with_too_few_distractors_is_counted(tmp_path):
    pairs = [pair(), pair(answer="Orla Brindle", question="Who founded the Velmouth mill?")]
    summary = export(pairs, tmp_path / "quiz", "csv", reader=NO_ANSWER)
    assert summary.startswith("1 question ") and "1 too_few_distractors" in summary


def finds(*names):
    """A reader that gives the first of these that the context holds."""

    def answer(question, context):
        found = (re.search(name, context) for name in names)
        return next((match.span() for match in found if match), None)

    return Oracle(answer)


def test_distractors_are_other_names_of_the_same_kind():
    asked = pair(TOWERS, "John Smeaton", "Who worked on the third tower after Henry Winstanley?")
    found = Distractors([asked], None, NO_ANSWER, 0).find(asked, 7)
    assert sorted(found) == ["John Rudyerd", "Mary Collins", "Peter Walker"]


def test_what_the_reader_accepts_or_finds_absurd_is_no_distractor():
    asked = pair(TOWERS, "John Smeaton", "Who worked on the third tower?")
    elsewhere = pair("Anna Fischer worked there too.", "Anna Fischer", document_id="other")
    in_the_gap = r"(?:John Rudyerd|Henry Winstanley|Anna Fischer|Mary Collins)(?= and James)"
    reader = finds("John Smeaton", in_the_gap, "Mary Collins", "Anna Fischer")
    found = Distractors([asked, elsewhere], None, reader, 0).find(asked, 7)
    assert sorted(found) == ["Henry Winstanley", "John Rudyerd"]


def test_a_number_that_the_reader_accepts_is_no_distractor():
    asked = pair("Orla has three mills. Some say that she has four.", "three", "How many mills?")
    assert "four" in Distractors([asked], None, NO_ANSWER, 0).find(asked, 7)
    assert "four" not in Distractors([asked], None, finds("three", "four"), 0).find(asked, 7)


@pytest.mark.parametrize(
    ("answer", "shape"),
    [
        ("1910", r"1[89]\d\d"),
        ("the 1920s", r"the \d{3}0s"),
        ("1914–18", r"(1[89]\d\d)–\d\d"),
        ("3 March 1921", r"3 March 1[89]\d\d"),
        ("March 27", r"March 2[2-8]"),
        ("50,000", r"\d{2,3},000"),
        ("$2.50", r"\$\d+\.\d\d"),
        ("91%", r"\d\d%"),
        ("90 million litres", r"\d+0 million litres"),
        ("7:15", r"([1-9]|1[0-2]):15"),
        ("the 19th century", r"the (1\dth|20th|21st) century"),
        ("1 day", r"[2-8] days"),
        ("3 days", r"([2-9]|10) days"),
        ("Five years", r"[A-Z][a-z]+ years"),
        ("in June", r"in [A-Z][a-z]+"),
        ("winter", r"spring|summer|autumn"),
    ],
)
def test_a_wrong_number_is_written_like_the_right_one(answer, shape):
    wrong = wrong_numbers(answer, "", random.Random(0))
    assert len(wrong) >= 3 and answer not in wrong
    assert [text for text in wrong if not re.fullmatch(shape, text)] == []


@pytest.mark.parametrize("answer", ["one of the largest", "MPEG-2", "royal jelly", "H2O"])
def test_what_is_no_number_is_not_changed(answer):
    assert wrong_numbers(answer, "", random.Random(0)) == []


@given(st.integers(2, 10**7))
def test_a_bound_moves_only_to_where_it_is_false(number):
    def values(answer, before):
        wrong = wrong_numbers(answer, before, random.Random(0))
        return [int(text.split()[-1]) for text in wrong]

    assert all(value > number for value in values(f"more than {number}", ""))
    assert all(value < number for value in values(str(number), "It has fewer than "))


@given(st.lists(st.sampled_from([*"0159,.:-–% s", "th", "1999", "May", "two", "ſ", "٣"])))
def test_any_text_gives_distinct_other_answers(parts):
    wrong = wrong_numbers("".join(parts), "", random.Random(0))
    assert len({"".join(parts), *wrong}) == len(wrong) + 1


def test_awkward_texts_give_a_quiz(tmp_path):
    texts = [awkward.WRAPPED, awkward.SYMBOLS, awkward.MARKERS, awkward.BROKEN, *awkward.FOREIGN]
    texts += [awkward.HEADED, f"{awkward.ONE_WORD[:1500]} is the key of Skarn."]
    pairs = [
        pair(text, word[0], f"What is at Place {number} {word.start()}?", document_id=str(number))
        for number, text in enumerate(texts)
        for word in re.finditer(r"\w+|\S", text)
    ]
    summary = export(pairs, tmp_path / "quiz", "csv", "--choices", "2", reader=NO_ANSWER)
    rows = table(tmp_path / "quiz")
    assert f"left out: {len(pairs) - len(rows)} too_few_distractors" in summary
    assert {"1874", "17", "1998"} <= {row["answer"] for row in rows}
    assert all(row["A"] and row["B"] and row["A"] != row["B"] for row in rows)
