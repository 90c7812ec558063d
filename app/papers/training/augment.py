"""Random changes to an episode's pixels. They draw on torch's generator, which the loop seeds for each episode."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ...networks import crop
from .episodes import Batch


def _crop_anywhere(frames: Tensor, side: int) -> Tensor:
    top, left = torch.randint(frames.shape[-2] - side + 1, (2,)).tolist()
    return crop(frames, side, top, left)


def crop_and_flip(batch: Batch, *, side: int, flip: bool) -> Batch:
    """Manta's augmentation: one crop for all frames of a clip, and half of the clips mirrored."""
    clips = [_crop_anywhere(clip, side) for clip in batch.inputs]
    return batch._replace(inputs=torch.stack([c.flip(-2) if flip and torch.rand(()) < 0.5 else c for c in clips]))


def turn_classes(batch: Batch) -> Batch:
    """Turn and mirror all pictures of a class alike, which makes eight classes of one: the custom for characters."""
    forms = torch.randint(8, (int(batch.labels.max()) + 1,))[batch.labels].tolist()
    pictures = zip(batch.inputs, forms, strict=True)
    return batch._replace(inputs=torch.stack([(p.flip(1) if form > 3 else p).rot90(form % 4) for p, form in pictures]))


def shift_pictures(batch: Batch, *, pixels: int) -> Batch:
    """Move each picture by up to `pixels` each way, repeating its edge."""
    padded = F.pad(batch.inputs.permute(0, 3, 1, 2), (pixels,) * 4, mode="replicate").permute(0, 2, 3, 1)
    return batch._replace(inputs=torch.stack([_crop_anywhere(picture, batch.inputs.shape[1]) for picture in padded]))
