"""A reverse proxy that imitates publicly reported faults of gateways and model servers.

It shares no code with the fault library, so it measures what the harness finds in faults that it was not built from.
"""

from .fault import Fault
from .faults import FAULTS
from .proxy import Proxy

__all__ = ["FAULTS", "Fault", "Proxy"]
