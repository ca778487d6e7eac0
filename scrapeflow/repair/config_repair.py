"""From a config's file to its repaired text, which the engine has checked."""

from collections.abc import Sequence
from contextlib import chdir

from scrapeflow.config.blocks import NestedBlock
from scrapeflow.config.chains import ChainNode
from scrapeflow.config.load import load_config
from scrapeflow.config.model import Config
from scrapeflow.core.document import Document, Page
from scrapeflow.core.errors import ConfigError
from scrapeflow.core.options import changed
from scrapeflow.core.reader import Reader
from scrapeflow.learn.learner import reject_notes
from scrapeflow.learn.locate.occurrences import PageText
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.readers.html import HtmlPage, HtmlReader
from scrapeflow.readers.json.lines import JsonLinesReader
from scrapeflow.readers.json.reader import JsonReader
from scrapeflow.readers.table.reader import TableReader
from scrapeflow.repair.earlier import read_earlier
from scrapeflow.repair.edits import with_proposal
from scrapeflow.repair.findings import Findings, PathChange
from scrapeflow.repair.inputs import read_documents, read_linked
from scrapeflow.repair.keyed import KeyedRepairer
from scrapeflow.repair.proposals import Proposal
from scrapeflow.repair.records import PageRecords
from scrapeflow.repair.repairer import BlockRepairer
from scrapeflow.repair.selectors import link_path
from scrapeflow.repair.to_markup import for_html_reader, repair_as_markup
from scrapeflow.repair.values import is_value
from scrapeflow.writers.stored import Record

_LONGEST_VALUE = 600
"""Elements with far more text than this are not read as one value."""


def _records(reader: Reader, pages: Sequence[Page]) -> PageRecords:
    return PageRecords(
        reader, [(PageText(page, _LONGEST_VALUE), page.root) for page in pages], is_short=False
    )


class ConfigRepair:
    """`text` is that of the config's file, and gets the changes. `page` chooses a block of `pages`."""

    def __init__(self, config: Config, text: str, inputs: Sequence[str], page: str | None) -> None:
        self.text, self._whole, self._inputs = text, config, inputs
        self._page = CheckedConfig(config).only_block(page, "--page").block_names[0]
        self._config = config.of_block(self._page) if self._page else config
        self._plan = CheckedConfig(self._config).check({})
        if not self._config.block.fields:
            raise ConfigError("the config's paths are in its result class, and repair changes only configs")
        if not isinstance(self._plan.reader, HtmlReader | JsonReader):
            raise ConfigError("repair is for configs that read HTML pages, their tables, or JSON")

    def repair(self, earlier_from: str | None) -> Findings:
        earlier = read_earlier(self._config, earlier_from)
        documents = read_documents(self._whole, self._inputs, self._page)
        if reader := self._keyed_reader():
            findings = KeyedRepairer(self._config, reader, documents, earlier).repair()
            if type(self._plan.reader) in (TableReader, HtmlReader):
                findings = self._repair_in_page(documents, earlier, findings)
            self._apply(findings)
        else:
            findings = self._repair_markup(documents, earlier)
        self._check(documents, findings)
        return findings

    def _keyed_reader(self) -> str | None:
        """The reader's name, if the fields' paths are keys or columns."""
        reader, each = self._plan.reader, self._plan.block.each
        if isinstance(reader, JsonReader):
            return "jsonl" if isinstance(reader, JsonLinesReader) else "json"
        return "table" if isinstance(reader, TableReader) else "html" if each and each.language else None

    def _repair_in_page(
        self, documents: Sequence[Document], earlier: Sequence[Record], findings: Findings
    ) -> Findings:
        """Adds the next link to the findings for columns or keys, or replaces them if most are gone."""
        block, config = self._config.block, for_html_reader(self._config)
        try:
            reader = CheckedConfig(config).check({}).reader
        except ConfigError:
            # It uses what only a table has, such as `$section`.
            return findings
        pages = _records(reader, list(map(reader.load, documents)))
        if len(findings.failures) >= findings.working and not block.where:
            other = repair_as_markup(self._config, pages, earlier)
            findings = max(findings, other, key=Findings.merit)
        if isinstance(block.next, ChainNode) and not block.next.filters:
            BlockRepairer(block, earlier).repair_next(block.next, pages, findings)
        return findings

    def _repair_markup(self, documents: Sequence[Document], earlier: Sequence[Record]) -> Findings:
        block = self._config.block
        pages = _records(self._plan.reader, list(map(self._plan.reader.load, documents)))
        repairer = BlockRepairer(block, earlier)
        findings = repairer.repair(pages)
        if findings.records is None and "each" in findings.failures:
            # The listing may have moved into a script's JSON.
            in_data = KeyedRepairer(self._config, "html", documents, earlier).repair()
            findings = in_data if in_data.changes else findings
        if isinstance(block.next, ChainNode):
            repairer.repair_next(block.next, pages, findings)
        self._apply(findings)
        for name, node in block.fields.items():
            if isinstance(node, NestedBlock) and node.follow and findings.records:
                linked = self._repair_linked(name, node, repairer.nested(name, node), findings)
                self._apply(linked)
                findings.add(linked)
        return findings

    def _repair_linked(
        self, name: str, node: NestedBlock, repairer: BlockRepairer, outer: Findings
    ) -> Findings:
        assert node.follow
        assert outer.records
        records, label, link = outer.records.spelt(is_short=node.is_short), f"{name}.follow", node.follow
        lost, proposal = Findings(failures={label: "it finds nothing, and no link leads to such pages"}), None
        if not any(map(is_value, records.values(link, keep_nodes=True))):
            if (path := link_path(records, outer.texts)) is None:
                return lost
            proposal = Proposal(path, (), ())
        block = changed(node, follow=proposal.applied_to(link)) if proposal else node
        pages = read_linked(self._repaired(), self._inputs, self._page, block)
        if not pages or not all(isinstance(page, HtmlPage) for page in pages):
            return lost if proposal else Findings(notes=[f'"{label}" gave no HTML page to check'])
        findings = repairer.repair(_records(self._plan.reader, pages))
        if proposal:
            findings.changes.insert(0, PathChange(label, link, link, proposal, pages[0].document.source))
        return lost if proposal and not findings.is_convincing else findings

    def _apply(self, findings: Findings) -> None:
        for change in findings.changes:
            self.text = with_proposal(self.text, change.node, change.branch, change.proposal)

    def _repaired(self) -> Config:
        with chdir(self._whole.folder):
            return load_config(self.text, with_writer=False, params=self._whole.set_params)

    def _check(self, documents: Sequence[Document], findings: Findings) -> None:
        """Runs the new text as a whole, with the conditions and the result class that no field has met."""
        if findings.failures:
            return
        plan = CheckedConfig(self._repaired()).of_block(self._page).check({})
        if plan.block.fetches:
            return
        records, accounting = plan.extract(documents)
        findings.notes += reject_notes(accounting.rejected)
        if not records.size:
            reason = "they are all rejected" if accounting.rejected else 'none passes "where"'
            findings.failures["records"] = f"the config gives none of these pages: {reason}"
