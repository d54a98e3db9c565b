"""`saliency-nav segment fit` and `apply`"""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from saliency_nav.cli import output
from saliency_nav.errors import InputError
from saliency_nav.files import atomic_path

PRINTED_VECTORS = 10
# `fit` tries its model on this many of the vectors.
TRIED_VECTORS = 200


def _shared_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        output.json_option,
        click.option("--width", type=click.IntRange(1), help="Draw vectors this many inputs wide."),
        click.option("--picture", metavar="PNG", type=Path, help="Draw some of the results."),
        click.option("--topic", help="A bag's Float32MultiArray or LaserScan, if it has several."),
    ):
        command = option(command)
    return command


@click.group()
def segment() -> None:
    """Split sensor vectors or range scans into objects.

    DATA is a .npy or CSV file with a vector in each row, or a bag.
    """


@segment.command()
@click.argument("paths", metavar="DATA...", type=Path, nargs=-1, required=True)
@click.option("-o", "--output", "file", metavar="MODEL", type=Path, required=True)
@click.option("--areas", default="", help="Sizes, as in 5x100 or 60,40,80.  [default: inferred]")
@click.option("--threshold", type=float, help="Up to this is inactive.  [default: the noise floor]")
@_shared_options
def fit(
    paths: tuple[Path, ...],
    file: Path,
    areas: str,
    threshold: float | None,
    topic: str | None,
    picture: Path | None,
    width: int | None,
    as_json: bool,
) -> None:
    """Learn which inputs belong together, from unlabelled DATA."""
    from saliency_nav.cli import segment_data
    from saliency_nav.segmentation import batch, model_file
    from saliency_nav.segmentation.areas import parse_sizes
    from saliency_nav.segmentation.vectors import spread

    sizes = parse_sizes(areas)
    with ExitStack() as stack:
        draft, drawing = _drafts(stack, [file, picture], paths)
        names: list[str] = []
        data = batch.join([segment_data.read(path, topic, names) for path in paths])
        model = batch.fit(data, sizes, threshold)
        model_file.save(replace(model, settings={"columns": names}), draft)
        sample = spread(data, TRIED_VECTORS)
        results = list(batch.apply(model, sample))
        if drawing:
            _draw(drawing, model, sample, results, width)
    fields: dict[str, Any] = {
        "model": str(file),
        "vectors": model.vectors,
        "inputs": model.inputs,
        "areas": int(model.areas.max()) + 1,
        **batch.summary(results),
    }
    learnt = f"{model.vectors:,} scans"
    if not model.code:
        learnt = f"{model.vectors:,} vectors of {model.inputs:,} inputs"
        learnt += f" in {fields['areas']} areas" * (fields["areas"] > 1)
    if not fields["objects_per_vector"]:
        output.note("No inputs were found to belong together. Give more data.")
    output.result(as_json, fields, f"Wrote {file}, from {learnt}. {_in_words(fields)}")


@segment.command()
@click.argument("file", metavar="MODEL", type=Path)
@click.argument("path", metavar="DATA", type=Path)
@click.option("-o", "--output", "table", metavar="CSV", type=Path, help="List every object.")
@_shared_options
def apply(
    file: Path,
    path: Path,
    table: Path | None,
    topic: str | None,
    picture: Path | None,
    width: int | None,
    as_json: bool,
) -> None:
    """Find the objects in each vector or scan of DATA."""
    from saliency_nav.cli import segment_data
    from saliency_nav.segmentation import batch, model_file

    with ExitStack() as stack:
        draft, drawing = _drafts(stack, [table, picture], [file, path])
        model = model_file.load(file)
        data = segment_data.read(path, topic, model.settings.get("columns"))
        results = list(batch.apply(model, data))
        if draft:
            _write_table(draft, results)
        if drawing:
            _draw(drawing, model, data, results, width)
    fields: dict[str, Any] = {"vectors": len(results), **batch.summary(results)}
    if as_json:
        fields["results"] = [
            {
                "objects": [{"indices": i.tolist(), "score": round(s, 2)} for i, s in found],
                "unexplained": found.unexplained.tolist(),
            }
            for found in results
        ]
    lines = [
        f"{number}: {' '.join(f'[{_runs(each.indices)}]' for each in found) or 'no objects'}"
        + f"; unexplained: {_runs(found.unexplained)}" * bool(len(found.unexplained))
        for number, found in enumerate([] if table else results[:PRINTED_VECTORS])
    ]
    if lines and len(results) > len(lines):
        lines.append(f"... and {len(results) - len(lines):,} more; -o or --json lists them all.")
    output.result(as_json, fields, "\n".join([*lines, _in_words(fields)]))


def _drafts(stack: ExitStack, outputs: list[Path | None], inputs: Sequence[Path]) -> list[Any]:
    used = [path.resolve() for path in inputs]
    for path in filter(None, outputs):
        if any(map(path.resolve().is_relative_to, used)):
            raise InputError(f"{path} is already used by this command. Choose another name.")
        used.append(path.resolve())
    if (picture := outputs[-1]) and picture.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"Give --picture a name that ends in .png, .svg or .pdf, not {picture}.")
    return [path and stack.enter_context(atomic_path(path)) for path in outputs]


def _draw(path: Path, model: Any, data: Any, results: list[Any], width: int | None) -> None:
    from saliency_nav.segmentation.picture import draw

    draw(model, data, results, width).savefig(path)


def _write_table(path: Path, results: list[Any]) -> None:
    with path.open("w") as file:
        file.write("vector,object,score,indices\n")
        for number, found in enumerate(results):
            rows = [(f"{k},{score:.2f}", indices) for k, (indices, score) in enumerate(found)]
            # Brackets keep a spreadsheet from reading "1 234" as a number.
            for cells, indices in [*rows, ("unexplained,", found.unexplained)]:
                file.write(f'{number},{cells},"{indices.tolist()}"\n')


def _runs(indices: Any) -> str:
    """As in 3 5-9 14."""
    runs: list[list[int]] = []
    for index in indices.tolist():
        if runs and index == runs[-1][-1] + 1:
            runs[-1][1:] = [index]
        else:
            runs.append([index])
    return " ".join("-".join(map(str, run)) for run in runs)


def _in_words(fields: dict[str, Any]) -> str:
    return (
        f"On average {fields['objects_per_vector']:.1f} objects each, which explain "
        f"{fields['explained']:.0%} of the active inputs."
    )
