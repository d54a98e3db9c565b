"""A replay: which nodes it runs, and a way to run them that needs no `ros2 launch`.

There is no controller among them, so nothing in a replay can command a base.
"""

import shlex
import sys
from pathlib import Path

import click
from ament_index_python import get_package_share_directory

from saliency_nav.cli.reading import model_path
from saliency_nav.nodes.isolation import private_environment, private_namespace
from saliency_nav.nodes.processes import run_nodes

FLAT_OUT = 1000.0
"""As a speedup: each frame follows the answer to the last at once."""


def replay_nodes(
    model: str, bag: str, options: str, speedup: float
) -> dict[str, dict[str, object]]:
    """Each executable's parameters. The replay is over when `replay_node` ends."""
    model = str(model_path(Path(model)))
    return {
        "replay_node": {"bag": bag, "options": options, "model": model, "speedup": speedup},
        "steering_node": {"model": model, "use_sim_time": True},
    }


def ros_arguments(executable: str) -> list[str]:
    """The steering node would warn of a dead camera while the recording is being read."""
    return ["--log-level", "error"] if executable == "steering_node" else []


def replay_environment() -> dict[str, str]:
    """A ROS domain of its own on this machine, in which large raw frames arrive whole."""
    profile = Path(get_package_share_directory("saliency_nav"), "config/fastdds_large_images.xml")
    return private_environment() | {"FASTRTPS_DEFAULT_PROFILES_FILE": str(profile)}


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("model")
@click.argument("recording")
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def main(model: str, recording: str, options: tuple[str, ...]) -> None:
    """Play a recording through the steering node, with the reading options of `evaluate`."""
    nodes = replay_nodes(model, recording, shlex.join(options), FLAT_OUT)
    sys.exit(run_nodes(nodes, private_namespace("replay"), replay_environment(), ros_arguments))


if __name__ == "__main__":
    main()
