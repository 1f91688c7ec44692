"""The command line: a file for each command."""

import gc
import signal
import sys
from importlib import import_module

import click

from cyclelab import progress
from cyclelab.errors import CyclelabError
from cyclelab.views.layout import printable

_COMMANDS = (
    "list show run explain compare leaks sweep budget cosim lessons lab validate reproduce doctor"
)


class _Commands(click.Group):
    """Imports only the command that is used, so that each starts as soon as it can."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return _COMMANDS.split()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        wanted = [cmd_name] if cmd_name in self.list_commands(ctx) else self.list_commands(ctx)
        for name in wanted:  # all, for click to suggest the nearest
            module = import_module(f"cyclelab.cli.{'list_kernels' if name == 'list' else name}")
            self.add_command(module.command)
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # click would exit with 1, which says that the code is wrong
            click.echo("Interrupted.", err=True)
            sys.exit(128 + signal.SIGINT)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="cyclelab")
def cyclelab() -> None:
    """Run cryptographic kernels on models of real cores, and see where every cycle goes.

    \b
    Try:  cyclelab compare a32/sqr_lazy_512 a32/sqr_dos_512 --core a9
    Exit status: 0 fine, 1 the code is wrong, 2 bad input or a missing tool.
    """


def main() -> None:
    gc.set_threshold(200_000)  # a run makes many small objects that all stay alive
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))  # stops gem5 too
    progress.enable()
    try:
        cyclelab(prog_name="cyclelab")
    except CyclelabError as error:
        click.echo(printable(str(error)), err=True)
        sys.exit(error.exit_status)
    finally:
        gc.freeze()  # or Python spends a tenth of a second searching for garbage as it exits
