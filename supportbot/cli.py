"""The `supportbot` command."""

import typer

from .commands.ask import ask
from .commands.chat import chat
from .commands.scorecard import scorecard
from .commands.terminal import with_plain_errors

app = typer.Typer(
    help="Try the demo bots that the eval suites test.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(with_plain_errors(ask))
app.command()(with_plain_errors(chat))
app.command()(with_plain_errors(scorecard))
