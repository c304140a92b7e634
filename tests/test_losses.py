import math

import pytest
import torch

from hf_scope import nnpu_loss
from hf_scope.extractor.losses import boundary_loss, pu_risk

LN2, LN3 = math.log(2), math.log(3)


def test_eq_10_worked_on_paper():
    # The positive has p = 3/4; the two unlabelled candidates have p = 1/2.
    # π R_p⁺ = 0.1 ln(4/3); R_u⁻ = ln 2; π R_p⁻ = 0.1 ln 4.
    loss = nnpu_loss(torch.tensor([LN3, 0, 0, 9]), torch.tensor([1, 0, 0, -100]), 0.1)
    assert loss.item() == pytest.approx(0.1 * math.log(4 / 3) + LN2 - 0.1 * math.log(4))


def test_a_negative_risk_is_clamped_in_value_and_pushed_back_up():
    logits, labels = torch.tensor([4.0, -6.0], requires_grad=True), torch.tensor([1, 0])
    loss = nnpu_loss(logits, labels, 0.5)
    assert loss.item() == pytest.approx(0.5 * math.log(1 + math.exp(-4)))
    negative = pu_risk(logits, labels, 0.5).negative
    assert negative < 0
    torch.testing.assert_close(
        torch.autograd.grad(loss, logits), torch.autograd.grad(-negative, logits)
    )


@pytest.mark.parametrize("labels", [[0, 0], [1, 1], [-100, -100]])
def test_an_empty_class_gives_a_finite_loss_and_gradient(labels):
    logits = torch.tensor([80.0, -80.0], requires_grad=True)
    loss = nnpu_loss(logits, torch.tensor(labels), 0.01)
    loss.backward()
    assert loss.isfinite() and logits.grad.isfinite().all()


@pytest.mark.parametrize("prior", [0, 1, -0.1, 1.5, math.nan])
def test_a_prior_outside_the_unit_interval_is_refused(prior):
    with pytest.raises(ValueError, match="prior must lie between 0 and 1"):
        nnpu_loss(torch.zeros(2), torch.tensor([1, 0]), prior)


def test_other_labels_are_refused():
    with pytest.raises(ValueError, match="labels must be"):
        nnpu_loss(torch.zeros(2), torch.tensor([1, -1]), 0.1)


def test_boundary_targets_are_start_end_and_inside():
    labels = torch.zeros(1, 5, 3, dtype=torch.long)
    labels[0, 1, 2] = 1
    targets = torch.tensor([[[0, 0, 0], [1, 0, 1], [0, 0, 1], [0, 1, 1], [0, 0, 0]]])
    assert boundary_loss(40.0 * targets - 20, labels) < 1e-6
    assert boundary_loss(torch.zeros(1, 5, 3), labels).item() == pytest.approx(LN2)
