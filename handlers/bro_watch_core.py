"""Astroport's `bro_watch_core`, for the scrapers written against it. See `docs/astroport.md`.

Bad input raises `bro.errors.BroError`; a missing model, relay or IPFS node does not.
"""

import sys

from bro.errors import BroError as BroError
from bro.errors import InputError as InputError
from bro_handlers.watch.astroport.functions import Record as Record
from bro_handlers.watch.astroport.functions import (
    activate_tool,
    add_tool_examples,
    check_proactive_alerts,
    deactivate_tool,
    describe_tools,
    ensure_watch_entry,
    format_context_entries,
    generate_suggestion,
    get_good_examples,
    get_log,
    get_watch_entry,
    interpret_command_with_context,
    is_scraper_enabled,
    learn_from_message,
    list_active_tools,
    load_watch_data,
    match_intent,
    match_tool,
    matches_keywords,
    process_incoming_commands,
    process_watch_digest,
    resolve_pending_feedback,
    save_watch_data,
    semantic_match,
    send_dm_to_owner,
    set_scraper_enabled,
    store_log,
    update_watch_entry,
)
from bro_handlers.watch.astroport.functions import log as log
from bro_handlers.watch.astroport.verbs import main

__all__ = [
    "BOT_REPLY_MARKERS",
    "DM_TTL_DAYS",
    "FEEDBACK_MATCH_THRESHOLD",
    "FEEDBACK_VERBATIM_THRESHOLD",
    "FEEDBACK_WINDOW_DAYS",
    "INTENT_MARGIN_THRESHOLD",
    "LOW_G1_BALANCE_THRESHOLD_CENTIMES",
    "MEMORY_RECALL_THRESHOLD",
    "SEMANTIC_THRESHOLD",
    "TOOL_MATCH_THRESHOLD",
    "activate_tool",
    "add_tool_examples",
    "check_proactive_alerts",
    "deactivate_tool",
    "describe_tools",
    "ensure_watch_entry",
    "format_context_entries",
    "generate_suggestion",
    "get_good_examples",
    "get_log",
    "get_watch_entry",
    "interpret_command_with_context",
    "is_scraper_enabled",
    "learn_from_message",
    "list_active_tools",
    "load_watch_data",
    "match_intent",
    "match_tool",
    "matches_keywords",
    "process_incoming_commands",
    "process_watch_digest",
    "resolve_pending_feedback",
    "save_watch_data",
    "semantic_match",
    "send_dm_to_owner",
    "set_scraper_enabled",
    "store_log",
    "update_watch_entry",
]

# Astroport's values, for the programs that read them. Its cosines are nomic-embed-text's:
# BRO takes its own from `thresholds.toml`, by the model in use.
BOT_REPLY_MARKERS = ("📋", "✅", "🤔", "💬", "🔔")
SEMANTIC_THRESHOLD = 0.7
INTENT_MARGIN_THRESHOLD = 0.05
MEMORY_RECALL_THRESHOLD = 0.72
TOOL_MATCH_THRESHOLD = 0.63
FEEDBACK_MATCH_THRESHOLD = 0.75
FEEDBACK_VERBATIM_THRESHOLD = 0.9
LOW_G1_BALANCE_THRESHOLD_CENTIMES = 100
DM_TTL_DAYS = 7
FEEDBACK_WINDOW_DAYS = 5


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
