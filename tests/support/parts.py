"""A generator, reader and salience model that follow a script, as a user's own objects would."""

import numpy as np


class Cloze:
    """Asks with the answer's offsets, which `Oracle` reads back."""

    def __init__(self):
        self.seen = []

    def generate(self, answers, num_questions):
        self.seen += answers
        return [[f"What stands in Place p{a.start} to p{a.end}?"] for a in answers]


class Scripted:
    def __init__(self, ask):
        self.ask = ask

    def generate(self, answers, num_questions):
        return [self.ask(answer) for answer in answers]


class Oracle:
    def __init__(self, answer=None, confidence=0.9):
        self.answer, self.confidence = answer or self.offsets, confidence

    @staticmethod
    def offsets(question, context):
        words = question.rstrip("?").split()
        return int(words[-3][1:]), int(words[-1][1:])

    def read(self, questions, contexts):
        readings = []
        for question, context in zip(questions, contexts, strict=True):
            answer = self.answer(question, context)
            starts, ends = np.zeros((2, len(context)))
            if answer:
                starts[answer[0]] = ends[answer[1] - 1] = self.confidence
            readings.append({"answer": answer, "start_probs": starts, "end_probs": ends})
        return readings


class Lead:
    def score(self, documents):
        return [[1 / (2 + index) for index in range(len(sentences))] for sentences in documents]
