"""Every contender drives every hazard."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.attention import laps
from benchmarks.attention.contenders import EVERYONE, OURS, PAPER, STATIC, TWIN, Contender
from benchmarks.attention.figures import Estimate, rate, verdict
from benchmarks.attention.laps import CLEAN, HAZARDOUS, HAZARDS, Laps
from benchmarks.attention.runs import Plan
from benchmarks.markdown import table
from saliency_nav.sim import RATE_HZ, SPEED_MPS
from saliency_nav.sim.course import LEG_M, Course, Hint, Tally, driven
from saliency_nav.sim.track import LANE_WIDTH_M

FIRST_SEED, STYLE = 3000, 2
"""No track from this seed up, and no hazard of this style, was used in tuning."""
LOOK_ALIKES = ("false-lines", "forks", "old-paint")
RECOVERIES = ("pushes", "sharp-bends", "dead-ends")
SCENARIOS = ("clean", *HAZARDS, *RECOVERIES)
RIVALS = [each for each in EVERYONE if each not in (OURS, PAPER)]


def held_out(plan: Plan, scenario: str, seed: int, recording: Laps = CLEAN) -> Course:
    return Course(
        scenario, FIRST_SEED + seed, plan.driven_m, camera=recording.camera, styles=(STYLE,)
    )


def tally(
    plan: Plan, who: Contender, recording: Laps, scenario: str, seed: int, hint: Hint | None = None
) -> Tally:
    def measure() -> dict[str, float]:
        course = held_out(plan, scenario, seed, recording)
        return asdict(driven(course, who.pilot(plan, recording, seed), hint))

    name = f"{who.name}/{recording.name}-{seed}-{scenario}{'-hinted' if hint else ''}"
    return Tally(**plan.result(name, measure))


def per_km(
    plan: Plan, who: Contender, scenarios: Sequence[str], on: Laps = CLEAN, hint: Hint | None = None
) -> Estimate:
    seeds = who.seeds(plan) if on in (CLEAN, HAZARDOUS) else range(plan.few_seeds)
    counts = [
        sum(tally(plan, who, on, scenario, seed, hint).departures for scenario in scenarios)
        for seed in seeds
    ]
    return rate(counts, len(scenarios) * plan.driven_m / 1000)


def _targets(plan: Plan) -> str:
    rows = []
    clean = per_km(plan, OURS, ["clean"]).mean
    rows.append(["No departure on clean tracks", f"{clean:.1f}", verdict(not clean)])
    ours = per_km(plan, OURS, LOOK_ALIKES).mean
    for rival in RIVALS:
        share, theirs = 5 if rival is STATIC else 10, per_km(plan, rival, LOOK_ALIKES).mean
        aim = f"Among look-alike lines, 1/{share} of: {rival.title}"
        rows.append([aim, f"{ours:.1f} against {theirs:.1f}", verdict(ours <= theirs / share)])
    lost = [
        scenario
        for scenario in (*HAZARDS, *RECOVERIES)
        if per_km(plan, OURS, [scenario]).low
        > min(per_km(plan, r, [scenario]) for r in RIVALS).high
    ]
    aim = "In every hazard, within the interval of the best rival"
    rows.append([aim, f"behind in: {', '.join(lost) or 'none'}", verdict(not lost)])
    ours, twin = (per_km(plan, who, HAZARDS, HAZARDOUS).mean for who in (OURS, TWIN))
    aim = "Trained among hazards, half of: No gate"
    rows.append([aim, f"{ours:.1f} against {twin:.1f}", verdict(ours <= twin / 2)])
    return table(["Target", "Departures per km", ""], rows)


def _plot(plan: Plan, path: Path) -> None:
    groups = {
        "Among look-alike lines": LOOK_ALIKES,
        "In the other hazards": [each for each in HAZARDS if each not in LOOK_ALIKES],
    }
    figure = Figure((9, 3.2), layout="constrained")
    for axes, (title, scenarios) in zip(
        figure.subplots(1, 2, sharey=True), groups.items(), strict=True
    ):
        results = [per_km(plan, who, scenarios) for who in EVERYONE[::-1]]
        bars = axes.barh(
            [who.title.strip("*") for who in EVERYONE[::-1]],
            [each.mean for each in results],
            xerr=list(zip(*((m - low, high - m) for m, low, high in results), strict=True)),
            color=["tab:blue" if who is OURS else "darkgrey" for who in EVERYONE[::-1]],
        )
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set(title=title, xlabel="Departures per km, with 95% intervals")
        axes.set_xlim(0, 1.15 * max(each.high for each in results))
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def section(plan: Plan, images: Path) -> str:
    _plot(plan, images / "departures.png")
    everyone = table(
        ["Scenario", *(who.title for who in EVERYONE)],
        ([name, *(per_km(plan, who, [name]) for who in EVERYONE)] for name in SCENARIOS),
    )
    pair = OURS, TWIN
    among_hazards = table(
        ["Scenario", *(who.title for who in pair)],
        ([name, *(per_km(plan, who, [name], HAZARDOUS) for who in pair)] for name in HAZARDS),
    )
    others = table(
        ["Recording", "Ours, clean", *(f"{who.title}, look-alike lines" for who in pair)],
        (
            [
                title,
                per_km(plan, OURS, ["clean"], recording),
                *(per_km(plan, who, LOOK_ALIKES, recording) for who in pair),
            ]
            for title, recording in laps.OTHERS.items()
        ),
    )
    return f"""\
## Closed loop

![Departures per km of each contender](images/departures.png)

Each contender trains on the same bag: {plan.recorded_m:.0f} m of the scripted driver on clean \
tracks. It then drives {plan.driven_m:,.0f} m per scenario and seed, at {SPEED_MPS:g} m/s and \
{RATE_HZ:g} Hz in a lane {LANE_WIDTH_M:g} m wide, on a new track every {LEG_M:g} m. Each hazard \
has three looks; these drives use the look, and tracks, that no tuning run drove. They have \
scored three designs, and their results showed which hazards needed work. A departure is the \
vehicle's centre leaving the lane. Ours alone is also charged one for each stop. Figures are \
departures per km, with a 95% interval: the wider of Student's over seeds and Poisson's.

| Contender | Training | Seeds |
|---|---|--:|
| Ours, No gate, Static gate | `train` with no option, `--gate none`, `--gate static` \
| {plan.seeds} |
| Paper | `train --preset paper` | {plan.few_seeds} |
| GRU | Our encoder, augmentation and number of frames, with a GRU where we have the gate \
| {plan.seeds} |
| DonkeyCar CNN, PilotNet | Rebuilt in torch, with their own input, loss, batch and rate, and \
DonkeyCar's early stopping | {plan.few_seeds} |
| The same, augmented | Our augmentation and number of frames ({64 * plan.cnn_steps:,}), at their \
own resolution | {plan.few_seeds} |

{everyone}

The look-alike lines are {", ".join(LOOK_ALIKES)}. The last three rows test recovery.

{_targets(plan)}

**Trained among hazards.** A third of the recording holds the hazards, in another look \
({plan.seeds} seeds).

{among_hazards}

**Other cameras, and a tub,** each through `train` with no option ({plan.few_seeds} seeds). \
The usual camera is 0.3 m high, 20° down and 90° wide.

{others}
"""
