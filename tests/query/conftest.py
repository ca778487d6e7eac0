"""The `query` command, as fixtures."""

import pytest


@pytest.fixture
def query(shell):
    return lambda *arguments: shell.command("query", "-s", *arguments)


@pytest.fixture
def lines(query):
    """What a command that must succeed prints."""

    def run(*arguments):
        outcome = query(*arguments)
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.out.splitlines()

    return run
