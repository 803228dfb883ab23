"""The commands, gathered under `sim`."""

import io
import sys
from collections import Counter
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from sim import __version__
from sim.cli import files, report, solve, studies
from sim.cli.output import with_print_options
from sim.cli.run import COMMANDS
from sim.cli.wake import wake
from sim.errors import ScenarioError
from sim.scenario.files import inputs_guarded

_BAD_INPUT, _INTERRUPTED = 2, 130


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """The parser would keep only the last value of an option that is given twice."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple:
                raise ScenarioError(f"{option.opts[0]} is given more than once, and takes one value here. Keep one.")
        return super().parse_args(ctx, args)


app = typer.Typer(
    help="What do your knockout and recovery rules really do?",
    epilog="Example: sim run rematch. Each command has its own --help.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
for _command in (*COMMANDS, wake, *studies.COMMANDS, *solve.COMMANDS, *report.COMMANDS, *files.COMMANDS):
    app.command(_command.__name__.rstrip("_"), cls=_Command)(with_print_options(_command))


@app.callback(invoke_without_command=True)
def _start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False
) -> None:
    if version or not context.invoked_subcommand:
        print(f"knockout-sim {__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: list[str] | None = None) -> None:
    """Run the command that the arguments name."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        with inputs_guarded():
            app(arguments, prog_name="sim", windows_expand_args=False)
    except ScenarioError as error:
        print(error, file=sys.stderr)
        raise SystemExit(_BAD_INPUT) from None
    except SystemExit as ended:
        if ended.code == _INTERRUPTED:  # typer has caught Ctrl-C
            raise KeyboardInterrupt from None
        raise
