"""The demo: which nodes it runs, and a way to run them that needs no `ros2 launch`."""

import sys
from pathlib import Path

from saliency_nav.nodes.isolation import private_environment, private_namespace
from saliency_nav.nodes.processes import run_nodes
from saliency_nav.sim import SPEED_MPS
from saliency_nav.steering import BUNDLED_MODEL

# With no screen, there is no one to watch it in real time.
HEADLESS_SPEEDUP = 2.0


def demo_nodes(model: str, video: str, speedup: float) -> dict[str, dict[str, object]]:
    """Each executable's parameters. The demo is over when `demo_node` ends."""
    return {
        "demo_node": {"video": video},
        "sim_node": {
            "scenario": "false-lines",
            "lockstep": True,
            "speedup": speedup,
            "carry_on": True,
        },
        "steering_node": {"model": model, "use_sim_time": True},
        "controller_node": {
            "max_speed_mps": float(SPEED_MPS),
            # The simulated world waits for each answer, so a busy machine endangers nothing.
            "command_timeout_s": 60.0,
            "scan_timeout_s": 60.0,
            "use_sim_time": True,
        },
    }


def run_demo(video: Path, model: Path = BUNDLED_MODEL, speedup: float = HEADLESS_SPEEDUP) -> int:
    """Drive one lap, and return an exit status that is zero only if it had no departure."""
    nodes, namespace = demo_nodes(str(model), str(video), speedup), private_namespace("demo")
    return run_nodes(nodes, namespace, private_environment(), lambda _: ["--log-level", "warn"])


if __name__ == "__main__":
    sys.exit(run_demo(Path(sys.argv[1])))
