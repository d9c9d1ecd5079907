"""decap guard: the flag as a server, in front of any model that speaks OpenAI's chat completions."""

import socket
import sys
from typing import Annotated, cast

import typer

from decap.cli.common import JudgeOption, ProfileOption, WriterOption, make_models, progress
from decap.cli.detect import ThresholdOption
from decap.core import limits
from decap.core.errors import DecapError
from decap.detector.text import check_threshold
from decap.proxy.policy import Action, Policy

# The models take the interpreter's lock back after every operation, and would wait Python's usual 5 ms each time.
_SWITCH_SECONDS = 0.0002


def guard(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535)] = 8787,
    base_url: Annotated[str | None, typer.Option(help="The one server that requests are sent on to.")] = None,
    on_flag: Annotated[str, typer.Option(help="pass, care, rewrite or send-back.")] = "care",
    on_unchecked: Annotated[
        str, typer.Option(help="For a language that the flag cannot read: pass, care or send-back.")
    ] = "care",
    blind: Annotated[
        bool,
        typer.Option("--blind", help="Hide who the conversation is about from the model, and restore its replies."),
    ] = False,
    threshold: ThresholdOption = None,
    profile: ProfileOption = None,
    writer: WriterOption = None,
    judge: JudgeOption = None,
) -> None:
    """Serve POST /detect, and a proxy that checks chat requests before a model sees them."""
    import uvicorn

    from decap.proxy.server import GuardServer
    from decap.proxy.upstream import check_base_url

    policy = Policy(cast(Action, on_flag), cast(Action, on_unchecked))
    check_threshold(threshold)
    if base_url is not None:
        check_base_url(base_url)
    elif blind:
        raise DecapError("--blind works on requests that are sent on to a model: give --base-url too.")
    with _listen(host, port) as listening:
        from decap.api.guarding import shared_models

        models = make_models(profile, writer=writer, judge=judge)
        flagger, rewriter, blinder = shared_models(models, threshold, blind)
        models.detector.load_others()
        flagger(["Ready?"])
        if policy.on_flag == "rewrite":
            _ = models.writer
        if blinder:  # So that no request waits for anything to load.
            blinder(["Should we hire Ann Lee? She is 67."], ()).restore("They lead well.")
            sys.setswitchinterval(_SWITCH_SECONDS)
        app = GuardServer(flagger, rewriter, policy, base_url, blinder).app
        address = f"http://{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}"
        proxy = f". Give programs the base URL {address}/v1" if base_url else ""
        progress.print(f"The guard is ready: POST {address}/detect{proxy}", soft_wrap=True)
        config = uvicorn.Config(
            app, access_log=False, log_level="warning", limit_concurrency=limits.MAX_GUARD_CONNECTIONS
        )
        uvicorn.Server(config).run([listening])


def _listen(host: str, port: int) -> socket.socket:
    """Before the flag loads, so that a port in use is refused at once."""
    try:
        listening = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise DecapError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
