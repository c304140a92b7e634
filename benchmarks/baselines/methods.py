"""Four of the five trained baselines. Each has one class of span, where its paper has several."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from transformers import AutoTokenizer

from benchmarks.baselines import crf
from benchmarks.baselines.base import (
    Baseline,
    BiLSTM,
    PairScorer,
    Verdict,
    at_end,
    binary_loss,
    boundaries,
    span_means,
    tag_loss,
)
from hf_scope import ScopeConfig

_WHOLE_ENTITY = 2  # Its bit among a span's flags.
QUERY = "Find the spans that answer a question worth asking."


class EntityClassifier(Baseline):
    """Keeps or rejects each of the parser's named entities."""

    def __init__(self, config: ScopeConfig) -> None:
        super().__init__(config)
        size = config.graph_size
        self.classifier = nn.Sequential(nn.Linear(3 * size, size), nn.ReLU(), nn.Linear(size, 1))

    def judge(self, words: Tensor, real: Tensor, flags: Tensor, labels: Tensor | None) -> Verdict:
        entity, width = flags & _WHOLE_ENTITY > 0, flags.shape[-1]
        row, first, extra = entity.nonzero(as_tuple=True)
        ends = words[row, first], words[row, first + extra], span_means(words, width)[entity]
        logits = torch.zeros_like(flags, dtype=torch.float32)
        logits[entity] = self.classifier(torch.cat(ends, dim=-1))[:, 0].float()
        loss = None if labels is None else binary_loss(logits, labels == 1, entity)
        return Verdict(logits.sigmoid() * entity, logits > 0, loss)


class SequenceTagger(Baseline):
    """Tags each word, under a CRF."""

    def __init__(self, config: ScopeConfig) -> None:
        super().__init__(config)
        self.crf = crf.CRF(config.graph_size)

    def judge(self, words: Tensor, real: Tensor, flags: Tensor, labels: Tensor | None) -> Verdict:
        loss = None if labels is None else self.crf.loss(words, real, crf.flat_answers(labels))
        given = words, real, flags.shape[-1]
        return Verdict(self.crf.marginals(*given), self.crf.best(*given), loss)


class BoundaryAware(Baseline):
    """Zheng et al. 2019: tag boundaries over a shared BiLSTM, pair each B with each later E or
    itself, and classify the mean of that region. Training pairs the true boundaries."""

    def __init__(self, config: ScopeConfig) -> None:
        super().__init__(config)
        size = config.graph_size
        self.lstm, self.tags = BiLSTM(size), nn.Linear(size, 4)
        self.region, self.output = (
            nn.Linear(size, config.pointer_size),
            nn.Linear(config.pointer_size, 1),
        )

    def judge(self, words: Tensor, real: Tensor, flags: Tensor, labels: Tensor | None) -> Verdict:
        width, words = flags.shape[-1], self.lstm(words, real)
        tags = self.tags(words).float()
        regions = self.output(F.relu(span_means(self.region(words), width)))[..., 0].float()

        def paired(begins: Tensor, ends: Tensor) -> Tensor:
            later = at_end(ends, width)[..., 1:]
            return begins[..., None] * F.pad(later, (1, 0), value=1)

        loss = None
        if labels is not None:
            starts, ends, inside = boundaries(labels == 1)
            true = torch.where(starts, crf.BEGIN, torch.where(ends, crf.END, inside * crf.INSIDE))
            pairs = paired(starts, true == crf.END) & (flags > 0)
            loss = (tag_loss(tags, true, real) + binary_loss(regions, labels == 1, pairs)) / 2
        best, chance = tags.argmax(dim=-1), tags.softmax(dim=-1)
        return Verdict(
            paired(chance[..., crf.BEGIN], chance[..., crf.END]) * regions.sigmoid(),
            paired(best == crf.BEGIN, best == crf.END) & (regions > 0),
            loss,
        )


class ReadingComprehension(Baseline):
    """Li et al. 2020, MRC NER: the encoder also reads a query; a span needs a start, an end and
    a match of the two. The match learns from true boundaries and from predicted ones."""

    def __init__(self, config: ScopeConfig) -> None:
        super().__init__(config)
        self.ends = nn.Linear(config.graph_size, 2)
        self.match = PairScorer(config.graph_size, config.pointer_size, config.max_span_width)
        self.query = AutoTokenizer.from_pretrained(config.backbone).encode(QUERY)

    def tokens(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The query's [SEP] takes the place of the text's [CLS]."""
        query = input_ids.new_tensor(self.query).expand(len(input_ids), -1)
        extra = len(self.query) - 1
        tokens: Tensor = self.encoder(
            input_ids=torch.cat([query, input_ids[:, 1:]], dim=1),
            attention_mask=F.pad(attention_mask, (extra, 0), value=1),
            token_type_ids=F.pad(attention_mask[:, 1:], (extra + 1, 0)),
        )[0]
        return tokens[:, extra:]

    def judge(self, words: Tensor, real: Tensor, flags: Tensor, labels: Tensor | None) -> Verdict:
        width, match = flags.shape[-1], self.match(words)
        start, end = self.ends(words).float().unbind(dim=-1)
        predicted = (start > 0)[..., None] & at_end(end > 0, width)
        loss = None
        if labels is not None:
            starts, ends, _ = boundaries(labels == 1)
            pairs = (predicted | starts[..., None] & at_end(ends, width)) & (flags > 0)
            loss = binary_loss(start, starts, real) + binary_loss(end, ends, real)
            loss = loss + binary_loss(match, labels == 1, pairs)
        chance = start.sigmoid()[..., None] * at_end(end.sigmoid(), width)
        return Verdict(chance * match.sigmoid(), predicted & (match > 0), loss)
