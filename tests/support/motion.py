"""Small clips whose motion is known."""

import cv2
import numpy as np

from app.media.footage import ArrayFootage


def footage_of(frames, fps=25):
    return ArrayFootage(frames, np.arange(len(frames)) / fps, len(frames) / fps)


def ball(speed, *, radius=20, height=90, colour=(200, 40, 40), ground=200, noise=0, count=30):
    """A ball that crosses a plain background at `speed` pixels a frame; positive is to the right."""
    rng, frames = np.random.default_rng(0), []
    for step in range(count):
        frame = np.full((180, 240, 3), ground, np.uint8)
        cv2.circle(frame, (round(120 + speed * (step - count / 2)), height), radius, colour, -1, cv2.LINE_AA)
        frames.append((frame + rng.normal(0, noise, frame.shape)).clip(0, 255).astype(np.uint8) if noise else frame)
    return frames


def texture(seed, width=240):
    blurred = cv2.GaussianBlur(np.random.default_rng(seed).random((180, width, 3), np.float32), (0, 0), 4)
    return cv2.normalize(blurred, None, 0, 255, cv2.NORM_MINMAX).astype(np.uint8)


def conveyor(speed, *, seed=0, count=30):
    """A texture that fills the frame and slides."""
    belt = texture(seed, 240 + count * abs(speed))
    frames = [np.ascontiguousarray(belt[:, step * abs(speed) :][:, :240]) for step in range(count)]
    return frames[::-1] if speed > 0 else frames
