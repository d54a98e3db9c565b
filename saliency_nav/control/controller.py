"""The rules for when, and how fast, the vehicle may move."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from saliency_nav.control import pace
from saliency_nav.control.geometry import convert
from saliency_nav.control.guards import LATEST_TIMEOUTS, CameraGuard, ScanGuard
from saliency_nav.control.joystick import HoldToRun
from saliency_nav.control.settings import BASE_KINDS, ControllerSettings
from saliency_nav.debounce import Debounce
from saliency_nav.errors import InputError
from saliency_nav.labels import LabelKind

RELEASED = "The joystick's button was released."


@dataclass(frozen=True)
class Command:
    """A steering command as it arrived, unchecked."""

    value: float
    label_kind: str
    confidence: float
    confidence_threshold: float
    obstructed: bool = False
    repeated: bool = False
    stamp_s: float = 0.0
    """The camera's, on whatever clock it keeps; zero if it keeps none."""

    @property
    def doubtful(self) -> bool:
        return self.confidence < self.confidence_threshold


@dataclass(frozen=True)
class Motion:
    """What to tell the base. Steering is a curvature or a wheel angle, as the base takes it."""

    speed_mps: float
    steering: float


STOP = Motion(0.0, 0.0)


class Controller:
    """Each event returns the motion to send, or None for silence.

    Every stop disengages, so the vehicle never moves off again unasked. Timeouts go by `steady_s`,
    a clock that cannot pause or jump. What concerns the vehicle's own movement goes by `world_s`,
    which differs from it only in a simulation.
    """

    def __init__(self, settings: ControllerSettings) -> None:
        self.settings = settings
        self.engaged = False
        self.stop_reason = ""
        self.command: Command | None = None
        self.motion = STOP
        self.lidar = ScanGuard()
        self._camera = CameraGuard()
        self._joystick = HoldToRun(settings)
        self._command_steady_s = -math.inf
        self._command_world_s = -math.inf
        self._tick_steady_s = -math.inf
        self._doubt = Debounce()

    def engage(self, steady_s: float) -> None:
        """Drive from the next command on. Raises InputError if the latest one would not do."""
        if self.engaged:
            return
        if self.command is None or self._is_stale(steady_s):
            raise InputError(
                f"No steering command has come in the last {self.settings.command_timeout_s:g} s. "
                "Check that the camera and steering_node are running."
            )
        curvature = pace.path_curvature(self._steering(self.command), self.settings)
        if self.command.doubtful:
            raise InputError(
                f"The model does not recognise this view ({_confidence(self.command)}). "
                "Put the vehicle on the track that the model was trained on."
            )
        # The wheels start straight.
        self.lidar.speed_limit_mps({0.0, curvature}, steady_s, self.settings)
        self.engaged = True
        self.stop_reason = ""
        self._doubt = Debounce()
        self._camera.restart()

    def stop(self, reason: str) -> Motion | None:
        """Disengage, with one stop if the vehicle was ours."""
        if not self.engaged:
            return None
        self.engaged = False
        self.stop_reason = reason
        self.motion = STOP
        return STOP

    def watch(self, steady_s: float) -> Motion | None:
        """Stop if an input has fallen silent. Call this several times per timeout."""
        if self._is_stale(steady_s):
            return self.stop(
                f"No steering command came for {self.settings.command_timeout_s:g} s. "
                "Check the camera, its frame rate and steering_node."
            )
        try:
            self._joystick.check(steady_s)
            self.lidar.check(steady_s, self.settings)
        except InputError as error:
            return self.stop(str(error))
        return None

    def hold(self, buttons: Sequence[int], steady_s: float) -> tuple[bool, Motion | None]:
        """Take in the joystick's buttons: whether they ask to engage, and any stop they cause.

        Letting go stops the vehicle however it was engaged. Raises InputError if there is no such
        button.
        """
        # First, since raising after `watch` had disengaged would lose its stop.
        down = self._joystick.is_down(buttons)
        late, was_held = self.watch(steady_s), self._joystick.held
        pressed = self._joystick.pressed(down, steady_s)
        released = was_held and not self._joystick.held
        return pressed, late or (self.stop(RELEASED) if released else None)

    def follow(self, command: Command, steady_s: float, world_s: float) -> Motion | None:
        """Take in a command."""
        late = self.watch(steady_s)
        elapsed_s = max(world_s - self._command_world_s, 0.0)
        step_s = min(elapsed_s, self.settings.command_timeout_s)
        if world_s != self._command_world_s:
            self._tick_steady_s = steady_s
        self.command = command
        self._command_steady_s, self._command_world_s = steady_s, world_s
        moved_m = self.motion.speed_mps * step_s
        self._camera.note(command.stamp_s, command.repeated, step_s, moved_m)
        self.lidar.move(moved_m)
        if not self.engaged:
            return late
        try:
            self.motion = self._drive(command, steady_s, step_s)
        except InputError as error:
            return self.stop(str(error))
        return self.motion

    def _drive(self, command: Command, steady_s: float, step_s: float) -> Motion:
        """The next motion. Raises InputError if the vehicle must stop."""
        settings, wanted = self.settings, self._steering(command)
        # Doubt and a frozen picture are timed by the world's clock, so they would go unnoticed.
        if steady_s - self._tick_steady_s > LATEST_TIMEOUTS * settings.command_timeout_s:
            raise InputError("Frames come, but /clock stands still. Set use_sim_time to false.")
        self._camera.check(settings)
        lasting = self._doubt.update(command.doubtful, step_s, settings.low_confidence_s)
        if command.doubtful and lasting:
            raise InputError(f"The model does not recognise the view ({_confidence(command)}).")

        steering = pace.steer_towards(self.motion.steering, wanted, step_s, settings)
        # While the wheels are on their way, the path lies between these.
        curvatures = {pace.path_curvature(each, settings) for each in (steering, wanted)}
        cruise_mps = pace.bend_speed_mps(max(curvatures, key=abs), settings)
        cruise_mps *= pace.confidence_share(command.confidence, command.confidence_threshold)
        speed_mps = min(
            max(cruise_mps, self.motion.speed_mps - settings.braking_mps2 * step_s),
            self.motion.speed_mps + settings.max_acceleration_mps2 * step_s,
            settings.max_speed_mps,
            self.lidar.speed_limit_mps(curvatures, steady_s, settings),
        )
        return Motion(speed_mps, steering)

    def _is_stale(self, steady_s: float) -> bool:
        return steady_s - self._command_steady_s > self.settings.command_timeout_s

    def _steering(self, command: Command) -> float:
        """The command in the base's terms. Raises InputError if it cannot be followed."""
        numbers = (command.value, command.confidence, command.confidence_threshold)
        if not all(map(math.isfinite, numbers)):
            raise InputError("The steering command is not finite. Check the model.")
        try:
            kind = LabelKind(command.label_kind)
        except ValueError:
            raise InputError(
                f"The steering command's label_kind is {command.label_kind!r}. "
                "Use one of SteeringCommand's constants."
            ) from None
        settings = self.settings
        steering = convert(
            command.value,
            kind,
            BASE_KINDS[settings.base],
            settings.wheelbase_m,
            settings.max_wheel_angle_rad,
        )
        if command.obstructed:
            raise InputError("The camera shows something large in the path. Clear the way.")
        return steering


def _confidence(command: Command) -> str:
    return f"confidence {command.confidence:.2f}, threshold {command.confidence_threshold:.2f}"
