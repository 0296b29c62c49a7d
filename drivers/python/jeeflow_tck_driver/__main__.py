"""The driver's command line."""

import argparse
import asyncio
import importlib.util
import os
import sys

from .outcome import BrokenError


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="jeeflow_tck_driver", description="Serves the jeeflow-tck driver protocol."
    )
    parser.add_argument(
        "--factory",
        metavar="FILE_OR_MODULE:FUNCTION",
        help="test the repositories that this function makes, in place of the stack's own",
    )
    parser.add_argument(
        "--stores",
        metavar="KIND[,KIND]",
        help="the factory's kinds of store: memory (the default), sqlite, mysql, postgres",
    )
    arguments = parser.parse_args()
    if arguments.stores and not arguments.factory:
        parser.error("--stores needs --factory")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    if importlib.util.find_spec("jeeflow") is None:
        sys.exit(
            "The Python package jeeflow is not installed. Run: "
            f"{sys.executable} -m pip install 'jeeflow[mysql,postgres]'"
        )

    # Replies keep the real stdout. Whatever the stack or a factory prints goes to stderr.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr

    # These import the stack, so they come after the check and the redirection.
    from .bundled import Bundled
    from .factory import Factory
    from .server import serve

    async def run() -> None:
        if arguments.factory:
            kinds = (arguments.stores or "memory").split(",")
            await serve(Factory(arguments.factory, kinds), sys.stdin.buffer, replies)
        else:
            await serve(Bundled(), sys.stdin.buffer, replies)

    try:
        asyncio.run(run())
    except BrokenError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
