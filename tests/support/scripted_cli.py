"""`hf-scope` with scripted models. Run as a program, it can be made to die in mid-run."""

import os
import re
import signal
import sys

from hf_scope.extractor.decoding import Candidate
from hf_scope.harvest import asking
from hf_scope.questions.parts import Parts
from hf_scope_cli.main import main
from support.parts import Lead, Oracle


class Quoting:
    """Names the answer's place for `Oracle`, after the three words that precede it."""

    def generate(self, answers, num_questions):
        def ask(a):
            lead = re.findall(r"[A-Za-z]+", a.context[: a.start])[-3:]
            return [f"What follows {' '.join(lead)} at Place p{a.start} to p{a.end}?"]

        return list(map(ask, answers))


class Numbers:
    def __init__(self, *args):
        pass

    def classify(self, questions):
        return ["NUM"] * len(questions)


def find_numbers(self, passages, decoding, batch_size=1):
    return [
        [
            Candidate(int(p.starts[m.start()]), int(p.ends[m.end() - 1]), 0.7)
            for m in re.finditer(r"\d[\d:]*|Halden Bridge", p.text)
        ]
        for p in passages
    ]


def script(set_attribute):
    set_attribute(asking, "Parts", lambda *_, **__: Parts(Quoting(), Oracle(), Lead()))
    set_attribute(asking, "QuestionClassifier", Numbers)
    set_attribute(sys.modules["hf_scope.extractor.inference"].Extractor, "find", find_numbers)


if __name__ == "__main__":
    script(setattr)
    ask, calls = asking.Asker.__call__, iter(range(int(sys.argv[1])))

    def ask_or_die(self, piece):
        if next(calls, None) is None:
            os.kill(os.getpid(), signal.SIGKILL)
        return ask(self, piece)

    asking.Asker.__call__ = ask_or_die
    main(sys.argv[2:])
