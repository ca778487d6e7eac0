"""`--set NAME=VALUE`, for the commands that read a config."""

from argparse import ArgumentParser, ArgumentTypeError


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not name or not equals:
        raise ArgumentTypeError("write NAME=VALUE, as in --set seller=acme")
    return name, value


def add_set_option(parser: ArgumentParser) -> None:
    """Its pairs go to `params`."""
    parser.add_argument(
        "--set",
        metavar="NAME=VALUE",
        dest="params",
        type=_assignment,
        action="append",
        default=[],
        help="give one of the config's params a value; may be given several times",
    )
