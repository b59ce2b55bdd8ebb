"""The ``lipidlab`` command. Heavy imports wait until a command needs them, so that help is instant."""

import functools
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from lipidlab.runner import book, parameters

MOST_VALUES = 200  # in a sweep


def computing(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options that say how to compute. Two reach the chapters through the environment."""

    @click.option(
        "--profile",
        type=click.Choice(book.PROFILES),
        default="quick",
        show_default=True,
        help="quick takes minutes; paper uses the papers' own sample sizes.",
    )
    @click.option("--no-cache", is_flag=True, help="Compute everything afresh, and leave the cache as it is.")
    @click.option("--scheduler", metavar="ADDRESS", help="Compute on the Dask cluster whose scheduler is here.")
    @functools.wraps(command)
    def with_options(no_cache: bool, scheduler: str | None, **arguments: Any) -> None:
        with tempfile.TemporaryDirectory(prefix="lipidlab-") as scratch:
            if no_cache:
                os.environ["LIPIDLAB_CACHE"] = scratch
            if scheduler:
                from lipidlab.parallel import connect

                connect(scheduler)  # fail now, if at all
                os.environ["LIPIDLAB_SCHEDULER"] = scheduler
            command(**arguments)

    return with_options


def setting(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command a chapter, and the options that set its parameters. It gets their checked ``values``."""

    @click.argument("chapter")
    @click.option("-p", "settings", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter. Wins over -f.")
    @click.option("-f", "files", type=Path, multiple=True, metavar="FILE.yml", help="Set parameters from a YAML file.")
    @functools.wraps(command)
    def with_values(
        chapter: str, profile: str, settings: list[tuple[str, str]], files: list[Path], **arguments: Any
    ) -> None:
        values = parameters.resolve(chapter, profile, *map(parameters.read_file, files), dict(settings))
        command(chapter, values, **arguments)

    return with_values


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lipidlab")
def commands() -> None:
    """Build the lipidlab book, or re-run a chapter with your own parameters and data."""


@commands.command()
@computing
@click.option("--out", type=Path, default="_build", show_default=True, metavar="DIR", help="Where to write the book.")
def build(profile: str, out: Path) -> None:
    """Run every chapter and render the book."""
    from lipidlab.runner.commands import build

    click.echo(build({chapter: parameters.resolve(chapter, profile) for chapter in book.chapters()}, out))


@commands.command()
@computing
@setting
@click.option("--out", type=Path, metavar="DIR", help="Where to write the results.  [default: runs/CHAPTER]")
def run(chapter: str, values: dict[str, Any], out: Path | None) -> None:
    """Run one chapter and render its page."""
    from lipidlab.runner.commands import run

    click.echo(run(chapter, values, out or Path("runs", chapter)))


@commands.command(context_settings={"ignore_unknown_options": True})  # so that a value may be negative
@computing
@setting
@click.argument("name")
@click.argument("listed", metavar="V1,V2,...")
@click.option("--out", type=Path, metavar="DIR", help="Where to write the results.  [default: runs/CHAPTER-NAME]")
def sweep(chapter: str, values: dict[str, Any], name: str, listed: str, out: Path | None) -> None:
    """Run a chapter for each value of one parameter, and tabulate and plot its claims.

    If the values hold commas themselves, separate them with semicolons: "0,4;0,8".
    """
    if name not in values:
        raise ValueError(f"{chapter} has no parameter {name!r}. {book.suggest(name, values)}")
    varied = parameters.declared(chapter)[name]
    separator = ";" if ";" in listed or "[" in varied.kind else ","
    texts = list(dict.fromkeys(filter(None, map(str.strip, listed.split(separator)))))
    if not 0 < len(texts) <= MOST_VALUES:
        raise ValueError(f"Give 1 to {MOST_VALUES} values, as in 60,120,240.")
    from lipidlab.runner.sweep import sweep

    table, failures = sweep(chapter, values, varied, texts, out or Path("runs", f"{chapter}-{name}"))
    click.echo(table)
    if failures:
        raise ValueError(
            f"{len(failures)} of {len(texts)} values failed. The others were written.\n" + "\n".join(failures)
        )


@commands.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.argument("chapters", nargs=-1, metavar="[CHAPTER]...")
@click.option("--student", is_flag=True, help="Leave out the solutions, and check the reader's answers.")
def notebooks(folder: Path, chapters: list[str], student: bool) -> None:
    """Write chapters as notebooks for JupyterLab. An edited notebook is never overwritten."""
    values = {chapter: parameters.resolve(chapter) for chapter in chapters or book.chapters()}
    from lipidlab.runner.commands import notebooks

    for line in notebooks(values, folder, student):
        click.echo(line)


@commands.command()
@click.argument("chapter", required=False)
def params(chapter: str | None) -> None:
    """List a chapter's parameters, or every chapter's."""
    for each in [chapter] if chapter else book.chapters():
        lines = [f"  {name} = {value}\n      {about}" for name, value, about in parameters.described(each)]
        click.echo("\n".join([click.style(each, bold=True), *lines]))


def main() -> None:
    """Run the command line. Bad input gives one message and no traceback."""
    try:
        commands()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
