from pathlib import Path

import pytest

from scrapeflow.testing.case import find_cases

CONFIGS = Path(__file__).parent.parent / "configs"


@pytest.mark.parametrize("example", list(find_cases(CONFIGS)), ids=lambda example: Path(example).name)
def test_example_gives_its_expected_output(example, shell):
    outcome = shell.command("test", example)
    assert (outcome.status, outcome.out) == (0, f"passed {example}\n1 passed\n")
