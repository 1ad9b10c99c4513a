"""The command line's grammar and help."""

from argparse import ArgumentParser

from suavez._core import VERSION
from suavez._problems import SOLVERS


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="suavez", description="Who goes first: three programming exercises.")
    root.add_argument("--version", action="version", version=f"suavez {VERSION}")
    commands = root.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str) -> ArgumentParser:
        return commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")

    solve = command("solve", "print an exercise's output for an input")
    solve.add_argument("problem", choices=SOLVERS)
    solve.add_argument("file", nargs="?", default="-", help="default: standard input")
    return root
