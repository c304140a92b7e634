"""Score an extractor against a data set's answers: exact-span precision, recall and F1."""

import argparse

from tqdm import tqdm

from hf_scope_cli import options, streams


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_dataset(parser)
    parser.add_argument("--split", help="default: the first there is of test, validation and train")
    options.add_output(parser)
    options.add_extractor(parser)
    options.add_decoding(parser)


def run(args: argparse.Namespace) -> int:
    streams.check_output(args.output, args)
    from hf_scope import load_dataset
    from hf_scope.pretrained.loading import load_extractor
    from hf_scope.text.span_scores import score_rows

    splits = load_dataset(args.dataset, args.data_dir)
    split = args.split or next(name for name in ("test", "validation", "train") if name in splits)
    if split not in splits:
        raise ValueError(f"{args.dataset} has no split {split}, only {', '.join(splits)}")
    rows = splits[split]
    extractor = load_extractor(args.model, args.device, args.backend)
    decoding = extractor.decoding(**options.given(args, options.DECODING))
    texts = tqdm(rows["context"], unit=" paragraphs", leave=False, disable=None)
    scores = score_rows(list(extractor.extract(texts, decoding, args.batch_size)), rows)
    with streams.open_output(args.output) as output:
        output.write(streams.json_line(scores | {"split": split, "threshold": decoding.threshold}))
    return 0
