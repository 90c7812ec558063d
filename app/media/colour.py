"""HDR, deep levels and transparency, brought to 8-bit sRGB."""

from functools import cache

import cv2
import numpy as np

PQ, HLG = 16, 18  # transfer characteristics, as ITU-T H.273 numbers them
REFERENCE_WHITE_NITS = 203  # ITU-R BT.2408
HLG_PEAK_NITS = 1000
KNEE = 0.9  # light above this share of white is compressed rather than clipped
BT2020_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
SENSOR_BITS = (8, 10, 12, 14, 16)

Levels = tuple[float, float]  # the values that stand for black and for white


@cache
def _light_table(transfer: int) -> np.ndarray:
    """(65536,) linear light for each code value (ITU-R BT.2100): nits for PQ, scene light from 0 to 1 for HLG."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == PQ:
        root = signal ** (1 / 78.84375)
        light = 10_000 * ((root - 0.8359375).clip(0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    else:
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
    return light.astype(np.float32)


def tone_mapped(pixels: np.ndarray, transfer: int) -> np.ndarray:
    """(height, width, 3) uint16 BT.2020 in PQ or HLG, as an ordinary camera would have recorded it."""
    light = _light_table(transfer)[pixels]
    if transfer == HLG:
        light *= HLG_PEAK_NITS * (light @ BT2020_LUMINANCE)[..., None] ** 0.2
    light = cv2.transform(light, BT2020_TO_BT709 / REFERENCE_WHITE_NITS).clip(0)
    excess = (light - KNEE).clip(0)
    light = np.minimum(light, KNEE) + excess / (1 + excess / (1 - KNEE))
    return cv2.convertScaleAbs(light ** (1 / 2.4), alpha=255)


def on_white(pixels: np.ndarray) -> np.ndarray:
    """(height, width, 4) uint8 with straight alpha, laid over white."""
    return 255 - cv2.multiply(255 - pixels[..., :3], pixels[..., [3, 3, 3]], scale=1 / 255)


def extremes(values: np.ndarray) -> np.ndarray:
    """The least and the greatest finite value, if there is any: all that `levels_of` needs."""
    finite = values[np.isfinite(values)] if values.dtype.kind == "f" else values
    return np.array([finite.min(), finite.max()] if finite.size else [], values.dtype)


def levels_of(values: np.ndarray) -> Levels:
    """Black and white for values of more than 8 bits. Sensors of 10 to 14 bits store theirs unscaled in 16."""
    is_float = values.dtype.kind == "f"
    low, high = map(float, extremes(values).tolist() or (0, 0))
    if is_float and low >= 0 and high <= 1:
        return 0, 1
    if not is_float and low >= 0 and high < 2**16:
        return 0, next(2**bits - 1 for bits in SENSOR_BITS if high < 2**bits)
    return (low, high) if high > low else (low - 1, low + 1)


def to_8_bits(values: np.ndarray, levels: Levels) -> np.ndarray:
    black, white = levels
    scaled = values.astype(np.float32)
    scaled -= black
    scaled *= 255 / (white - black)
    return cv2.convertScaleAbs(np.nan_to_num(scaled, copy=False).clip(0, 255, out=scaled))
