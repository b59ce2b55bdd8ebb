"""The ``lipidlab`` command. Heavy imports wait until a command needs them, so that help is instant."""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from lipidlab.runner import book, parameters

profile_option = click.option(
    "--profile",
    type=click.Choice(book.PROFILES),
    default="quick",
    show_default=True,
    help="quick takes minutes; paper uses the papers' own sample sizes.",
)
cache_option = click.option("--no-cache", is_flag=True, help="Compute everything afresh, and leave the cache as it is.")


@contextmanager
def caching(off: bool) -> Iterator[None]:
    """Use a throw-away cache if it is to be off."""
    from lipidlab.runner.execute import environment

    with (
        tempfile.TemporaryDirectory(prefix="lipidlab-") as scratch,
        environment(**{"LIPIDLAB_CACHE": scratch} if off else {}),
    ):
        yield


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lipidlab")
def commands() -> None:
    """Build the lipidlab book, or re-run a chapter with your own parameters and data."""


@commands.command()
@profile_option
@click.option("--out", type=Path, default="_build", show_default=True, metavar="DIR", help="Where to write the book.")
@cache_option
def build(profile: str, out: Path, no_cache: bool) -> None:
    """Run every chapter and render the book."""
    values = {chapter: parameters.resolve(chapter, profile) for chapter in book.chapters()}
    from lipidlab.runner.commands import build

    with caching(no_cache):
        click.echo(build(values, out))


@commands.command()
@click.argument("chapter")
@click.option("-p", "settings", nargs=2, multiple=True, metavar="NAME VALUE", help="Set a parameter. Wins over -f.")
@click.option("-f", "files", type=Path, multiple=True, metavar="FILE.yml", help="Set parameters from a YAML file.")
@profile_option
@click.option("--out", type=Path, metavar="DIR", help="Where to write the results.  [default: runs/CHAPTER]")
@cache_option
def run(
    chapter: str, settings: list[tuple[str, str]], files: list[Path], profile: str, out: Path | None, no_cache: bool
) -> None:
    """Run one chapter and render its page."""
    values = parameters.resolve(chapter, profile, *map(parameters.read_file, files), dict(settings))
    from lipidlab.runner.commands import run

    with caching(no_cache):
        click.echo(run(chapter, values, out or Path("runs", chapter)))


@commands.command()
@click.argument("chapter", required=False)
def params(chapter: str | None) -> None:
    """List a chapter's parameters, or every chapter's."""
    for name in [chapter] if chapter else book.chapters():
        quick, paper = (parameters.resolve(name, profile) for profile in book.PROFILES)
        click.secho(name, bold=True)
        for p in parameters.declared(name).values():
            about = "; ".join(filter(None, [p.unit, p.limits and "{:g} to {:g}".format(*p.limits)]))
            value = f"{quick[p.name]!r}" + (f" (paper: {paper[p.name]!r})" if paper[p.name] != quick[p.name] else "")
            click.echo(f"  {p.name} = {value}\n      {p.meaning}{about and f' ({about})'}")


def main() -> None:
    """Run the command line. Bad input gives one message and no traceback."""
    try:
        commands()
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
