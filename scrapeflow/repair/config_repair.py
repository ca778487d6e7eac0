"""From a config's file to its repaired text, which the engine has checked."""

from collections.abc import Sequence
from contextlib import chdir

from scrapeflow.config.chains import ChainNode
from scrapeflow.config.load import load_config
from scrapeflow.config.model import Config
from scrapeflow.core.document import Document
from scrapeflow.core.errors import ConfigError
from scrapeflow.learn.learner import reject_notes
from scrapeflow.learn.locate.occurrences import PageText
from scrapeflow.plan.checked_config import CheckedConfig
from scrapeflow.plan.plan import Plan
from scrapeflow.readers.html import HtmlReader
from scrapeflow.repair.earlier import read_earlier
from scrapeflow.repair.edits import with_proposal
from scrapeflow.repair.inputs import read_documents
from scrapeflow.repair.records import Records
from scrapeflow.repair.repairer import BlockRepairer, Findings
from scrapeflow.values.text import to_text

_LONGEST_VALUE = 2000


def _plan(config: Config, page: str) -> Plan:
    return CheckedConfig(config).of_page(page).check({})


def repair(
    config: Config, text: str, inputs: Sequence[str], earlier_from: str | None, page: str | None
) -> tuple[str, Findings]:
    """`text` is that of the config's file. `page` chooses a block of `pages`."""
    page = CheckedConfig(config).only_page(page, "--page").page_names[0]
    own, reader = config.of_page(page) if page else config, _plan(config, page).reader
    if not own.block.fields:
        raise ConfigError("the config's paths are in its result class, and repair changes only configs")
    if not isinstance(reader, HtmlReader):
        raise ConfigError('repair works on configs for the "html" reader')
    earlier = read_earlier(own, earlier_from)
    documents = read_documents(config, inputs, page)
    longest = max(len(to_text(value or "")) for record in earlier[-100:] for value in (*record.values(), ""))
    pages = [PageText(reader.load(document), min(longest, _LONGEST_VALUE)) for document in documents]
    whole = Records(reader, [(own, own.page.root) for own in pages], is_short=False)
    repairer = BlockRepairer(own.block, earlier)
    findings = repairer.repair(whole)
    if isinstance(own.block.next, ChainNode):
        repairer.repair_next(own.block.next, whole, findings)
    for change in findings.changes:
        text = with_proposal(text, change.node, change.branch, change.proposal)
    _check(config, text, page, documents, findings)
    return text, findings


def _check(config: Config, text: str, page: str, documents: Sequence[Document], findings: Findings) -> None:
    """Runs the new text as a whole, with the conditions and the result class that no single path has met."""
    with chdir(config.folder):
        plan = _plan(load_config(text, with_writer=False, params=config.set_params), page)
    if findings.failures or plan.block.fetches:
        return
    records, accounting = plan.extract(documents)
    findings.notes += reject_notes(accounting.rejected)
    if not records.size:
        reason = "they are all rejected" if accounting.rejected else 'none passes "where"'
        findings.failures["records"] = f"the config gives none of these pages: {reason}"
