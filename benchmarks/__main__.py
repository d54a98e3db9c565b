"""Writes docs/benchmarks.md and its pictures. Delete out/cache to measure afresh."""

import os
import platform
import re
from collections.abc import Callable
from pathlib import Path

import click
import torch

from benchmarks import frame_speed, node_speed, two_process
from benchmarks.attention import closed_loop, hints, lane_marker, real_drives, side_by_side, stops
from benchmarks.attention.runs import Plan
from benchmarks.data import ROOT
from saliency_nav.errors import InputError
from saliency_nav.files import atomic_path
from saliency_nav.nodes.isolation import isolate


def sections(plan: Plan, images: Path) -> dict[str, Callable[[], str]]:
    def driving() -> str:
        side_by_side.film(plan, images / "side-by-side.gif")
        return closed_loop.section(plan, images)

    return {
        "closed-loop": driving,
        "real-drives": lambda: real_drives.section(plan),
        "stops": lambda: stops.section(plan),
        "hints": lambda: hints.section(plan),
        "lane-marker": lambda: lane_marker.section(plan),
        "two-process": lambda: two_process.section(plan.is_quick),
        "frame-speed": lambda: frame_speed.section(plan.is_quick),
        "node-speed": lambda: node_speed.section(plan.is_quick),
    }


def introduction() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"""\
# Benchmarks

`make benchmark` writes this page, in about four hours on one core. It keeps each run in \
`out/cache` and resumes; `BENCHMARK_ARGS=--quick` tries every part in a few minutes. The machine \
had {os.cpu_count()} cores ({[*names, platform.machine()][0]}) and no GPU. Other figures are with \
their subjects: [safety](safety.md), [recordings](recordings.md), [evaluation](evaluation.md) \
and [segmentation](segmentation-benchmarks.md).
"""


@click.command(help=__doc__)
@click.argument("parts", nargs=-1)
@click.option("--quick", is_flag=True, help="A little of each part, to see that it runs.")
@click.option("--out", type=Path, default=ROOT / "out", help="The folder for the cache.")
def main(parts: tuple[str, ...], quick: bool, out: Path) -> None:
    """With PARTS named, print only those."""
    isolate()
    torch.set_num_threads(1)
    plan = Plan.quick(out / "quick" / "cache") if quick else Plan(out / "cache" / "attention")
    docs = out / "quick" if quick else ROOT / "docs"
    (docs / "images").mkdir(parents=True, exist_ok=True)
    known = sections(plan, docs / "images")
    if unknown := set(parts) - set(known):
        raise click.UsageError(f"There is no part {min(unknown)}. Choose: {', '.join(known)}.")
    try:
        texts = [known[name]() for name in parts or known]
    except InputError as error:
        raise click.ClickException(str(error)) from error
    if parts:
        click.echo("\n".join(texts))
        return
    with atomic_path(docs / "benchmarks.md") as draft:
        draft.write_text("\n".join([introduction(), *texts]), encoding="utf-8")
    click.echo(f"Wrote {docs / 'benchmarks.md'}.")


if __name__ == "__main__":
    main()
