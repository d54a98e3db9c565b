"""Nodes as child processes, where `ros2 launch` is not to be had."""

import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import yaml
from ament_index_python import get_package_prefix

from saliency_nav.nodes.running import ENDING_SIGNALS

# A node needs well under a second to end, but the machine may be busy.
EXIT_PATIENCE_S = 30.0
POLL_PERIOD_S = 0.1


def run_nodes(
    nodes: Mapping[str, Mapping[str, object]],
    namespace: str,
    environment: Mapping[str, str],
    ros_arguments: Callable[[str], Sequence[str]],
) -> int:
    """Run executables, each with its parameters, until one ends. None outlives this call.

    The exit status is that of the first, or 1 if another ended before it.
    """
    plain = {**environment, "RCUTILS_CONSOLE_OUTPUT_FORMAT": "{message}"}
    with interruptible(), ExitStack() as stack:
        processes = {
            name: stack.enter_context(
                node_process(name, namespace, parameters, ros_arguments(name), env=plain)
            )
            for name, parameters in nodes.items()
        }
        while not (ended := [name for name, each in processes.items() if each.poll() is not None]):
            time.sleep(POLL_PERIOD_S)
        if (leader := next(iter(nodes))) in ended:
            return processes[leader].returncode
        print(f"{ended[0]} ended before {leader} had finished.", file=sys.stderr)
        return 1


@contextmanager
def interruptible() -> Iterator[None]:
    """Within the block, a signal ends the process at once, but through its clean-up."""
    usual = {n: signal.signal(n, lambda got, _frame: sys.exit(128 + got)) for n in ENDING_SIGNALS}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)


@contextmanager
def node_process(
    executable: str,
    namespace: str,
    parameters: Mapping[str, object],
    ros_args: Sequence[str] = (),
    **popen_options: Any,
) -> Iterator[subprocess.Popen[Any]]:
    """Run one of this package's installed nodes for the length of the block."""
    path = Path(get_package_prefix("saliency_nav"), "lib", "saliency_nav", executable)
    command = [str(path), "--ros-args", "-r", f"__ns:={namespace}", *ros_args]
    for name, value in parameters.items():
        command += ["-p", f"{name}:={yaml.safe_dump(value, allow_unicode=True)}"]
    process = subprocess.Popen(command, **popen_options)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        try:
            process.wait(EXIT_PATIENCE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
