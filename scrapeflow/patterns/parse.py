"""From a pattern's text to its parts."""

import re
from collections.abc import Collection
from dataclasses import replace

from scrapeflow.core.errors import did_you_mean
from scrapeflow.markup.outline import TEXT
from scrapeflow.markup.xpath.tokens import Tokens, tokenize, written
from scrapeflow.patterns.parts import COMPARISONS, Comparison, Find, If, Part, Read, Repeat, Switch, TextTest
from scrapeflow.patterns.source import SourceText, Tag, at_line, read_tags
from scrapeflow.xquery import dialect
from scrapeflow.xquery.expression import Expression

DEFAULT_VARIABLE = "result"
_MARKERS = {"?": (0, 1), "*": (0, None), "+": (1, None)}
_COUNT = re.compile(r"\s*(\d+)\s*(?:(,)\s*(\d*)\s*)?")
# Xidel's versions spell these in several ways. Those that don't begin with "attribute" are for text.
_META = """text-matching text-case-sensitive case-sensitive
    default-text-matching default-text-case-sensitive default-case-sensitive
    attribute-matching attribute-text-matching attribute-case-sensitive""".split()
_COMMANDS = {
    "t:s": (),
    "t:read": ("var", "source"),
    "t:loop": ("min", "max"),
    "t:if": (),
    "t:else": (),
    "t:switch": ("value", "prioritized"),
    "t:switch-prioritized": (),
    "t:meta": tuple(_META),
    "t:match-text": (*COMPARISONS, "case-sensitive", "condition"),
}


def parse_pattern(text: str, variables: Collection[str]) -> list[Part]:
    """`variables` are those given from outside. ValueError names the line of a fault."""
    # A test early in a loop may read what a later part assigned in the repetition before.
    own = re.findall(
        r"([^\W\d][\w.-]*)\s*:=|\{\s*\$([\w.-]+)\s*\}|var=.([\w.-]+)|:s>\s*\$([\w.-]+)\s*<", text
    )
    parts = _PatternParser({*variables, *filter(None, sum(own, ()))}).parts(read_tags(text))
    if not parts:
        raise ValueError("the pattern is empty")
    return parts


def _flag(tag: Tag, name: str) -> bool:
    value = tag.attributes.get(name, "false").lower()
    if value not in ("true", "false", ""):
        raise ValueError(f'{name} is "true" or "false"')
    return value != "false"


def _repeat(children: list[Part], least: str, most: str | None) -> Repeat:
    if not least.isdecimal() or (most is not None and not (most.isdecimal() and int(least) <= int(most))):
        raise ValueError("a repetition takes two whole numbers, the smaller first")
    return Repeat(children, int(least), None if most is None else int(most))


def _counted(children: list[Part], count: re.Match[str]) -> Repeat:
    return _repeat(children, count[1], (count[3] or None) if count[2] else count[1])


