"""The Mamba-2 block against Manta's Eq. 3, worked one step at a time."""

import pytest
import torch
import torch.nn.functional as F

from models import mamba2
from models.mamba2 import Mamba2


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def step_by_step(block, sequence):
    inner, heads = block.out_proj.in_features, len(block.D)
    gate, mixed, dt = block.in_proj(sequence).split([inner, inner + 32, heads], -1)
    x, b, c = F.silu(block.conv1d(mixed.T)[:, : len(sequence)].T).split([inner, 16, 16], -1)
    state, outputs = torch.zeros(heads, 32, 16), []
    for t, step in enumerate(F.softplus(dt + block.dt_bias)[..., None, None]):
        now = x[t].view(heads, 32)
        state = (-block.A_log.exp()[:, None, None] * step).exp() * state + step * now[..., None] * b[t]
        outputs.append((state @ c[t] + block.D[:, None] * now).flatten())
    return block.out_proj(block.norm(torch.stack(outputs) * F.silu(gate)))


@pytest.mark.parametrize("steps", [1, 2, 3, 4, 32, 33, 128])
def test_the_block_is_the_recurrence(steps):
    block, sequences = Mamba2(32), torch.randn(2, steps, 32, requires_grad=True)
    ours, expected = block(sequences), torch.stack([step_by_step(block, sequence) for sequence in sequences])
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=1e-4)
    gradients = [torch.autograd.grad(outputs.square().sum(), sequences) for outputs in (ours, expected)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_a_hand_worked_scan_across_chunks():
    ones, halving = torch.ones(1, 3, 1, 1), torch.tensor([0.5]).log()
    y = mamba2.scan(torch.tensor([4.0, 2, 1]).view(1, 3, 1, 1), ones[..., 0], halving, ones, 10 * ones, 2)
    assert y.flatten().tolist() == pytest.approx([40, 40, 30])


def test_work_is_linear_in_length():
    from torch.utils.flop_counter import FlopCounterMode

    def work(steps):
        with FlopCounterMode(display=False) as counter:
            Mamba2(16)(torch.zeros(1, steps, 16))
        return counter.get_total_flops()

    assert work(1024) == 8 * work(128)


def test_fast_decay_leaves_the_gradients_finite():
    block = Mamba2(16)
    torch.nn.init.constant_(block.A_log, 8)
    block(torch.randn(1, 70, 16)).sum().backward()
    assert all(parameter.grad.isfinite().all() for parameter in block.parameters())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA")
def test_parity_with_mamba_ssm(monkeypatch):
    mamba_ssm = pytest.importorskip("mamba_ssm")
    ours, theirs = Mamba2(128).cuda(), mamba_ssm.Mamba2(128, d_state=16, headdim=32, use_mem_eff_path=False).cuda()
    theirs.load_state_dict(ours.state_dict())
    sequences = torch.randn(128, 128, 128, device="cuda")
    assert mamba2.scan_for(sequences) is not mamba2.scan
    fused = ours(sequences)
    monkeypatch.setattr(mamba2, "fused_scan", lambda: None)
    torch.testing.assert_close(ours(sequences), fused, atol=5e-3, rtol=5e-3)
    torch.testing.assert_close(ours(sequences), theirs(sequences), atol=5e-3, rtol=5e-3)
