"""The one argument parser, and the options that several commands share."""

import argparse
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")
Arguments = argparse.Namespace


class UsageError(Exception):
    """The command was called wrongly, which exits 2."""


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # With no width, argparse imports shutil in every command.
        super().__init__(prog, max_help_position=30, width=100)


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(prog, formatter_class=_Formatter, allow_abbrev=False, **options)

    def error(self, message: str) -> NoReturn:
        print(f"{self.prog}: {message}\nSee `{self.prog} --help`.", file=sys.stderr)
        sys.exit(2)

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # type: ignore[override]
        """An option's value may start with "-", as a note or a summary that is a list does."""
        joined, words = [], iter(args or ())
        for word in words:
            if word == "--":
                joined += [word, *words]
                break
            action = self._option_string_actions.get(word)
            value = next(words, None) if action and action.nargs is None else None
            joined.append(word if value is None else f"{word}={value}")
        return super().parse_known_args(joined, namespace)

    def add_flag(self, name: str, help: str, **options: Any) -> None:
        self.add_argument(name, action="store_true", help=help, **options)

    def add_env_file(self) -> None:
        from pathlib import Path

        self.add_argument(
            "--env-file", type=Path, metavar="FILE", help="Read settings from this file, ahead of HOME/.env."
        )

    def add_workspace(self) -> None:
        self.add_argument(
            "--workspace",
            metavar="FOLDER",
            help="The folder that holds packets/. Default: $GATEBOT_WORKSPACE, then this one.",
        )

    def add_subcommands(self) -> Callable[[str, Callable[[Arguments], int | None]], "Parser"]:
        """Returns a function that adds one, given its name and its `run`, whose docstring is its help."""
        group = self.add_subparsers(required=True, metavar="COMMAND", parser_class=Parser)

        def add(name: str, function: Callable[[Arguments], int | None]) -> Parser:
            text = (function.__doc__ or "").replace("\n    ", "\n").strip()
            parser = group.add_parser(name, description=text, help=text.partition("\n")[0].replace("%", "%%"))
            parser.set_defaults(run=function)
            return parser

        return add


def checked(parse: Callable[[str], T]) -> Callable[[str], T]:
    """An option's type, whose own words for a bad value reach the user."""

    def read(text: str) -> T:
        try:
            return parse(text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return read
