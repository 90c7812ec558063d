"""Class prototypes and the training losses. Equation numbers are Manta's."""

import torch
import torch.nn.functional as F
from torch import Tensor

TEMPERATURE = 0.07
CROSS_ENTROPY_WEIGHT = 4.0


def class_means(values: Tensor, labels: Tensor) -> Tensor:
    """(n, ...) -> (classes, ...), for labels that count from 0: Eq. 8, and SAML's Eq. 3.1."""
    members = F.one_hot(labels).T.to(values.dtype)
    return torch.tensordot(members / members.sum(1, keepdim=True), values, dims=1)


def contrastive_loss(similarity: Tensor, labels: Tensor, temperature: float = TEMPERATURE) -> Tensor:
    """Eq. 12 over an (n, n) table, averaged over each anchor and each of its positives; 0 where there are none."""
    logits = similarity.float() / temperature
    same = labels[:, None] == labels
    positive = same.clone().fill_diagonal_(False)
    negatives = logits.masked_fill(same, torch.finfo(logits.dtype).min).logsumexp(1, keepdim=True)
    return F.softplus(negatives - logits)[positive].sum() / positive.sum().clamp(min=1)


def hybrid_contrastive_loss(vectors: Tensor, labels: Tensor, supports: int, temperature: float = TEMPERATURE) -> Tensor:
    """Eq. 13 over (n, width) vectors, of which the first `supports` are the support set and the rest the queries."""
    unit = F.normalize(vectors.float(), dim=-1)
    cosines = unit @ unit.T
    parts = slice(supports), slice(supports, None), slice(None)
    return torch.stack([contrastive_loss(cosines[part, part], labels[part], temperature) for part in parts]).sum()
