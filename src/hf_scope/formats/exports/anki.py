"""An Anki package, by way of genanki."""

import html
import json
import re
import sqlite3
import zipfile
from contextlib import closing
from hashlib import sha256
from itertools import count
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory
from time import time
from typing import Any

from hf_scope.backends.extras import import_extra
from hf_scope.formats.exports import FORMAT_VERSION
from hf_scope.formats.exports.output import encodable, to_json, whole_file
from hf_scope.formats.exports.passages import citation
from hf_scope.formats.exports.quiz import Item

_FIELDS = ("Text", "Lead", "Choices", "Answer", "Evidence", "Source", "Metadata")
# Anki acts on "{{c1::", "::", "[sound:", "[latex]" and "\(" wherever they are.
_MARKUP = re.compile(r"[{}:\[\]\\]")
_CSS = """\
.card { font: 20px/1.5 sans-serif; max-width: 36em; margin: 1em auto; }
.aside { font-size: 16px; opacity: 0.7; }
.cloze, .answer { font-weight: bold; }
"""
_FRONT = '<p class="aside">{{Lead}}</p><p>%s</p>{{Choices}}'
_BACK = '<hr id="answer"><p class="answer">{{Answer}}</p><p class="aside">%s{{Source}}</p>'


def write_anki(items: list[Item], path: Path) -> None:
    """The deck is named after the file. Importing a newer export updates its notes in place."""
    genanki = import_extra("genanki", "quiz")
    name = encodable(path.stem)
    deck = genanki.Deck(_number(name), name, f"hf-scope quiz, format version {FORMAT_VERSION}")
    models = {cloze: _model(genanki, cloze) for cloze in (False, True)}
    for place, item in enumerate(items):
        guid = genanki.guid_for(encodable(item.pair.id), item.kind)
        deck.add_note(
            genanki.Note(models[item.after is not None], _fields(item), guid=guid, due=place)
        )
    with whole_file(path) as draft:
        _pack(genanki.Package(deck), draft)


def _pack(package: Any, path: Path) -> None:
    """genanki's `write_to_file` would leave a copy of the quiz among the temporary files."""
    with TemporaryDirectory() as scratch, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as apkg:
        collection, now = Path(scratch, "collection.anki2"), time()
        with closing(sqlite3.connect(collection)) as database, database:
            package.write_to_db(database.cursor(), now, count(int(now * 1000)))
        apkg.write(collection, collection.name)
        apkg.writestr("media", json.dumps({}))


def _model(genanki: Any, cloze: bool) -> Any:
    name = f"hf-scope {'cloze' if cloze else 'question'} {FORMAT_VERSION}"
    front = _FRONT % ("{{cloze:Text}}" if cloze else "{{Text}}")
    back = front + _BACK % ("" if cloze else "{{Evidence}}<br>")
    return genanki.Model(
        _number(name),
        name,
        fields=[{"name": field} for field in _FIELDS],
        templates=[{"name": "Card", "qfmt": front, "afmt": back}],
        css=_CSS,
        model_type=genanki.Model.CLOZE if cloze else genanki.Model.FRONT_BACK,
    )


def _fields(item: Item) -> list[str]:
    text, answer, choices = _html(item.text), _html(item.answer), ""
    if item.after is not None:
        text += "{{c1::" + answer + "}}" + _html(item.after)
    if item.choices:
        choices = f'<ol type="A">{"".join(f"<li>{_html(c)}</li>" for c in item.choices)}</ol>'
        answer = f"{ascii_uppercase[item.choices.index(item.answer)]}. {answer}"
    notes = item.evidence, citation(item.pair), to_json(item.pair.metadata)
    return [text, _html(item.lead), choices, answer, *map(_html, notes)]


def _html(text: str) -> str:
    return _MARKUP.sub(lambda match: f"&#{ord(match[0])};", html.escape(text, quote=False))


def _number(name: str) -> int:
    """An id in the range that genanki asks for."""
    return 2**30 + int(sha256(name.encode()).hexdigest(), 16) % 2**30
