"""Dynamic time warping: the Manta paper's diagnostic of how well two sequences line up. No prediction uses it."""

import numpy as np


def time_warp(cosines: np.ndarray) -> tuple[np.ndarray, float]:
    """The cheapest monotone path through (rows, columns) cosines, as (length, 2), and its mean cosine distance."""
    rows, columns = cosines.shape
    cost = np.full((rows + 1, columns + 1), np.inf)
    cost[0, 0] = 0
    for row, distance in enumerate(1 - cosines.astype(np.float64), 1):
        entering = np.minimum(cost[row - 1, 1:], cost[row - 1, :-1]) + distance
        along = distance.cumsum()
        cost[row, 1:] = along + np.minimum.accumulate(entering - along)  # enter the row anywhere, then walk along it
    path = [(rows, columns)]
    while path[-1] != (1, 1):
        row, column = path[-1]
        path.append(min([(row - 1, column - 1), (row - 1, column), (row, column - 1)], key=lambda cell: cost[cell]))
    return np.array(path[::-1]) - 1, float(cost[-1, -1] / len(path))
