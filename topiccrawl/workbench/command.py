"""`topiccrawl open`: serves the workbench on loopback until Ctrl-C."""

import logging
import secrets
import signal
import threading
import webbrowser
from typing import Annotated

import typer

from topiccrawl.console import say
from topiccrawl.errors import UserError
from topiccrawl.processes import exit_on_signals

_LOOPBACK = "127.0.0.1"


def open_command(
    study: Annotated[
        str,
        typer.Argument(
            envvar="TOPICCRAWL_STUDY",
            help="An SQLite file or a mongodb:// URI. A new one is started if need be.",
        ),
    ] = "study.sqlite",
    port: Annotated[
        int, typer.Option(min=0, max=65535, show_default="any free port", help="The port to listen on.")
    ] = 0,
    browser: Annotated[bool, typer.Option(help="Open the address in your browser.")] = True,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "-s", "--set", metavar="NAME=VALUE", help="A Scrapy setting for the crawls that you start."
        ),
    ] = None,
    coder: Annotated[
        str | None,
        typer.Option(metavar="NAME", envvar="TOPICCRAWL_CODER", help="Who decides, for the history."),
    ] = None,
) -> None:
    """Open a study in your browser: start crawls, review sites, tag them and map them."""
    if any("=" not in setting for setting in settings or ()):
        raise typer.BadParameter("it takes the form NAME=VALUE", param_hint="-s")
    from waitress import create_server

    from topiccrawl.workbench.app import MAX_UPLOAD_BYTES, create_app
    from topiccrawl.workbench.bench import Bench

    token = secrets.token_urlsafe(24)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # It warns whenever a request has to wait.
    with Bench(study, settings or [], coder) as bench:
        app = create_app(bench, token)
        try:
            server = create_server(
                app, host=_LOOPBACK, port=port, threads=8, max_request_body_size=MAX_UPLOAD_BYTES
            )
        except OSError as error:
            raise UserError(
                f"cannot listen on port {port}: {error.strerror}. Leave out --port to take a free one"
            ) from error
        address = f"http://{_LOOPBACK}:{server.effective_port}/?token={token}"
        say(f"The workbench for {bench.name} is at this address. Ctrl-C closes it.")
        print(address, flush=True)
        threading.Thread(target=bench.warm_up, daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        exit_on_signals(signal.SIGINT)  # So a second Ctrl-C cannot keep it from stopping its crawl.
        server.run()
