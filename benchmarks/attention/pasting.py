"""Distractors for real frames. Augmentation draws ghosts of lines, but no chequers or glare."""

from collections.abc import Callable, Sequence

import cv2
import numpy as np

from saliency_nav.arrays import Picture

EPISODE_FRAMES = 20
Paster = Callable[[Picture, np.random.Generator, float], None]
"""Draws on a frame. Through an episode the generator repeats, and the progress runs from 0 to 1."""


def line(frame: Picture, rng: np.random.Generator, progress: float) -> None:
    """White or yellow, like the lane's own, and sweeping across it."""
    height, width = frame.shape[:2]
    near, far = rng.uniform(0.1, 0.9, 2) + progress * rng.uniform(-1, 1) * np.array([0.4, 0.1])
    colour = ((235, 235, 230), (230, 200, 60))[rng.integers(2)]
    corners = np.array([[near - 0.03, 1], [near + 0.03, 1], [far + 0.01, 0.4], [far - 0.01, 0.4]])
    cv2.fillConvexPoly(frame, (corners * (width, height)).astype(np.int32), colour, cv2.LINE_AA)


def chequers(frame: Picture, rng: np.random.Generator, progress: float) -> None:
    height, width = frame.shape[:2]
    side = int(rng.uniform(0.25, 0.4) * height)
    left = int(np.interp(progress, (0, 1), rng.uniform(0, width - side, 2)))
    top = int(rng.uniform(0.35 * height, height - side))
    squares = (np.indices((side, side)) // (side // 4)).sum(axis=0) % 2
    colours = np.array([rng.integers(0, 70, 3), rng.integers(170, 256, 3)], np.uint8)
    frame[top : top + side, left : left + side] = colours[squares]


def glare(frame: Picture, rng: np.random.Generator, progress: float) -> None:
    height, width = frame.shape[:2]
    across = np.linspace(0, 1, width) - np.interp(progress, (0, 1), rng.uniform(0.1, 0.9, 2))
    down = np.linspace(0, 1, height) - rng.uniform(0.5, 0.9)
    glow = 255 * np.outer(np.exp(-((down / 0.2) ** 2)), np.exp(-((across / 0.1) ** 2)))
    cv2.add(frame, cv2.cvtColor(glow.astype(np.uint8), cv2.COLOR_GRAY2RGB), frame)


def pasted(frames: Picture, kinds: Sequence[Paster]) -> Picture:
    """A copy in which the kinds take turns, each for a second."""
    frames = frames.copy()
    for number, frame in enumerate(frames):
        episode, within = divmod(number, EPISODE_FRAMES)
        kinds[episode % len(kinds)](frame, np.random.default_rng(episode), within / EPISODE_FRAMES)
    return frames
