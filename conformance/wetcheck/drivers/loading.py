"""Loads a library's driver when a case first needs it, because importing an SDK takes most of a second."""

import re
from dataclasses import dataclass
from importlib import import_module, metadata
from pkgutil import resolve_name

from wetcheck.catalog.cases import Client
from wetcheck.catalog.drivers import LIBRARIES
from wetcheck.catalog.profile import Profile
from wetcheck.drivers.driver import Driver, InexpressibleError
from wetcheck.drivers.outgoing import Outgoing
from wetcheck.drivers.sender import Sender
from wetcheck.drivers.trace import Trace


@dataclass
class UnusableDriver:
    """Stands in for a library that is missing, broken or too old. Its cases are skipped, or go over raw HTTP."""

    reason: str

    async def send(self, outgoing: Outgoing, client: Client, trace: Trace) -> None:
        raise InexpressibleError(self.reason)


def load(name: str, sender: Sender, root: str, profile: Profile) -> Driver:
    library = LIBRARIES[name]
    try:
        version = str(getattr(import_module(name), "__version__", "of unknown version"))
        if _numbers(version) < _numbers(library.oldest_version):
            return UnusableDriver(f"{name} {version} is too old; this case needs {name}>={library.oldest_version}")
        driver: Driver = resolve_name(library.driver_class)(sender, root, profile)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            return UnusableDriver(f"{name} is not installed")
        # Results get published, and an ImportError ends with the path of a file on this machine.
        cause = re.sub(r" \((/|\w:\\).*\)$", "", str(error))
        return UnusableDriver(f"{name} cannot be loaded: {type(error).__name__}: {cause}")
    return driver


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]


def sdk_versions() -> dict[str, str]:
    """The versions of the official SDKs that are installed."""
    official = [name for name, library in LIBRARIES.items() if library.is_official]
    return {name: found.version for name in official if (found := next(iter(metadata.distributions(name=name)), None))}
