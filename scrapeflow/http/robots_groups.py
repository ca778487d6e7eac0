"""The lines of robots.txt that are meant for one user agent (RFC 9309, 2.2.1)."""

import re
from collections import defaultdict

# As Protego and Google do, these take misspelt names and a missing colon.
_agent = re.compile(r"(?i)user[- ]?agent\b[\s:]*(\*|[\w-]+)?").match
_is_rule = re.compile(r"(?i)(allow|di[as]+l+[oa]w|crawl[- ]delay|request[- ]rate)\b").match


def lines_for(user_agent: str, text: str) -> list[str]:
    """Those of all groups that name one of its product tokens in full; failing that, those for `*`."""
    groups: dict[str, list[list[str]]] = defaultdict(list)
    lines: list[str] = []
    is_naming = False
    for line in re.split(r"[\r\n]", text):
        line = line.partition("#")[0].strip()
        if agent := _agent(line):
            lines, is_naming = lines if is_naming else [], True
            groups[(agent[1] or "").lower()].append(lines)
        elif _is_rule(line):
            lines.append(line)
            is_naming = False
    tokens = re.findall(r"[\w-]+", re.sub(r"\S+(://|@)\S+", "", user_agent.lower()))
    own = [group for token in tokens for group in groups.get(token, ())] or groups["*"]
    return [line for group in {id(group): group for group in own}.values() for line in group]
