"""The training risks (section 4.4). Labels are 1 (an answer), 0 (unlabelled) or -100 (ignored)."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from hf_scope.extractor.configuration import check_prior

IGNORED = -100


class Risk(NamedTuple):
    """Eq. 10's two terms: `π R_p⁺`, and `R_u⁻ − π R_p⁻`, the estimated risk of the negatives."""

    positive: Tensor
    negative: Tensor

    def unbiased(self) -> Tensor:
        return self.positive + self.negative

    def non_negative(self) -> Tensor:
        """Eq. 10's value, with the gradient of Algorithm 1 of Kiryo et al. (2017).

        Where the negative term is below zero, a step raises it again instead of ignoring it.
        """
        step = torch.where(self.negative < 0, -self.negative, self.unbiased())
        return (self.positive + self.negative.clamp(min=0)).detach() + (step - step.detach())


def pu_risk(logits: Tensor, labels: Tensor, prior: float | Tensor) -> Risk:
    """With cross-entropy as ℓ. The mean of an empty set counts as 0, so the risk is finite."""
    positives, unlabeled = logits[labels == 1], logits[labels == 0]
    return Risk(
        positive=prior * _mean(F.softplus(-positives)),
        negative=_mean(F.softplus(unlabeled)) - prior * _mean(F.softplus(positives)),
    )


def nnpu_loss(logits: Tensor, labels: Tensor, prior: float) -> Tensor:
    """The non-negative PU risk of Eq. 10, from one logit and one label a candidate."""
    check_prior(prior)
    if logits.shape != labels.shape:
        raise ValueError(f"logits {list(logits.shape)} and labels {list(labels.shape)} differ")
    if not ((labels == 0) | (labels == 1) | (labels == IGNORED)).all():
        raise ValueError(f"labels must be 1, 0 or {IGNORED}")
    return pu_risk(logits, labels, prior).non_negative()


def plain_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy that takes every unlabelled candidate as a negative."""
    scored = labels != IGNORED
    targets = labels[scored].to(logits.dtype)
    return _mean(F.binary_cross_entropy_with_logits(logits[scored], targets, reduction="none"))


def boundary_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Not in the paper: whether each word starts, ends or lies in an answer ([batch, words, 3]).

    A span with one wrong boundary teaches the pointer nothing about the right one; this does.
    """
    answers = labels == 1
    row, first, extra = answers.nonzero(as_tuple=True)
    starts = answers.sum(dim=-1)
    ends = torch.zeros_like(starts).index_put((row, first + extra), row.new_ones(()), True)
    inside = starts.cumsum(dim=1) - ends.cumsum(dim=1) + ends
    targets = (torch.stack([starts, ends, inside], dim=-1) > 0).long()
    scored = (labels != IGNORED).any(dim=-1, keepdim=True)
    return plain_loss(logits, targets.masked_fill(~scored, IGNORED))


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(values.numel(), 1)
