"""What a feature may use of the core. `docs/handlers.md` shows how.

These are public too: `bro.attachments`, `bro.catalog`, `bro.client`, `bro.clock`, `bro.errors`,
`bro.files`, `bro.http`, `bro.jsonio`, `bro.paths`, `bro.process`, `bro.terminal`, `bro.text` and
`bro.web`. They are light, so that a pure library or a subcommand can do without this module.
"""

from bro.chat.masking import readable
from bro.chat.outgoing import checked_text, without_secrets
from bro.control.results import RelayStatus, StatusReport
from bro.errors import BroError, InputError, Refusal, Unavailable
from bro.features.answers import (
    Answer,
    Ask,
    Briefing,
    Deferred,
    Erased,
    Export,
    JobResult,
    Notice,
    Passage,
    Preview,
    Reply,
    Thing,
    Wants,
)
from bro.features.command import Address, Call, Command, Effect, Word
from bro.features.context import Context
from bro.features.feature import Feature
from bro.features.manifest import Manifest
from bro.features.part import Part, on_bus, on_welcome
from bro.features.ports import Member, Prompt, PromptKind, machine_of
from bro.features.uses import Use
from bro.features.work import Action, InboxFile, Job, Reader, Timer
from bro.guard import Entry, EntryJson, Guard, History, Status, Verdict, VerdictJson
from bro.jsonio import Json
from bro.language import dates, matching, mood
from bro.language.grammar import Argument, Kind
from bro.language.places import zone_of
from bro.language.sentence import Plain, Sentence
from bro.nostr.chat import Message
from bro.nostr.event import Event
from bro.nostr.keys import parse_public_key
from bro.nostr.nip19 import note_id, npub
from bro.runtime.inbox import is_open_for_writing, parse_records
from bro.settings import LANGUAGES, Language, Section, ServiceUrl, SharedSection, Words
from bro.store.database import Database, Row
from bro.store.exchanges import Frame
from bro.store.queue import Origin
from bro.store.sent import Topic

__all__ = [
    "LANGUAGES",
    "Action",
    "Address",
    "Answer",
    "Argument",
    "Ask",
    "Briefing",
    "BroError",
    "Call",
    "Command",
    "Context",
    "Database",
    "Deferred",
    "Effect",
    "Entry",
    "EntryJson",
    "Erased",
    "Event",
    "Export",
    "Feature",
    "Frame",
    "Guard",
    "History",
    "InboxFile",
    "InputError",
    "Job",
    "JobResult",
    "Json",
    "Kind",
    "Language",
    "Manifest",
    "Member",
    "Message",
    "Notice",
    "Origin",
    "Part",
    "Passage",
    "Plain",
    "Preview",
    "Prompt",
    "PromptKind",
    "Reader",
    "Refusal",
    "RelayStatus",
    "Reply",
    "Row",
    "Section",
    "Sentence",
    "ServiceUrl",
    "SharedSection",
    "Status",
    "StatusReport",
    "Thing",
    "Timer",
    "Topic",
    "Unavailable",
    "Use",
    "Verdict",
    "VerdictJson",
    "Wants",
    "Word",
    "Words",
    "checked_text",
    "dates",
    "is_open_for_writing",
    "machine_of",
    "matching",
    "mood",
    "note_id",
    "npub",
    "on_bus",
    "on_welcome",
    "parse_public_key",
    "parse_records",
    "readable",
    "without_secrets",
    "zone_of",
]
