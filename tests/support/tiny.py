"""Tiny random models and made-up data, for testing logic."""

import random

import torch
import transformers
from tokenizers import pre_tokenizers

import hf_scope

SHAPES = ("bert", "roberta", "distilbert", "modernbert")
HEAD = {"graph_size": 16, "pointer_size": 16, "max_span_width": 6, "labeled_prior": 0.01}
_WORDS = "the mill dam bridge was built opened by in holds litres of water and it".split()  # noqa: SIM905


def tokenizer(shape):
    if shape in ("bert", "distilbert"):
        characters = [chr(code) for code in range(33, 127) if not chr(code).isupper()]
        pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *_WORDS, *characters]
        pieces += [f"##{character}" for character in characters]
        return transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)})
    pieces = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "<mask>",
        *sorted(pre_tokenizers.ByteLevel.alphabet()),
    ]
    return transformers.RobertaTokenizer(vocab={p: n for n, p in enumerate(pieces)}, merges=[])


def encoder_config(shape, **options):
    words = tokenizer(shape)
    size = {"hidden_dim": 32} if shape == "distilbert" else {"intermediate_size": 32}
    return transformers.AutoConfig.for_model(
        shape,
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        max_position_embeddings=130,
        pad_token_id=words.pad_token_id,
        bos_token_id=words.cls_token_id,
        eos_token_id=words.sep_token_id,
        **size,
        **options,
    )


def save_backbone(shape, folder, auto_class=transformers.AutoModel, **options):
    torch.manual_seed(0)
    auto_class.from_config(encoder_config(shape, **options)).save_pretrained(folder)
    words = tokenizer(shape)
    words.model_max_length = 128
    words.save_pretrained(folder)
    return str(folder)


def extractor(backbone, **settings):
    torch.manual_seed(0)
    model = hf_scope.ScopeModel.from_encoder_pretrained(backbone, **HEAD | settings)
    return model.eval(), hf_scope.ScopeProcessor.from_config(model.config)


def span(context, text):
    start = context.index(text)
    return {"text": text, "start": start, "end": start + len(text)}


def labeled_rows(count):
    """The year is always the answer, so that a tiny model can learn it."""
    chance = random.Random(0)
    rows = []
    for _ in range(count):
        year, thing = str(chance.randrange(1800, 2000)), chance.choice(["mill", "dam", "bridge"])
        context = chance.choice(
            [f"The {thing} was built in {year}. It holds water.", f"In {year} the {thing} opened."]
        )
        rows.append({"context": context, "spans": [span(context, year)]})
    return rows
