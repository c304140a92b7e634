"""The page of the metric's Space."""

from pathlib import Path
from typing import Any

import evaluate
import gradio

metric = evaluate.load(str(Path(__file__).with_name("question_worthy.py")))


def score(context: str, answer: str) -> dict[str, Any]:
    if not answer or (start := context.find(answer)) < 0:
        raise gradio.Error("The answer must be a part of the text.")
    spans = [{"start": start, "end": start + len(answer)}]
    result = metric.compute(contexts=[context], predictions=[spans], return_spans=True)
    return {**result["spans"][0][0], "models": result["models"]}


page = gradio.Interface(
    score,
    [gradio.Textbox(label="Text", lines=6), gradio.Textbox(label="Answer")],
    gradio.JSON(label="Scores"),
    title="question_worthy",
    flagging_mode="never",
    analytics_enabled=False,
)

if __name__ == "__main__":
    page.launch()
