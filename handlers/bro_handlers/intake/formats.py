"""What each tool sends, read as alerts and pings. It is all data: none of it is ever a command."""

import email.errors
import email.header
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass

from bro.api import InputError, Json
from bro.text import decode

_NTFY_PRIORITIES = {
    **dict.fromkeys(["1", "min"], "min"),
    **dict.fromkeys(["2", "low"], "low"),
    **dict.fromkeys(["", "0", "3", "default"], "default"),
    **dict.fromkeys(["4", "high"], "high"),
    **dict.fromkeys(["5", "max", "urgent"], "urgent"),
}
# Each of ntfy's fields, by its name in JSON, with its other names as a header or in the query.
_NTFY_NAMES = {
    "message": ("m",),
    "title": ("t",),
    "priority": ("prio", "p"),
    "tags": ("tag", "ta"),
    "click": (),
    "attach": ("a",),
    "filename": ("file", "f"),
}
_SEVERITIES = {
    **dict.fromkeys(["critical", "page", "urgent", "emergency"], "urgent"),
    **dict.fromkeys(["error", "high", "major"], "high"),
    **dict.fromkeys(["info", "low", "none"], "low"),
}
_KUMA_DOWN, _KUMA_UP = 0, 1
_PING_KINDS = {"": "success", "start": "start", "fail": "fail", "log": "log"}


@dataclass(frozen=True)
class Alert:
    """The arguments of the operation `alerts.raise`."""

    source: str
    title: str = ""
    text: str = ""
    priority: str = "default"
    key: str = ""
    resolve: bool = False


@dataclass(frozen=True)
class Ping:
    """The arguments of the operation `heartbeat.record`."""

    name: str
    kind: str
    code: int | None
    output: str
    every: str | None
    grace: str | None


def ntfy_fields(headers: Mapping[str, str], query: Mapping[str, str]) -> dict[str, str]:
    """A header wins over the query. Both have lower-case names."""
    fields = {}
    for field, aliases in _NTFY_NAMES.items():
        names = (f"x-{field}", field, *aliases)
        values = [_header_text(headers[name]) for name in names if name in headers]
        values += [query[name] for name in names if name in query]
        # Proxies add HTTP's own Priority header, such as "u=3, i".
        values = [each for each in values if field != "priority" or not each.startswith("u=")]
        if values:
            fields[field] = values[0]
    if "message" in fields:
        fields["message"] = fields["message"].replace("\\n", "\n")
    return fields


def ntfy_json_fields(document: Json) -> dict[str, str]:
    """The fields of a message posted as JSON, with its `topic`."""
    fields = _texts(_object(document, "the body"))
    if isinstance(document.get("tags"), list):
        fields["tags"] = ",".join(map(str, document["tags"]))
    return fields


def ntfy(topic: str, fields: Mapping[str, str], body: bytes = b"") -> Alert:
    priority = _NTFY_PRIORITIES.get(fields.get("priority", "").strip().lower())
    if priority is None:
        raise InputError("the priority must be 1 to 5, or min, low, default, high, max or urgent")
    content, name = decode(body), fields.get("filename")
    if "\0" in content[:1024]:
        content, name = "", f"{name or 'attachment'} ({len(body):,} B)"
    tags = [tag.strip() for tag in fields.get("tags", "").split(",") if tag.strip()]
    lines = [fields.get("message"), f"📎 {name}" if name else "", content.strip()]
    lines += [fields.get("attach"), fields.get("click"), f"🏷 {', '.join(tags)}" if tags else ""]
    text, title = "\n".join(filter(None, lines)), fields.get("title", "")
    return Alert(topic, title, text or ("" if title else "triggered"), priority)


def healthchecks(slug: str, suffix: str, query: Mapping[str, str], body: bytes) -> Ping:
    code = int(suffix) if suffix.isdecimal() and len(suffix) < 4 else None
    if code is not None and code <= 255:
        kind = "fail" if code else "success"
    elif suffix in _PING_KINDS:
        kind = _PING_KINDS[suffix]
    else:
        raise InputError("a ping ends with nothing, /start, /fail, /log or a code from 0 to 255")
    return Ping(slug, kind, code, decode(body), query.get("every"), query.get("grace"))


