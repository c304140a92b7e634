"""Find the spans worth asking about."""

import argparse
from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from hf_scope_cli import options, runs, streams, terminal
from hf_scope_cli.inputs import Inputs, add_inputs

if TYPE_CHECKING:
    from hf_scope import Document
    from hf_scope.text.records import Span


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_inputs(parser)
    options.add_output(parser, ("jsonl", "text", "html"))
    options.add_extractor(parser)
    options.add_decoding(parser)
    runs.add_arguments(parser)


def run(args: argparse.Namespace) -> int:
    options.check_suffix(args)
    job, inputs = runs.Run(args), Inputs(args)
    from hf_scope.extractor.decoding import Decoding
    from hf_scope.extractor.inference import spans_of
    from hf_scope.harvest.finding import Finder, block_key
    from hf_scope.report.pages import spans_page
    from hf_scope.text.batching import lookahead

    decoding = options.given(args, options.DECODING)
    across_passages = Decoding(threshold=0, top_k=args.top_k, allow_overlap=args.allow_overlap)
    load = partial(Finder, args.model, args.device, args.backend, args.batch_size, decoding)
    counts: Counter[str] = Counter()
    with job:
        documents, ahead = lookahead(inputs)
        found = spans_of((d.text for d in ahead), job.start(load, block_key), across_passages)

        def results() -> Iterator[tuple["Document", list["Span"]]]:
            for spans, document in zip(found, documents, strict=True):
                counts.update(document=1, span=len(spans))
                yield document, spans

        output = job.open(args.output)
        if args.format == "html":
            for piece in spans_page(results()):
                output.write(piece)
        elif streams.wants_text(args, output):
            for document, spans in results():
                terminal.show_spans(document, spans, output)
        else:
            for document, spans in results():
                row = {"id": document.id, "source": document.source, "text": document.text}
                row_end = {"spans": spans, "metadata": document.metadata}
                output.write(streams.json_line(row | row_end))
    totals = (streams.count(counts[noun], noun) for noun in ("span", "document"))
    return inputs.finish(f"{' in '.join(totals)}; {job.summary()}")
