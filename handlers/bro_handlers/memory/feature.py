from bro.api import Feature
from bro_handlers.memory import answering, browsing, editing, erasing, keeping, notes
from bro_handlers.memory.settings import MemorySection

feature = Feature(
    "memory",
    "bro_handlers.memory",
    migrations=notes.MIGRATIONS,
    settings=MemorySection,
    parts=[keeping.part, browsing.part, editing.part, erasing.part, answering.part],
    uses=[browsing.SEND_FILE, browsing.FILE_LABELS, keeping.OFFER_A_REMINDER],
)
