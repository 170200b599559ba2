"""A program's output, made fit for a phone. Nothing is refused: it is cleaned, masked and cut."""

import re

from bro.chat.screening import key_material_spans
from bro.features.context import Context
from bro.text import Folded

MASK = "[•••]"
CUT = "\n[…]\n"
# Secrets are looked for this far past each cut, which covers the largest PEM key.
_MARGIN = 8000

_ESCAPES = re.compile(
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?"  # titles and links
    r"|\x1b[ -/]*[0-~]"
)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_OVERSTRUCK = re.compile(".\x08")
_LONG_HEX = re.compile(r"[0-9a-f]{64,}", re.IGNORECASE)
_PEM_KEY = r"PRIVATE KEY(?: BLOCK)?-----"
# The group of each is the secret; what stands around it stays.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(-----BEGIN [A-Z0-9 ]{{0,20}}{_PEM_KEY}(?s:.{{0,{_MARGIN}}}?){_PEM_KEY})",
        # One that was cut short: its lines go, and the rest of the log stays.
        rf"(-----BEGIN [A-Z0-9 ]{{0,20}}{_PEM_KEY}"
        r"(?:[^\n]{0,80}\n[^\n]{0,80}?[\w+/=]{40,})*)",
        r"((?:nsec|ncryptsec)1[a-z0-9]{20,}|\b[xyzt]prv[a-z0-9]{60,})",
        r"(?:priv|secret|\bsk\b|\bkey\b|\bcl[eé]\b|\bclave\b|seed|recovery).{0,40}?"
        r"\b(?:0x)?([0-9a-f]{64})\b",
        r"(?:password|passwd|passphrase|secret|token|api[_-]?key|(?:access|secret|private)[_-]key)"
        r"(?:[\"']? ?=|[\"'] ?:) ?(\"[^\"\n]+\"|'[^'\n]+'|[^\s&,;\"']+)",
        # After a bare colon, "token: expired" is prose. A secret has more than letters.
        r"(?:password|passwd|passphrase|secret|token|api[_-]?key): "
        r"((?=\S{0,60}[\d_!@#$%+=])\S{6,})",
        r"(?:mot de passe|contrase[nñ]a)\s?[:=]\s?((?=\S{0,60}[\d_!@#$%+=])\S{6,})",
        r"(?-i:[A-Z]_(?:PASS|PW)|MYSQL_PWD)=(\"[^\"\n]+\"|'[^'\n]+'|\S+)",
        # On a command line.
        r"[\s,]pass=((?=[^\s,]{0,60}[a-z])[^\s,;&]{4,})",
        r"\s--(?:password|passphrase|token|secret|api-key) ((?=\S{0,60}[\d_!@#$%+=])[^\s-]\S*)",
        r"\b(?:mysql|mariadb)[^\n]{0,200}? (?-i:-p)(\S+)",
        r"\bcurl [^\n]{0,200}?(?<= )(?:-u|--user) ?[^\s:]{1,100}:(\S+)",
        r"authorization[\"']?: ?[\"']?(?:(?:bearer|basic|token) )?([\w.~+/=-]{8,})",
        r"\bbearer ([\w.~+/=-]{16,})",
        r"://[^\s/:@]{0,200}:([^\s/]{1,200})@",
        r"\b((?-i:AKIA[0-9A-Z]{16})|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
        r"|sk-[\w-]{30,}|xox[abprs]-[\w-]{20,}|tk_\w{29}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
    )
]


def readable(ctx: Context, text: str, limit: int) -> str:
    """`text` without terminal codes, and with its secrets masked, that of `ctx` included.

    Past `limit` characters, it keeps the start and, at greater length, the end.
    """
    reach = limit + _MARGIN
    if len(text) > 2 * reach:
        text = text[:reach] + CUT + text[-reach:]
    text = _masked(ctx, _as_displayed(text)).strip()
    if len(text) <= limit:
        return text
    start = limit // 4
    end = max(1, limit - start - len(CUT))
    return text[:start] + CUT + text[-end:]


def _as_displayed(text: str) -> str:
    text = _ESCAPES.sub("", text.encode(errors="replace").decode())
    text = _OVERSTRUCK.sub("", text)
    if "\n" not in text.strip() and "%" not in text:  # lines that end as on old Macs
        text = text.replace("\r", "\n")
    # A progress bar writes its line again and again: only the last one shows.
    lines = [line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")]
    return _CONTROLS.sub("", "\n".join(lines))


def _masked(ctx: Context, text: str) -> str:
    def mask_own_key(found: re.Match[str]) -> str:
        # The brackets make it no bare key: a checksum stays, and only BRO's own key is known.
        return MASK if ctx.nostr.holds_secret(f"({found[0]})") else found[0]

    for pattern in _SECRETS:
        text = pattern.sub(_mask_group, text)
    text = _LONG_HEX.sub(mask_own_key, text)
    if not ctx.nostr.holds_secret(text):
        return text
    # What is left shows only once folded: a seed phrase, or a key with invisible characters in it.
    folded = Folded(text)
    for start, end in reversed(key_material_spans(folded.text)):
        text = text[: folded.position(start)] + MASK + text[folded.position(end) :]
    return text


def _mask_group(found: re.Match[str]) -> str:
    text = found.string
    return text[found.start() : found.start(1)] + MASK + text[found.end(1) : found.end()]
