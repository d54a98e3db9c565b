"""Does it help when another node says where to look?"""

import cv2
import numpy as np

from benchmarks.attention.closed_loop import per_km
from benchmarks.attention.contenders import OURS, TWIN
from benchmarks.attention.runs import Plan
from benchmarks.markdown import table
from saliency_nav.arrays import Picture
from saliency_nav.sim import Simulation
from saliency_nav.sim.ground import EDGES_M

SCENARIOS = ("forks", "old-paint")
BAND_M = 0.3
ERROR_M = 0.08
AHEAD_M = np.geomspace(0.25, 4, 14)


def map_hint(simulation: Simulation) -> Picture:
    """Look along the edges of the mapped lane, and ignore the rest. The map is a little off."""
    error_m = ERROR_M * np.sin(simulation.distance_m / 2)
    hint = np.zeros(simulation.camera.size[::-1], np.uint8)
    there_and_back = simulation.distance_m + np.concatenate([AHEAD_M, AHEAD_M[::-1]])
    sides_m = np.repeat([-BAND_M / 2, BAND_M / 2], len(AHEAD_M))
    for edge_m in EDGES_M:
        outline = simulation.track.curve(there_and_back, edge_m + error_m + sides_m)
        cv2.fillPoly(hint, [simulation.viewpoint.project(outline, 0.0)[0].astype(np.int32)], 255)
    return hint


def section(plan: Plan) -> str:
    rows = [
        [who.title, *(per_km(plan, who, SCENARIOS, hint=hint) for hint in (None, map_hint))]
        for who in (OURS, TWIN)
    ]
    return f"""\
## Hints

The {" and ".join(SCENARIOS)} drives again, with a hint from a map: look in a band {BAND_M:g} m \
wide along each edge of the route, and ignore the rest. The map's position is wrong by up to \
{ERROR_M:g} m. No model was trained with hints.

{table(["Departures per km", "Without the hint", "With it"], rows)}
"""
