"""All that a person runs. `Teacher` is a client for a robot, and `Skill` is for one's own loop."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..controller.advice.operators import Child, Operator
    from ..controller.link.signing import LinkError
    from .embedded import Skill
    from .teacher import RefusedError, Teacher

__all__ = ["Child", "LinkError", "Operator", "RefusedError", "Skill", "Teacher"]

_HOMES = {"Child": "..controller.advice.operators", "Skill": ".embedded"}


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `pacenote --help` does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, ".teacher"), __name__), name)
