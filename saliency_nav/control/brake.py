"""The controller's stops for what the camera shows, where there is no base to command."""

from contextlib import suppress

from saliency_nav.control.controller import Command, Controller
from saliency_nav.control.settings import ControllerSettings
from saliency_nav.errors import InputError
from saliency_nav.labels import LabelKind

# Recorded and simulated frames are never late, however slow their camera.
_SETTINGS = ControllerSettings(command_timeout_s=10.0)


class Brake:
    """A real controller on its defaults, which is engaged again as soon as it will agree."""

    def __init__(self, confidence_threshold: float) -> None:
        self._threshold = confidence_threshold
        self._controller = Controller(_SETTINGS)

    def stops(self, confidence: float, obstructed: bool, stamp_s: float) -> bool:
        """Whether the vehicle stands after this frame."""
        kind, controller = LabelKind.CURVATURE.value, self._controller
        command = Command(0.0, kind, confidence, self._threshold, obstructed)
        was_engaged = controller.engaged
        controller.follow(command, stamp_s, stamp_s)
        if not was_engaged:
            with suppress(InputError):
                controller.engage(stamp_s)
        return not controller.engaged
