"""Turns the listed rules into machine code. This is the only module that imports numba."""

import hashlib
import inspect
import operator
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast, get_type_hints

import numba
import numpy as np
from numba.extending import (
    lower_builtin,
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
)
from numpy.typing import NDArray

from sim.dice import rolls

# Three times faster than the defaults. _nrt=False drops reference counting, and so forbids allocation in a rule.
_OPTIONS = {"forceinline": True, "_nrt": False, "error_model": "numpy"}
_registered: set[Callable[..., Any]] = set()

overload(rolls.unsigned, jit_options=_OPTIONS)(lambda number: lambda number: numba.uint64(number))
overload(rolls.signed, jit_options=_OPTIONS)(lambda number: lambda number: numba.int64(number))


def _register_method(name: str) -> None:
    method = getattr(rolls.AddressedDice, name)

    def choose(self: Any, *_: object) -> Any:
        return method if self.instance_class is rolls.AddressedDice else None

    choose.__signature__ = inspect.signature(method)  # type: ignore[attr-defined]
    overload_method(numba.types.BaseNamedTuple, name, jit_options=_OPTIONS)(choose)


for _name in ("draw", "die", "chance", "roll"):
    _register_method(_name)


def compiled(function: Callable[..., None], family: Path) -> Callable[..., None]:
    """The function and every rule that it calls, compiled to run on threads, and cached on disk where possible."""
    for rule in set(rolls.RULES) - _registered:
        register_jitable(**_OPTIONS)(rule)
        _registered.add(rule)
    # numba's cache misses edits to other files, so their hash goes into the name that it caches under.
    sources = [Path(__file__), Path(rolls.__file__), Path(rolls.__file__).parents[1] / "limits.py"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources + sorted(family.rglob("*.py"))))
    function.__qualname__ = f"{function.__name__}_{digest.hexdigest()[:16]}"
    kernel = numba.njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        kernel.enable_caching()
    return cast(Callable[..., None], kernel)


class _Table(np.ndarray[Any, Any]):
    """An array that is never indexed from its end. Allowing for that takes a quarter of the kernel's time."""


class _TableType(numba.types.Array):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        super().__init__(dtype, 1, "C", name=f"table({dtype})")


def _look_up(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    unsigned = signature.return_type(numba.types.Array(signature.args[0].dtype, 1, "C"), numba.uintp)
    return context.get_function(operator.getitem, unsigned)(builder, arguments)


typeof_impl.register(_Table, lambda array, _: _TableType(numba.from_dtype(array.dtype)))
register_model(_TableType)(models.ArrayModel)
lower_builtin(operator.getitem, _TableType, numba.intp)(_look_up)


def table(kind: Any, rows: Sequence[Any]) -> NDArray[Any]:
    """Numbers or NamedTuples as an array, so that `table[i].hp` reads the same in Python and in compiled code."""
    return np.array(list(rows), _dtype(kind)).view(_Table)


@cache
def _dtype(kind: Any) -> np.dtype[Any]:
    if not issubclass(kind, tuple):
        return np.dtype("f8" if kind is float else "i8")
    return np.dtype([(name, _dtype(hint)) for name, hint in get_type_hints(kind).items()])