def alertmanager(source: str, document: Json) -> list[Alert]:
    """Grafana's too. One post can hold both firing and resolved alerts."""
    if "ruleName" in _object(document, "the body") and "alerts" not in document:
        return [_legacy_grafana(source, _texts(document))]
    if not isinstance(document.get("alerts"), list):
        raise InputError("the body has no list of `alerts`")
    alerts = [_prometheus(source, _object(each, "an alert")) for each in document["alerts"]]
    if left_out := document.get("truncatedAlerts"):
        alerts.append(Alert(source, text=f"truncatedAlerts: {left_out}"))
    return alerts


def uptime_kuma(source: str, document: Json) -> list[Alert]:
    """Its test button and its certificate warnings send neither a monitor nor a heartbeat."""
    message = _texts(_object(document, "the body")).get("msg", "")
    monitor = _texts(_object(document.get("monitor") or {}, "`monitor`"))
    heartbeat = _object(document.get("heartbeat") or {}, "`heartbeat`")
    status = heartbeat.get("status")
    if not monitor or status not in (_KUMA_DOWN, _KUMA_UP):
        if not message.strip():
            raise InputError("the body has no `msg`")
        return [Alert(source, text=message)]
    name = monitor.get("name", "")
    url = monitor.get("url", "")
    lines = [message or _texts(heartbeat).get("msg"), "" if url.endswith("://") else url]
    text = "\n".join(filter(None, lines))
    return [Alert(source, name, text, "high", monitor.get("id") or name, status == _KUMA_UP)]


def _prometheus(source: str, alert: Mapping[str, Json]) -> Alert:
    labels = _texts(_object(alert.get("labels") or {}, "`labels`"))
    notes = _texts(_object(alert.get("annotations") or {}, "`annotations`"))
    facts = _texts(alert)
    digest = hashlib.sha256(json.dumps(labels, sort_keys=True).encode()).hexdigest()[:16]
    key = facts.get("fingerprint") or digest
    if facts.get("status") == "resolved":
        return Alert(source, key=key, resolve=True)
    severity = labels.pop("severity", "").lower()
    title = " · ".join(filter(None, [labels.pop("alertname", ""), labels.pop("instance", "")]))
    lines = [notes.pop(name, "") for name in ("summary", "description", "message")]
    lines += [f"{name}: {value}" for name, value in notes.items() if not name.startswith("__")]
    values = alert.get("values")  # Grafana's
    measured = _texts(values) if isinstance(values, dict) else {}
    for pairs in (measured, labels):
        lines.append(", ".join(f"{name}={value}" for name, value in pairs.items()))
    lines.append(facts.get("panelURL") or facts.get("generatorURL", ""))
    text = "\n".join(filter(None, lines))
    return Alert(source, title, text, _SEVERITIES.get(severity, "default"), key)


def _legacy_grafana(source: str, rule: Mapping[str, str]) -> Alert:
    name = rule.get("ruleName", "")
    text = "\n".join(filter(None, [rule.get("message"), rule.get("ruleUrl")]))
    return Alert(
        source, name, text, key=rule.get("ruleId", name), resolve=rule.get("state") == "ok"
    )


def _object(value: Json, what: str) -> dict[str, Json]:
    if not isinstance(value, dict):
        raise InputError(f"{what} is not a JSON object")
    return value


def _texts(values: Mapping[str, Json]) -> dict[str, str]:
    return {name: str(each) for name, each in values.items() if isinstance(each, str | int | float)}


def _header_text(value: str) -> str:
    """Clients send UTF-8 as it is, or as RFC 2047 has it."""
    text = decode(value.encode("latin-1"))
    if "=?" not in text:
        return text
    try:
        return str(email.header.make_header(email.header.decode_header(text)))
    except (email.errors.MessageError, LookupError, ValueError):
        return text  # it only looks encoded
