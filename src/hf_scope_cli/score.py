"""Give any spans their question-worthy score. Reads rows of text and spans, as extract writes."""

import argparse
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from hf_scope_cli import options, streams
from hf_scope_cli.inputs import Inputs, add_inputs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    options.add_output(parser)
    parser.add_argument("--spans", type=Path, metavar="FILE", help="write each span's scores here")
    parser.add_argument("--num-questions", type=int, default=5, help="beams a span (default: 5)")
    options.add_parts(parser, precision="float32")
    options.add_device(parser)


def run(args: argparse.Namespace) -> int:
    for path in (args.output, args.spans):
        streams.check_output(path, args)
    inputs = Inputs(args)
    from hf_scope.questions.parts import Parts
    from hf_scope.questions.scores import score_context, summarize
    from hf_scope.text.records import span_offsets

    parts = Parts(**options.given(args, options.PARTS))

    def scored(details: Any) -> Iterator[list[dict[str, Any]]]:
        for document in inputs:
            given = document.metadata.get("spans")
            try:
                span_offsets(given, document.text, f"{document.source}, id {document.id}")
            except ValueError as error:
                inputs.report(error)
                continue
            spans = score_context(parts, document.text, given, args.num_questions)
            if details:
                details.write(
                    streams.json_line({"id": document.id, "text": document.text, "spans": spans})
                )
            yield spans

    with streams.open_output(args.spans) if args.spans else nullcontext() as details:
        results = list(scored(details))
    with streams.open_output(args.output) as output:
        output.write(streams.json_line(summarize(results, parts)))
    return inputs.finish(f"{streams.count(sum(map(len, results)), 'span')} scored")
