"""Tensors in, tensors out. It knows nothing of `app`, which takes the names below."""

from . import confidence, ridge
from .backbone import BACKBONES, DEFAULT_BACKBONE, Backbone, BackboneOutput, weights_of
from .confidence import Calibration
from .device import choose_device, choose_dtype, shared_cores, uses_int8
from .frame_encoder import FrameEncoder, crop, resized_side
from .frame_manta import FrameManta
from .hub import DownloadBar, HubModel
from .losses import CROSS_ENTROPY_WEIGHT, TEMPERATURE, class_means, contrastive_loss, hybrid_contrastive_loss
from .manta import cross_distance_parts
from .matching import best_match, best_partners, products
from .motion import FLOW_SIDE, MotionManta
from .pretrained import WEIGHTS_FILE, Pretrained
from .ridge import FusionConstants
from .saml import CHANNELS, METRICS, SMALLEST_SIDE, Saml, norm_attention
from .siglip import SIGLIP_WEIGHTS, PictureTower, TextTower
from .warping import time_warp

__all__ = [
    "BACKBONES",
    "CHANNELS",
    "CROSS_ENTROPY_WEIGHT",
    "DEFAULT_BACKBONE",
    "FLOW_SIDE",
    "METRICS",
    "SIGLIP_WEIGHTS",
    "SMALLEST_SIDE",
    "TEMPERATURE",
    "WEIGHTS_FILE",
    "Backbone",
    "BackboneOutput",
    "Calibration",
    "DownloadBar",
    "FrameEncoder",
    "FrameManta",
    "FusionConstants",
    "HubModel",
    "MotionManta",
    "PictureTower",
    "Pretrained",
    "Saml",
    "TextTower",
    "best_match",
    "best_partners",
    "choose_device",
    "choose_dtype",
    "class_means",
    "confidence",
    "contrastive_loss",
    "crop",
    "cross_distance_parts",
    "hybrid_contrastive_loss",
    "norm_attention",
    "products",
    "resized_side",
    "ridge",
    "shared_cores",
    "time_warp",
    "uses_int8",
    "weights_of",
]
