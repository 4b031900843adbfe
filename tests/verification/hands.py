"""Made-up writers: a signature is a seeded scribble, and each signing bends it a little."""

import numpy as np

import grx

ALONG = np.linspace(0, 1, 400)


def waves(random, frequencies):
    phases = random.uniform(0, 2 * np.pi, len(frequencies))
    return np.sin(2 * np.pi * np.outer(ALONG, frequencies) + phases).mean(axis=1)


def stroke(writer, signing):
    own, today = np.random.default_rng(writer), np.random.default_rng([writer, signing])
    x = 400 * ALONG + 60 * waves(own, own.uniform(4, 8, 2)) + 8 * waves(today, [0.7, 2, 5])
    y = 70 * waves(own, own.uniform(3, 9, 3)) + 8 * waves(today, [0.7, 2, 5])
    return np.column_stack([x, y])


def signed(writer, signing):
    return grx.extract([stroke(writer, signing)])


def scan(writer, signing, hand=None):
    """The writer's outline, with the pressure of `hand`: by default the writer's own."""
    pressure = waves(np.random.default_rng([99, writer if hand is None else hand]), [5, 9])
    fine = np.linspace(0, 1, 3000)
    xs, ys = (np.interp(fine, ALONG, axis) for axis in (stroke(writer, signing) + np.array([80, 100])).T)
    dark = np.zeros((200, 560))
    for x, y, force in zip(xs, ys, np.interp(fine, ALONG, pressure), strict=True):
        window = np.s_[int(y) - 5 : int(y) + 6, int(x) - 5 : int(x) + 6]
        rows, columns = np.ogrid[window]
        cover = np.clip(2.5 + 0.7 * force - np.hypot(rows - y, columns - x), 0, 1)
        dark[window] = np.maximum(dark[window], cover * (140 + 35 * force))
    return (235 - dark[::-1]).astype(np.uint8)


def house(signing, door=True):
    points = np.array([(0, 0), (4, 0), (4, 3), (0, 3), (2, 5), (2, 0.3), (2, 2.2)])
    edges = [(0, 1), (1, 2), (2, 3), (3, 0), (3, 4), (4, 2), (5, 6)]
    points = points + np.random.default_rng(signing).normal(0, 0.04, points.shape)
    return grx.Graph(points, edges) if door else grx.Graph(points[:5], edges[:6])
