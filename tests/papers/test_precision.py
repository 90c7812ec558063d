"""Training uses bfloat16 on hardware that has it, so each loss must hold up in it."""

import pytest
import torch

from app.papers.training.episodes import Batch
from app.papers.training.learners import MantaLearner, MotionLearner, SamlLearner
from app.papers.training.options import MantaOptions
from models.frame_manta import FrameManta
from models.motion import MotionManta
from models.saml import Saml

CASES = {
    "manta": lambda: (MantaLearner(FrameManta(channels=24, width=16), MantaOptions()), torch.randn(4, 40, 24)),
    "saml": lambda: (SamlLearner(Saml(grid=2)), torch.randint(256, (4, 32, 32, 3), dtype=torch.uint8)),
    "motion": lambda: (MotionLearner(MotionManta(width=16)), torch.randn(4, 8, 2, 24, 24)),
}


@pytest.mark.parametrize("kind", CASES)
def test_the_loss_in_bfloat16_is_near_the_loss_in_float32(kind):
    torch.manual_seed(0)
    learner, inputs = CASES[kind]()
    batch = Batch(inputs, torch.tensor([0, 1, 0, 1]), 2)
    with torch.autocast("cpu", torch.bfloat16):
        loss = learner(batch)
    loss.backward()
    assert loss.item() == pytest.approx(learner(batch).item(), rel=0.05)
    assert all(p.grad.isfinite().all() for p in learner.parameters() if p.grad is not None)