class _PatternParser:
    def __init__(self, variables: Collection[str]) -> None:
        self._variables = variables
        self._comparisons = {"text": Comparison("starts-with"), "attribute": Comparison("eq")}

    def parts(self, nodes: list[Tag | SourceText]) -> list[Part]:
        parts: list[Part] = []
        last_if: If | None = None
        follows_tag = False
        for node in nodes:
            with at_line(node.line):
                if isinstance(node, SourceText):
                    if node.is_code or node.text.strip():
                        self._text(node, parts, follows_tag)
                        follows_tag, last_if = False, None
                    continue
                made = self._tag(node)
                if node.name == "t:else":
                    if last_if is None:
                        raise ValueError("<t:else> must follow a <t:if>")
                    last_if.otherwise = made
                else:
                    parts += made
                is_test = made and isinstance(made[0], If) and (node.name != "t:else" or _test_of(node))
                last_if = made[0] if is_test else None  # type: ignore[assignment]
                follows_tag = bool(made) and node.name != "t:else"
                if follows_tag and len(made) > 1:
                    parts[-len(made) :] = [Repeat(made, 1, 1)]
        return parts

    def _text(self, node: SourceText, parts: list[Part], follows_tag: bool) -> None:
        text = node.text.strip()
        if node.is_code and follows_tag and (count := _COUNT.fullmatch(text)):
            parts[-1] = _counted(parts[-1:], count)
        elif node.is_code:
            parts += self._reads(text)
        else:
            if follows_tag and text[0] in _MARKERS:
                parts[-1], text = Repeat(parts[-1:], *_MARKERS[text[0]]), text[1:].strip()
            if text:
                tests = [("", self._comparisons["text"].test_for(text))]
                parts.append(Find(TEXT, f'the text "{text}"', node.line, tests))

    def _tag(self, tag: Tag) -> list[Part]:
        if "t:ignore-self-test" in tag.attributes:
            raise ValueError(
                "there is no t:ignore-self-test; put the element in a <t:if>, and its children in a <t:else>"
            )
        parts = self._command(tag) if tag.name.startswith("t:") else self._element(tag)
        if _is_optional(tag):
            parts = [Repeat(parts, 0, 1)]
        return [If(self._expression(test), parts)] if (test := _test_of(tag)) else parts

    def _element(self, tag: Tag) -> list[Part]:
        """As in `<a>*{.}</a>`, a repetition may also stand first in its element."""
        children = [c for c in tag.children if isinstance(c, Tag) or c.is_code or c.text.strip()]
        match children:
            case [SourceText() as first, _, *_]:
                text, rest = first.text.strip(), replace(tag, children=children[1:])
                if not first.is_code and text in _MARKERS:
                    return [Repeat([self._find(rest)], *_MARKERS[text])]
                if first.is_code and (count := _COUNT.fullmatch(text)):
                    return [_counted([self._find(rest)], count)]
        return [self._find(tag)]

    def _find(self, tag: Tag) -> Find:
        tests: list[tuple[str, TextTest]] = []
        reads: list[Part] = []
        shown = ""
        for name, value in tag.attributes.items():
            if name.startswith("t:"):
                if name not in (known := ("t:optional", "t:condition", "t:test")):
                    raise ValueError(f"unknown attribute {name}{did_you_mean(name, known)}")
            elif name.partition(":")[0] != "xmlns":
                shown += f' {name}="{value}"'
                tests.append((name, self._attribute(name, value.strip(), reads)))
        written_condition = tag.attributes.get("t:condition")
        if written_condition:
            shown += f' t:condition="{written_condition}"'
        condition = self._expression(written_condition) if written_condition else None
        return Find(
            tag.name, f"<{tag.name}{shown}>", tag.line, tests, condition, reads + self.parts(tag.children)
        )

    def _attribute(self, name: str, value: str, reads: list[Part]) -> TextTest:
        is_json = re.match(r"""\{\s*"[^"]*"\s*:(?!=)""", value)
        if value.startswith("{") and value.endswith("}") and not is_json:
            reads += self._reads(value[1:-1], name)
            return lambda _: True
        if re.search(r"\{\s*(?:\$\w|\.\s*\}|[\w-]+\s*:=)", value):
            advice = f"""{name}="{{id := extract(., '[0-9]+')}}\""""
            raise ValueError(f"braces must hold an attribute's whole value; to take a part, write {advice}")
        comparison = self._comparisons["attribute"]
        if name.lower() == "class" and comparison.method == "eq":
            comparison = replace(comparison, method="list-contains")
        return comparison.test_for(value)

    def _command(self, tag: Tag) -> list[Part]:
        if tag.name not in _COMMANDS:
            raise ValueError(f"unknown command <{tag.name}>{did_you_mean(tag.name, _COMMANDS)}")
        given, known = tag.attributes, (*_COMMANDS[tag.name], "test", "optional", "t:test", "t:optional")
        for name in given:
            if name not in known:
                raise ValueError(f"<{tag.name}> has no attribute {name}{did_you_mean(name, known)}")
        if tag.name == "t:if" and not _test_of(tag) and not _is_optional(tag):
            raise ValueError('<t:if> needs test="…"')
        if tag.name in ("t:read", "t:match-text") and any(
            isinstance(child, Tag) or child.text.strip() for child in tag.children
        ):
            raise ValueError(f"<{tag.name}> holds nothing; end it with />")
        if tag.name == "t:s":
            return self._reads("".join(child.text for child in tag.children if isinstance(child, SourceText)))
        if tag.name == "t:read":
            return self._reads(f"{given.get('var', DEFAULT_VARIABLE)} := ({given.get('source', '.')})")
        if tag.name == "t:loop":
            return [_repeat(self.parts(tag.children), given.get("min", "0"), given.get("max"))]
        if tag.name == "t:meta":
            return self._meta(tag)
        if tag.name == "t:match-text":
            return [self._match_text(tag)]
        return self._switch(tag) if tag.name.startswith("t:switch") else self.parts(tag.children)

    def _meta(self, tag: Tag) -> list[Part]:
        """It holds for its children or, without any, for the rest of the pattern."""
        before = dict(self._comparisons)
        for name, value in tag.attributes.items():
            kind = "attribute" if name.startswith("attribute") else "text"
            if name.endswith("matching"):
                self._comparisons[kind] = replace(self._comparisons[kind], method=value)
            elif name.endswith("sensitive"):
                self._comparisons[kind] = replace(self._comparisons[kind], case_sensitive=_flag(tag, name))
        parts = self.parts(tag.children)
        if parts:
            self._comparisons = before
        return parts

    def _match_text(self, tag: Tag) -> Find:
        given = {name: value for name, value in tag.attributes.items() if name in COMPARISONS}
        tests = [("", Comparison(m, _flag(tag, "case-sensitive")).test_for(v)) for m, v in given.items()]
        label = "a text" + "".join(f' {name}="{value}"' for name, value in given.items())
        condition = tag.attributes.get("condition")
        return Find(TEXT, label, tag.line, tests, self._expression(condition) if condition else None)

    def _switch(self, tag: Tag) -> list[Part]:
        options = [child for child in tag.children if isinstance(child, Tag)]
        are_commands = {option.name.startswith("t:") for option in options}
        if len(are_commands) != 1 or any(c.text.strip() for c in tag.children if isinstance(c, SourceText)):
            raise ValueError(f"<{tag.name}> holds either elements or t: commands, and nothing else")
        if "value" in tag.attributes and (
            are_commands == {False} or not any("value" in option.attributes for option in options)
        ):
            raise ValueError(
                f'<{tag.name} value="…"> chooses among t: commands that have a value; '
                """wrap each choice, as in <t:if value="'book'">…</t:if>"""
            )
        if are_commands == {False}:
            guarded = []
            for option in options:
                with at_line(option.line):
                    if _flag(option, "t:optional"):
                        raise ValueError(f"put t:optional on the <{tag.name}>, not on one of its choices")
                    test = _test_of(option)
                    guarded.append((self._expression(test) if test else None, self._find(option)))
            return [Switch(guarded, tag.name.endswith("prioritized") or _flag(tag, "prioritized"))]
        chosen: list[Part] = []
        for option in reversed(options):
            with at_line(option.line):
                tests = [f"({test})"] if (test := _test_of(option)) else []
                if (value := option.attributes.get("value")) is not None:
                    if re.fullmatch(r"\s*[^\W\d][\w.-]*\s*", value):
                        raise ValueError(
                            f"""a value is an expression; write "'{value}'" for the text, """
                            f'or "./{value}" for the element'
                        )
                    tests.append(f"({tag.attributes.get('value', 'true()')}) = ({value})")
                rest = {k: v for k, v in option.attributes.items() if k not in ("value", "test", "t:test")}
                name = "t:else" if option.name == "t:if" else option.name
                parts = self._tag(replace(option, name=name, attributes=rest))
                chosen = [If(self._expression(" and ".join(tests)), parts, chosen)] if tests else parts
        return chosen

    def _expression(self, test: str) -> Expression:
        declarations, statements = dialect.parse(f"boolean(({test}))")
        if dialect.assigned_inside(statements[0].tokens):
            raise ValueError("a test can't assign a variable")
        return Expression(statements[0].tokens, self._variables, declarations)

    def _reads(self, code: str, attribute: str | None = None) -> list[Part]:
        declarations, statements = dialect.parse(re.sub(r"^\s*(\$[\w.-]+)\s*$", r"\1 := .", code))
        reads: list[Part] = []
        for name, tokens in statements:
            if attribute is not None:
                tokens = _from_attribute(attribute, tokens)
            inner = dialect.assigned_inside(tokens)
            name = name or (None if inner else DEFAULT_VARIABLE)
            expression = Expression(tokens, self._variables, declarations)
            simple = re.fullmatch(r"\.|@([\w:.-]+)", written(tokens).strip())
            names = [*inner, *([name] if name else [])]
            reads.append(Read(name, expression, names, (simple[1] or "") if simple else None))
        return reads


def _from_attribute(name: str, tokens: Tokens) -> Tokens:
    if not re.fullmatch(r"[\w.-]+(:[\w.-]+)?", name):
        raise ValueError(f"the attribute {name} has no name that XPath can read")
    if written(tokens).strip() == ".":
        return tokenize(f"@{name}")
    *opening, close = tokenize(f"head(@{name}) ! ()")
    return [*opening, *tokens, close]


def _is_optional(tag: Tag) -> bool:
    return _flag(tag, "t:optional") or (tag.name.startswith("t:") and _flag(tag, "optional"))


def _test_of(tag: Tag) -> str | None:
    return tag.attributes.get("t:test") or (tag.attributes.get("test") if tag.name.startswith("t:") else None)
