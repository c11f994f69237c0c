"""`wenbench serve`: answer HTTP requests with a finished run."""

import argparse

from wenbench.cli.options import add_answers, add_run
from wenbench.core.errors import import_extra, need, need_whole


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_run(parser)
    parser.add_argument("--host", default="127.0.0.1", help="127.0.0.1; 0.0.0.0 lets others in")
    parser.add_argument("--port", type=int, default=8000, help="8000; 0 takes a free one")
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        type=str.lower,
        metavar="NAME",
        help="a further name that the server is reached by, as behind a proxy",
    )
    add_answers(parser.add_argument_group("unless a request says otherwise"))
    limits = parser.add_argument_group("the most in one request")
    limits.add_argument("--max-texts", type=int, default=10_000, metavar="N", help="10000")
    limits.add_argument("--max-bytes", type=int, default=10_000_000, metavar="N", help="10000000")


def run(args: argparse.Namespace) -> None:
    need(0 <= args.port <= 65_535, "--port", args.port, "from 0 to 65535")
    need_whole("--max-texts", args.max_texts, 1)
    need_whole("--max-bytes", args.max_bytes, 1)
    for module in ("fastapi", "fastapi_offline", "httptools", "uvicorn"):
        import_extra(module, "serve")
    from wenbench.comparison.winner import load
    from wenbench.serving.app import Settings
    from wenbench.serving.server import exiting_on_signals, listen, serve

    settings = Settings(args.explain, args.threshold, args.max_texts, args.max_bytes)
    # The port comes first, since a model can take long to load.
    with exiting_on_signals(), listen(args.host, args.port) as listener:
        serve(load(args.run, args.trust), listener, settings, args.allow_host)
