"""XPath tests for the pseudo-classes that turbohtml reads otherwise than a browser."""

_TYPE = "translate(@type, 'ABCDEHIKORX', 'abcdehikorx')"
_CHECKED_RADIO = f"input[@checked][{_TYPE} = 'radio']"
_LATER_RADIOS = (
    f"ancestor-or-self::*[ancestor::form]/following-sibling::*/descendant-or-self::{_CHECKED_RADIO}/@name"
    f" | self::*[not(ancestor::form)]/following::{_CHECKED_RADIO}[not(ancestor::form)]/@name"
)
_OPTIONS = "ancestor::select[1]/descendant::option"
_ENABLED = "[not(@disabled or parent::optgroup/@disabled)]"
_DROP_DOWN = "ancestor::select[1][not(@multiple)][not(@size) or @size = '' or @size = '0' or @size = '1']"

_CHECKED = (
    f"self::input[@checked][{_TYPE} = 'checkbox']",
    # Of a group of radio buttons, and of a list that allows one choice, the last one that is marked counts.
    f"self::{_CHECKED_RADIO}[not(@name != '' and @name = ({_LATER_RADIOS}))]",
    f"self::option[@selected][ancestor::select/@multiple or count(. | {_OPTIONS}[@selected][last()]) = 1]",
    # A drop-down with none marked shows its first. The test of the neighbour only saves time.
    f"self::option{_ENABLED}[not(preceding-sibling::option[1]{_ENABLED})][{_DROP_DOWN}]"
    f"[not({_OPTIONS}/@selected)][count(. | {_OPTIONS}{_ENABLED}[1]) = 1]",
)

PSEUDO_CLASSES = {"empty": "not(* | text())", "checked": f"boolean({' | '.join(_CHECKED)})"}
