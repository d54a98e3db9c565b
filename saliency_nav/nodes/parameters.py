"""The one place that declares parameters, and validates a change before applying it."""

import os
from collections.abc import Callable, Mapping
from dataclasses import Field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node
from rclpy.parameter import Parameter

from saliency_nav.errors import InputError
from saliency_nav.settings import Settings

S = TypeVar("S", bound=Settings)


def declare(
    node: Node,
    kind: type[S],
    apply: Callable[[S], None] | None = None,
    actions: Mapping[str, Callable[[Any], None]] | None = None,
) -> S:
    """Declare a parameter for each field of `kind`, and return their values.

    Later changes go to `apply`. Before that, a parameter's action gets its value each time that it
    is set, even to what it was. Either may refuse the change by raising InputError.
    """
    try:
        values = {
            spec.name: node.declare_parameter(spec.name, spec.default, _describe(spec)).value
            for spec in fields(kind)
        }
    except InvalidParameterValueException as error:
        raise InputError(str(error)) from error
    settings = kind(**values)
    # ROS drops what no one declares. It may be meant for another node, so it cannot be refused.
    for name in node._parameter_overrides:
        if not node.has_parameter(name) and (meant := get_close_matches(name, values, 1)):
            node.get_logger().warning(f"There is no parameter {name}. Did you mean {meant[0]}?")

    def on_set(parameters: list[Parameter]) -> SetParametersResult:
        nonlocal settings
        changes = {each.name: each.value for each in parameters if each.name in values}
        try:
            changed = replace(settings, **changes)
            for name, action in (actions or {}).items():
                if name in changes:
                    action(changes[name])
            if changes and apply:
                apply(changed)
        except InputError as error:
            return SetParametersResult(successful=False, reason=str(error))
        settings = changed
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(on_set)
    return settings


def as_path(value: str | Path) -> Path:
    """No shell has expanded a parameter's ~. `Path.expanduser` would raise on a slip like ~maps."""
    return Path(os.path.expanduser(value))  # noqa: PTH111


def _describe(spec: Field[Any]) -> ParameterDescriptor:
    descriptor = ParameterDescriptor(
        description=spec.metadata["description"],
        additional_constraints=", ".join(spec.metadata["choices"]),
        read_only=not spec.metadata["live"],
        # People write 1 for 1.0. The settings check the type themselves.
        dynamic_typing=True,
    )
    if spec.metadata["limits"]:
        low, high = spec.metadata["limits"]
        if isinstance(spec.default, float):
            descriptor.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
        else:
            descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    return descriptor
