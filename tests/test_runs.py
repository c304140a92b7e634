import errno
import io
import json
import signal

import pytest
from filelock import FileLock

from hf_scope.harvest.asking import Asker
from hf_scope.harvest.finding import Finder
from hf_scope_cli import streams
from support import scripted_cli
from support.processes import ROOT, python


@pytest.fixture
def harvest(cli, model_folder, monkeypatch):
    scripted_cli.script(monkeypatch.setattr)
    return lambda *words: cli("harvest", "--model", model_folder, *words)


@pytest.fixture
def rows(tmp_path):
    """Fifty, of which the eighth has no text."""
    texts = [
        f"The mill at Ørsted{'a' * n} opened in {1800 + n}. It had {n} wheels." for n in range(50)
    ]
    texts[7] = None
    path = tmp_path / "rows.jsonl"
    path.write_text("".join(json.dumps({"id": n, "text": t}) + "\n" for n, t in enumerate(texts)))
    return path


def calls_to(worker, monkeypatch, fail_at=None):
    call, seen = worker.__call__, []

    def counted(self, unit):
        if len(seen) == fail_at:
            seen.append(None)
            raise KeyboardInterrupt
        seen.append(unit)
        return call(self, unit)

    monkeypatch.setattr(worker, "__call__", counted)
    return seen


def cut(path, count):
    path.write_bytes(path.read_bytes()[:-count])


def test_a_killed_harvest_resumes_to_the_same_bytes(harvest, rows, model_folder, monkeypatch):
    whole, broken = rows.with_name("whole.jsonl"), rows.with_name("broken.jsonl")
    status, _, messages = harvest(rows, "-o", whole)
    assert status == 1
    assert "rows.jsonl, line 8: 'text' is null" in messages

    words = ("harvest", rows, "-o", broken, "--model", model_folder)
    python("-m", "support.scripted_cli", 20, *words, cwd=ROOT / "tests", status=-signal.SIGKILL)
    assert len(broken.read_bytes().splitlines()) == 40
    cut(broken, 150)
    cut(rows.with_name("broken.jsonl.run") / "journal.jsonl", 9)

    assert "go on with --resume" in harvest(rows, "-o", broken)[2]
    status, _, refusal = harvest(rows, "-o", broken, "--resume", "--min-score", 0.1)
    assert (status, "min_score (was null)" in refusal) == (2, True)
    asked = calls_to(Asker, monkeypatch)
    status, _, resumed = harvest(rows, "-o", broken, "--resume")
    assert (status, len(asked)) == (1, 49 - 19)
    assert broken.read_bytes() == whole.read_bytes()
    assert resumed.replace("resumed; ", "") == messages


@pytest.mark.parametrize(
    "options", [("--total", 30), ("--format", "squad"), ("--format", "text", "--dropped", "d")]
)
def test_every_kind_of_harvest_resumes(harvest, rows, monkeypatch, options):
    monkeypatch.chdir(rows.parent)
    calls_to(Asker, monkeypatch, fail_at=9)
    status, _, messages = harvest(rows, "-o", "broken", *options)
    assert (status, "--resume goes on" in messages) == (130, True)
    assert harvest(rows, "-o", "broken", "--resume", *options)[0] == 1
    harvest(rows, "-o", "whole", *options)
    assert rows.with_name("broken").read_bytes() == rows.with_name("whole").read_bytes() != b""


def test_extract_resumes_after_a_full_disk(cli, model_folder, tmp_path, monkeypatch):
    texts = tmp_path / "texts.jsonl"
    texts.write_text(
        "".join(f'{{"text": "Mill {n} opened{" late" * (n % 7)}."}}\n' for n in range(200))
    )
    words = ("extract", texts, "--model", model_folder, "-o")
    cli(*words, tmp_path / "whole")

    class FullDisk(io.FileIO):
        def write(self, data):
            if self.tell() >= 20_000:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data[: 20_000 - self.tell()])

    with monkeypatch.context() as patch:
        patch.setattr(streams.io, "FileIO", FullDisk)
        status, _, messages = cli(*words, tmp_path / "broken")
    assert (status, (tmp_path / "broken").stat().st_size) == (2, 20_000)
    assert "broken: No space left on device" in messages
    blocks = calls_to(Finder, monkeypatch)
    assert cli(*words, tmp_path / "broken", "--resume")[0] == 0
    assert 0 < sum(map(len, blocks)) < 200
    assert (tmp_path / "broken").read_bytes() == (tmp_path / "whole").read_bytes()


