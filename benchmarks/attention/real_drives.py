"""Open loop on a real track: trained on one drive, and scored on another."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from benchmarks import donkeycar
from benchmarks.attention.contenders import DONKEY, EVERYONE, FULL_SIZE, OURS, TWIN, Contender, read
from benchmarks.attention.figures import verdict
from benchmarks.attention.laps import USI_TEST, USI_TRAIN
from benchmarks.attention.pasting import chequers, glare, line, pasted
from benchmarks.attention.runs import Plan
from benchmarks.markdown import table
from saliency_nav.arrays import Floats
from saliency_nav.evaluation.scores import score, trace
from saliency_nav.recordings import Drive

Figures = dict[str, float]
DISTRACTORS = {"novel": (chequers, glare), "lines": (line,)}
HEADINGS = {
    "mae": "MAE",
    "rmse": "RMSE",
    "novel": "Added by chequers and glare",
    "lines": "Added by lines",
    "jitter": "Jitter",
}


@lru_cache(maxsize=1)
def _tests(plan: Plan) -> tuple[Drive, dict[str, Drive]]:
    drive = read(USI_TEST, plan, FULL_SIZE)
    return drive, {
        name: replace(drive, frames=pasted(drive.frames, kinds))
        for name, kinds in DISTRACTORS.items()
    }


def _measure(plan: Plan, steer: Callable[[Drive], Floats]) -> Figures:
    drive, distracted = _tests(plan)
    steering = steer(drive)
    clean = score(drive.labels, steering)
    changes = np.concatenate([np.diff(steering[run]) for run in drive.runs])
    return {
        "mae": clean.mae,
        "rmse": clean.rmse,
        **{
            name: score(drive.labels, steer(each)).mae - clean.mae
            for name, each in distracted.items()
        },
        "jitter": float(np.abs(changes).mean()),
        "frames": clean.frames,
        "mean_mae": clean.mean_mae,
        "mean_rmse": clean.mean_rmse,
    }


def seeds(plan: Plan, who: Contender) -> range:
    return range(1 if who.is_cnn else plan.few_seeds)


def figures(plan: Plan, who: Contender) -> list[Figures]:
    def steer(seed: int, drive: Drive) -> Floats:
        pilot = who.pilot(plan, USI_TRAIN, seed)
        return trace(pilot, ((drive, run) for run in drive.runs)).steering

    return [
        plan.result(f"{who.name}/real-{seed}", partial(_measure, plan, partial(steer, seed)))
        for seed in seeds(plan, who)
    ]


def _real_donkey(plan: Plan) -> list[Figures]:
    def steer(run: int, drive: Drive) -> Floats:
        return donkeycar.trained(USI_TRAIN.path, run).steer(drive.frames)

    return [
        plan.result(f"donkeycar/real-{run}", partial(_measure, plan, partial(steer, run)))
        for run in range(donkeycar.RUNS)
    ]


def _means(runs: list[Figures]) -> Figures:
    return {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}


def section(plan: Plan) -> str:
    results = {who.title: figures(plan, who) for who in EVERYONE if who is not DONKEY}
    real = f"DonkeyCar {donkeycar.VERSION} itself"
    results[real] = figures(plan, DONKEY) if plan.is_quick else _real_donkey(plan)
    ours, twin, donkey = (_means(results[title]) for title in (OURS.title, TWIN.title, real))
    rows = [
        [title, len(runs), *(f"{_means(runs)[key]:.4f}" for key in HEADINGS)]
        for title, runs in results.items()
    ]
    by_mean = (f"{ours[key]:.4f}" for key in ("mean_mae", "mean_rmse"))
    rows.append(["Always the mean", "", *by_mean, "", "", ""])
    ratios = [
        ("MAE, against DonkeyCar's", ours["mae"] / donkey["mae"], 1.0),
        ("RMSE, against DonkeyCar's", ours["rmse"] / donkey["rmse"], 1.0),
        ("Added by chequers and glare, against DonkeyCar's", ours["novel"] / donkey["novel"], 0.5),
        ("Added by lines, against DonkeyCar's", ours["lines"] / donkey["lines"], 0.5),
        ("MAE, against No gate", ours["mae"] / twin["mae"], 1.03),
        ("Jitter, against No gate", ours["jitter"] / twin["jitter"], 1.0),
    ]
    targets = [[name, f"{got:.3f}", f"{aim:g}", verdict(got <= aim)] for name, got, aim in ratios]
    spread = [run["mae"] for run in results[OURS.title]]
    return f"""\
## Real drives

Every contender trains on `usi_train` and is scored on the same {ours["frames"]:,.0f} frames of \
`usi_test`, in order, against the joystick as recorded (-1 to 1). Both are DonkeyCar tubs of one \
printed track, by C. Colangelo (MIT licence). Tuning used held-out blocks of `usi_train`, and \
DonkeyCar's `warehouse` tub; `usi_test` has scored three designs. \
Two columns give the MAE added by a distractor pasted on every \
frame, a new one each second: chequered patches and glare, which our augmentation never draws, and \
lane-like lines, which resemble its ghosts. Jitter is the mean change of steering per frame.\
 Our MAE ranges from {min(spread):.4f} to {max(spread):.4f} over the seeds.

{table(["Contender", "Seeds", *HEADINGS.values()], rows)}

{table(["Ours", "Ratio", "Target, at most", ""], targets)}
"""
