"""The printer for --output-format."""

from collections.abc import Mapping, Sequence

from scrapeflow.query.output.printer import Adhoc, Printer


def printer_for(options: Mapping[str, str], names: Sequence[str]) -> Printer:
    chosen = options.get("output-format", "adhoc")
    if chosen == "adhoc":
        return Adhoc(options, names)
    from scrapeflow.query.output import markup, shells, wrapped

    kinds = {
        "xml": markup.Xml,
        "html": markup.Html,
        "xml-wrapped": wrapped.XmlWrapped,
        "json-wrapped": wrapped.JsonWrapped,
        "bash": shells.Bash,
        "cmd": shells.Cmd,
    }
    return kinds[chosen](options, names)
