"""Tells a lasting condition from a passing one."""

# Stamps are rounded, and three periods of 0.05 s must count as 0.15 s.
ROUNDING_S = 1e-3


class Debounce:
    """Evidence drains no faster than it builds, so one odd frame does not start it afresh."""

    def __init__(self) -> None:
        self._evidence_s = 0.0

    def update(self, present: bool, step_s: float, needed_s: float) -> bool:
        """Whether there is `needed_s` of evidence. It outlasts the condition by up to as long."""
        evidence_s = self._evidence_s + (step_s if present else -step_s)
        self._evidence_s = min(max(evidence_s, 0.0), 2 * needed_s)
        return self._evidence_s >= needed_s - ROUNDING_S
