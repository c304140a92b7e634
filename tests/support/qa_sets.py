"""Made-up QA data sets."""

import json
import random


def flat_row(context, question, *answers, **fields):
    """An answer is its text, or its text with an offset of any kind."""
    placed = [(a, context.index(a)) if isinstance(a, str) else a for a in answers]
    labels = {"text": [text for text, _ in placed], "answer_start": [at for _, at in placed]}
    return {"context": context, "question": question, "answers": labels, **fields}


def made_up(count):
    """Questions of two types on `count` articles, which a tiny model can learn."""
    chance, rows = random.Random(0), []
    for number in range(count):
        thing, year = chance.choice(["mill", "dam", "bridge"]), str(chance.randrange(1800, 2000))
        sentences = ["It holds water.", f"The {thing} was built in {year}.", "A b c opened it."]
        context = " ".join(chance.sample(sentences, 3))
        asked = {f"When was the {thing} built?": year, "Who?": "A b c"}
        rows += [
            flat_row(context, question, answer, id=f"{number}{question[2]}", title=str(number))
            for question, answer in asked.items()
        ]
    return rows


def write_lines(path, rows):
    path.write_text("".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in rows))
    return path
