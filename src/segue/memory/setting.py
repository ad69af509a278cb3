"""What was in the model's context beside the conversation: skills, goals, others' messages."""

from segue.memory.fitting import Section
from segue.memory.ledger import Ledger


def sections(ledger: Ledger) -> list[Section]:
    return []
