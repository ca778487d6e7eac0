"""The process in which Saxon runs. It is started as a script, and imports nothing of scrapeflow.

Saxon's runtime has threads and locks of its own, which a fork would leave in any state, and it can't be
interrupted. So no process that may fork ever loads it.
"""

import os
import pickle
import signal
import sys
from typing import Any

# An answer is JSON that Saxon needn't escape, thanks to four marks that no XML text can hold.
QUOTE = "\x01"
TAG = "\x02"
"""The one key of an object that stands for a value which JSON lacks."""
UNQUOTE, REQUOTE = "\x03", "\x04"
"""They cancel the quotes around a map's member that is no text."""
_FEW_NODES = 100
# Whatever is open to the query stays closed to the XML that it parses, which may come from a page.
_EXTERNAL_ENTITIES = (
    "http://xml.org/sax/features/external-general-entities",
    "http://xml.org/sax/features/external-parameter-entities",
    "http://apache.org/xml/features/nonvalidating/load-external-dtd",
)
_PARSER_LIMITS = (
    "maxElementDepth elementAttributeLimit maxXMLNameLimit maxGeneralEntitySizeLimit totalEntitySizeLimit"
).split()


class Server:
    def __init__(self, protocols: str, sees_environment: bool) -> None:
        import saxonche

        self._saxon = saxonche
        self._processor = saxonche.PySaxonProcessor(license=False)
        features = {
            "allowedProtocols": protocols,
            "allow-external-functions": str(sees_environment).lower(),
            **{f"parserProperty?uri=jdk.xml.{limit}": "0" for limit in _PARSER_LIMITS},
            **{f"parserFeature?uri={feature}": "false" for feature in _EXTERNAL_ENTITIES},
        }
        for name, value in features.items():
            self._processor.set_configuration_property(f"http://saxon.sf.net/feature/{name}", value)
        self._functions: dict[str, Any] = {}
        self._documents: dict[int, Any] = {}
        self._numbered: dict[int, Any] = {}

    def _text(self, text: str) -> Any:
        return self._processor.make_string_value(text, encoding="utf-8")

    def compile(self, query: str) -> Any:
        """A query gives a function, which is much quicker to call than a query is to run."""
        if query not in self._functions:
            compiler = self._processor.new_xquery_processor()
            compiler.set_parameter("{urn:scrapeflow}marks", self._text(QUOTE + TAG + UNQUOTE + REQUOTE))
            value = compiler.run_query_to_value(query_text=query, encoding="utf-8")
            self._functions[query] = value.head.get_function_value()
        return self._functions[query]

    def check(self, query: str) -> None:
        self.compile(query)

    def load(self, key: int, xml: str) -> int:
        """Keep a document, and count its elements."""
        self._documents[key] = self._processor.parse_xml(xml_text=xml, encoding="utf-8")
        return int(self._call("function($d) { count($d//*) }", self._documents[key]).string_value)

    def identifiers(self, key: int) -> str:
        query = "function($d) { string-join(($d, $d//*) ! generate-id(), ' ') }"
        return str(self._call(query, self._documents[key]).string_value)

    def run(self, query: str, highest_numbers: dict[int, int], rows: str) -> str:
        """For each document that `rows` names, `highest_numbers` has the last node that they name."""
        documents = self._saxon.PyXdmValue(self._processor)
        for key, highest in highest_numbers.items():
            documents.add_xdm_item(self._numbered_nodes(key, highest))
        if not highest_numbers:
            documents = self._processor.empty_sequence()
        return str(self._call(query, documents, self._text(rows)).get_string_value("utf-8"))

    def _numbered_nodes(self, key: int, highest: int) -> Any:
        # A query of the whole page starts from one of the first, and needs no others.
        if key not in self._numbered and highest <= _FEW_NODES:
            query = f"function($d) {{ array {{ $d, subsequence($d/descendant::*, 1, {_FEW_NODES}) }} }}"
            return self._call(query, self._documents[key])
        if key not in self._numbered:
            self._numbered[key] = self._call("function($d) { array { $d, $d//* } }", self._documents[key])
        return self._numbered[key]

    def _call(self, query: str, *arguments: Any) -> Any:
        return self.compile(query).call(list(arguments)).head

    def forget(self, keys: list[int]) -> None:
        for key in keys:
            self._documents.pop(key, None)
            self._numbered.pop(key, None)


def _exit_with_parent(exit_pipe: int) -> None:
    """Have the system end this process when the parent's end of a pipe closes, even in an endless query."""
    import fcntl

    fcntl.fcntl(exit_pipe, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(exit_pipe, fcntl.F_SETFL, os.O_ASYNC)


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, answers = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.path[:], exit_pipe, protocols, sees_environment = pickle.load(requests)
    if exit_pipe is not None:
        _exit_with_parent(exit_pipe)
    server = Server(protocols, sees_environment)
    while True:
        unused, method, arguments = pickle.load(requests)
        server.forget(unused)
        try:
            answer = True, getattr(server, method)(*arguments)
        except Exception as error:
            answer = False, str(error)
        packed = pickle.dumps(answer)
        answers.write(len(packed).to_bytes(8) + packed)
        answers.flush()


if __name__ == "__main__":
    try:
        main()
    except (EOFError, BrokenPipeError):
        os._exit(0)
