"""The command line: `python -m benchmarks.field_faults --upstream URL`."""

import argparse
import asyncio
import signal

from . import FAULTS, Proxy


async def serve(proxy: Proxy) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with proxy:
        print(proxy.url, flush=True)
        await stop.wait()


def main() -> None:
    parser = argparse.ArgumentParser(prog="field_faults", description="A proxy on loopback, with one reported fault.")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--upstream", metavar="URL", help="the server behind the proxy; a path in it is ignored")
    action.add_argument("--list", action="store_true", help="print the faults, one on each line")
    parser.add_argument("--port", type=int, default=0, help="0, the default, takes a free port")
    parser.add_argument("--fault", metavar="NAME", help="without it, the proxy changes nothing")
    parser.add_argument("--jitter", action="store_true", help="cut replies at random bytes, with short delays")
    options = parser.parse_args()
    if options.list:
        for fault in FAULTS.values():
            print(fault.name, fault.setting, fault.kind, ",".join(fault.apis), fault.summary, fault.report, sep="\t")
        return
    if options.fault is not None and options.fault not in FAULTS:
        parser.error(f"there is no fault {options.fault!r}; --list shows the names")
    try:
        proxy = Proxy(options.upstream, FAULTS.get(options.fault), port=options.port, jitter=options.jitter)
        asyncio.run(serve(proxy))
    except (ValueError, OverflowError, OSError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
