"""A linear-chain CRF over the tags O, B, I, E and S, which also gives each span's probability."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from benchmarks.baselines.base import at_end

OUT, BEGIN, INSIDE, END, SINGLE = range(5)
_NEVER = -1e4


def flat_answers(labels: Tensor) -> Tensor:
    """Tags cannot overlap: of answers that do, the widest stays."""
    flat = torch.zeros_like(labels, dtype=torch.bool)
    taken: set[tuple[int, int]] = set()
    for row, first, extra in sorted((labels == 1).nonzero().tolist(), key=lambda span: -span[2]):
        if taken.isdisjoint(own := {(row, word) for word in range(first, first + extra + 1)}):
            flat[row, first, extra] = True
            taken |= own
    return flat


def to_tags(flat: Tensor) -> Tensor:
    tags = flat.new_full(flat.shape[:2], OUT, dtype=torch.long)
    for row, first, extra in flat.nonzero().tolist():
        own = [BEGIN, *[INSIDE] * (extra - 1), END] if extra else [SINGLE]
        tags[row, first : first + extra + 1] = tags.new_tensor(own)
    return tags


def to_spans(tags: Tensor, width: int) -> Tensor:
    spans = (tags == BEGIN)[..., None] & at_end(tags == END, width)
    spans &= (at_end(tags == END, width).cumsum(dim=-1) == 1).bool()
    spans[..., 0] = tags == SINGLE
    return spans


class CRF(nn.Module):
    """Padding is tagged O at no cost, and so is a word before the first and after the last."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.tags = nn.Linear(size, 5)
        self.moves = nn.Parameter(torch.zeros(5, 5))

    def scores(self, words: Tensor, real: Tensor) -> tuple[Tensor, Tensor]:
        """Of tags, [batch, words + 2, 5], and of moves between them."""
        tag = torch.arange(5, device=words.device)
        own = F.pad(self.tags(words).float(), (0, 0, 1, 1))
        own = torch.where(F.pad(real, (1, 1))[..., None], own, (tag != OUT) * _NEVER)
        is_open, goes_on = (tag == BEGIN) | (tag == INSIDE), (tag == INSIDE) | (tag == END)
        moves = (self.moves - self.moves[OUT, OUT]).masked_fill(is_open[:, None] != goes_on, _NEVER)
        return own, moves

    def loss(self, words: Tensor, real: Tensor, flat: Tensor) -> Tensor:
        own, moves = self.scores(words, real)
        tags = F.pad(to_tags(flat), (1, 1), value=OUT)
        path = own.gather(2, tags[..., None]).sum() + moves[tags[:, :-1], tags[:, 1:]].sum()
        return (_sums(own, moves)[:, -1, OUT].sum() - path) / real.sum()

    @torch.no_grad()
    def best(self, words: Tensor, real: Tensor, width: int) -> Tensor:
        """The spans of the Viterbi path."""
        own, moves = self.scores(words, real)
        best, trail = own[:, 0], []
        for scores in own[:, 1:].unbind(dim=1):
            best, came_from = (best[:, :, None] + moves).max(dim=1)
            best = best + scores
            trail.append(came_from)
        path = [best.argmax(dim=1, keepdim=True)]
        for came_from in reversed(trail):
            path.append(came_from.gather(1, path[-1]))
        return to_spans(torch.cat(path[::-1], dim=1)[:, 1:-1], width)

    @torch.no_grad()
    def marginals(self, words: Tensor, real: Tensor, width: int) -> Tensor:
        own, moves = (part.double() for part in self.scores(words, real))
        ahead, back = _sums(own, moves), _sums(own.flip(1), moves.T).flip(1)
        total = ahead[:, -1, OUT, None, None]
        own, ahead, back = (part[:, 1:-1] for part in (own, ahead, back))
        inside = at_end(own[..., INSIDE], width)
        inside = inside.cumsum(dim=-1) - inside - inside[..., :1]
        steps = torch.arange(width, device=words.device) - 2
        through = moves[BEGIN, INSIDE] + steps * moves[INSIDE, INSIDE] + moves[INSIDE, END]
        through = torch.where(steps < 0, moves[BEGIN, END], through)
        spans = ahead[..., BEGIN, None] + inside + through + at_end(back[..., END], width)
        spans[..., 0] = (ahead + back - own)[..., SINGLE]
        return (spans - total).masked_fill(~at_end(real, width), _NEVER).exp().float()


def _sums(own: Tensor, moves: Tensor) -> Tensor:
    """The forward algorithm: the log-sum of all paths that end with each word and tag."""
    first, *rest = own.unbind(dim=1)
    sums = [first]
    for scores in rest:
        sums.append((sums[-1][:, :, None] + moves).logsumexp(dim=1) + scores)
    return torch.stack(sums, dim=1)