@pytest.mark.parametrize("changed", ["rows.jsonl", "out"])
def test_a_changed_input_or_output_is_left_as_it_is(harvest, rows, changed):
    output = rows.with_name("out")
    harvest(rows, "-o", output)
    path = rows.with_name(changed)
    path.write_bytes(path.read_bytes().replace(b"1830", b"1930"))
    before = output.read_bytes()
    status, _, messages = harvest(rows, "-o", output, "--resume")
    assert (status, "has changed" in messages) == (2, True)
    assert output.read_bytes() == before


def test_an_output_is_replaced_only_when_asked(harvest, rows):
    output = rows.with_name("out")
    output.write_text("mine")
    for words in ((), ("--resume",)):
        assert harvest(rows, "-o", output, *words)[0] == 2
    assert output.read_text() == "mine"
    assert harvest(rows, "-o", output, "--overwrite")[0] == 1
    with FileLock(rows.with_name("out.run") / "lock"):
        assert "another run is writing it" in harvest(rows, "-o", output, "--overwrite")[2]
    output.unlink()
    assert harvest(rows, "-o", output, "--min-score", 0.1)[0] == 1
    assert "--resume needs -o" in harvest(rows, "--resume")[2]


def test_a_later_export_equals_a_direct_one(harvest, cli, rows, monkeypatch):
    monkeypatch.chdir(rows.parent)
    rows.write_text(rows.read_text() + '{"id": "bare", "text": "No numbers here."}\n')
    harvest(rows, "-o", "direct", "--format", "beir")
    harvest(rows, "-o", "pairs.jsonl")
    assert cli("export", "pairs.jsonl", "--format", "beir", "-o", "later")[0] == 0
    assert cli("export", "direct.run/pairs.jsonl", "--format", "beir", "-o", "again")[0] == 0
    rows.with_name("pairs.jsonl").rename("moved.jsonl")
    words = ("export", "moved.jsonl", "--format", "beir", "-o", "reread")
    assert "--corpus INPUT" in cli(*words)[2]
    assert cli(*words, "--corpus", rows)[0] == 1
    for name in ("corpus.jsonl", "queries.jsonl", "qrels/test.tsv"):
        folders = ("direct", "later", "again", "reread")
        assert len({(rows.parent / folder / name).read_bytes() for folder in folders}) == 1
    corpus = (rows.parent / "later/corpus.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["_id"] for line in corpus] == [
        *(str(n) for n in range(50) if n != 7),
        "bare",
    ]


def paragraph(number):
    name = "".join(chr(97 + int(digit)) for digit in str(number))
    facts = (
        f"The yard {name} {part} held {1000 * k + number} casks." for k, part in enumerate("xyz", 1)
    )
    return " ".join(facts) + " Rain fell all day." * 20


def test_a_total_spreads_over_files_and_paragraphs(harvest, tmp_path, monkeypatch):
    (tmp_path / "long.txt").write_text("\n\n".join(map(paragraph, range(200))))
    for number in range(4):
        (tmp_path / f"short{number}.txt").write_text(paragraph(500 + number))
    asked = calls_to(Asker, monkeypatch)
    status, output, _ = harvest(tmp_path, "--total", 20)
    pairs = list(map(json.loads, output.splitlines()))
    assert (status, len(pairs), len(asked)) == (0, 20, 10)
    assert len({pair["source"] for pair in pairs}) == 5
    assert len({pair["passage_id"] for pair in pairs}) == 10
    assert (
        harvest(tmp_path, "--total", 20)[1]
        == output
        != harvest(tmp_path, "--total", 20, "--seed", 1)[1]
    )

    _, output, messages = harvest(tmp_path / "short0.txt", "--total", 20, "--pairs-per-passage", 2)
    assert len(output.splitlines()) == 2
    assert "1 over_limit" in messages
    assert "2 selected of the 20 wanted" in messages
