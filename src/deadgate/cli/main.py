"""The entry point."""

import contextlib
import gc
import importlib
import io
import os
import sys

import click

from deadgate import __version__
from deadgate.errors import InputError

# Each is imported only when it is the one asked for.
_COMMANDS = ("check", "gates", "simulate", "score", "required", "explain")
_INTERRUPTED = 130
_PIPE_CLOSED = 141


class _Commands(click.Group):
    """`deadgate PATH` is `deadgate check PATH`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = getattr(importlib.import_module(f"deadgate.cli.{cmd_name}"), cmd_name)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        own = bool(args) and args[0] in (*_COMMANDS, "--help", "-h", "--version", "-V")
        return super().parse_args(ctx, args if own or (ctx.resilient_parsing and not args) else ["check", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["click.shell_completion.CompletionItem"]:
        from click.shell_completion import CompletionItem

        check = self.get_command(ctx, "check")
        found = super().shell_complete(ctx, incomplete) + (check.shell_complete(ctx, incomplete) if check else [])
        return found or [CompletionItem(incomplete, type="file")]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        check = self.get_command(ctx, "check")
        with formatter.section("Options when checking"):
            formatter.write_dl(
                [
                    record
                    for option in (check.params if check else ())
                    if isinstance(option, click.Option) and (record := option.get_help_record(ctx))
                ]
            )

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            with contextlib.suppress(OSError):  # or Python complains when it flushes at exit
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(_PIPE_CLOSED)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except Exception as error:
            from deadgate.report.safe import plain

            expected = isinstance(error, InputError | OSError)
            message = str(error) if expected else f"internal error, please report it: {type(error).__name__}: {error}"
            click.echo(f"error: {plain(message)}", err=True)
            ctx.exit(2)


@click.group(
    cls=_Commands,
    subcommand_metavar="[PATH]... | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, "--version", "-V", message="deadgate %(version)s")
def main() -> None:
    """Find GitHub Actions checks that cannot fail.

    PATH is a workflow or action file, a folder of them, a repository's root (the default is .), or - for standard
    input. Exit status: 0 clean, 1 findings, 2 something could not be read or nothing was found to check.
    """


def run() -> None:
    gc.disable()  # imports leave no garbage; tune_collector turns it on again
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        main(prog_name="deadgate")
    finally:
        gc.freeze()  # the process is ending, and need not take its objects apart
