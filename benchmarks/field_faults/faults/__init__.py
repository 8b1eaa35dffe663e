"""The faults, by name. Each imitates what its report describes, which may come from another API or program."""

from ..fault import Fault
from . import failure, long_prompt, markup, mixed_callers, request, splits, timing, unrequested, usage

FAULTS: dict[str, Fault] = {
    value.name: value
    for module in (timing, splits, failure, usage, request, markup, mixed_callers, long_prompt, unrequested)
    for value in vars(module).values()
    if isinstance(value, Fault)
}
