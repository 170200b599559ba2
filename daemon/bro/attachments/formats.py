"""What a file is. Apps mislabel their own recordings, so only the bytes can be believed."""

import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import PurePosixPath

from bro.text import decode


class Medium(StrEnum):
    PICTURE = "picture"
    SOUND = "sound"
    VIDEO = "video"
    PDF = "pdf"
    TEXT = "text"
    OTHER = "other"


@dataclass(frozen=True)
class Format:
    medium: Medium
    type: str
    suffix: str


_PAGE = Format(Medium.TEXT, "text/html", ".html")
_TEXT = Format(Medium.TEXT, "text/plain", ".txt")
_UNKNOWN = Format(Medium.OTHER, "application/octet-stream", ".bin")

# The first that fits the start of a file decides. A container is a video if it has such a track.
_SIGNATURES = {
    rb"\xff\xd8\xff": Format(Medium.PICTURE, "image/jpeg", ".jpg"),
    rb"\x89PNG": Format(Medium.PICTURE, "image/png", ".png"),
    rb"RIFF....WEBP": Format(Medium.PICTURE, "image/webp", ".webp"),
    rb"GIF8[79]a": Format(Medium.PICTURE, "image/gif", ".gif"),
    rb"II\*\0|MM\0\*": Format(Medium.PICTURE, "image/tiff", ".tiff"),
    rb"BM....\0\0\0\0": Format(Medium.PICTURE, "image/bmp", ".bmp"),
    rb"....ftypavi[fs]": Format(Medium.PICTURE, "image/avif", ".avif"),
    rb"....ftyp(hei[cx]|mif1)": Format(Medium.PICTURE, "image/heic", ".heic"),
    rb"....ftyp.*hdlr.{8}vide": Format(Medium.VIDEO, "video/mp4", ".mp4"),
    rb"....ftyp": Format(Medium.SOUND, "audio/mp4", ".m4a"),
    rb"\x1aE\xdf\xa3.{0,4096}V_(VP|AV1|MPEG)": Format(Medium.VIDEO, "video/webm", ".webm"),
    rb"\x1aE\xdf\xa3": Format(Medium.SOUND, "audio/webm", ".webm"),
    rb"OggS": Format(Medium.SOUND, "audio/ogg", ".ogg"),
    rb"RIFF....WAVE": Format(Medium.SOUND, "audio/wav", ".wav"),
    rb"fLaC": Format(Medium.SOUND, "audio/flac", ".flac"),
    rb"#!AMR": Format(Medium.SOUND, "audio/amr", ".amr"),
    rb"caff\0\x01": Format(Medium.SOUND, "audio/x-caf", ".caf"),
    rb"\xff[\xf0\xf1\xf8\xf9]": Format(Medium.SOUND, "audio/aac", ".aac"),
    rb"ID3[\x02-\x04]|\xff[\xe2\xe3\xf2\xf3\xfa\xfb]": Format(Medium.SOUND, "audio/mpeg", ".mp3"),
    rb"PK\x03\x04": Format(Medium.OTHER, "application/zip", ".zip"),
    rb".{0,1024}%PDF-\d\.\d[\r\n ]": Format(Medium.PDF, "application/pdf", ".pdf"),
}
_OTHER_SUFFIXES = {
    Medium.PICTURE: (".jpeg", ".tif", ".heif"),
    Medium.SOUND: (".opus", ".oga", ".weba"),
    Medium.VIDEO: (".mov",),
}
_SAMPLE = 4096
_CONTROLS = re.compile(r"[\x00-\x07\x0e-\x19\x1c-\x1f\ufffd]")
_HTML = re.compile(r"\s*(<\?xml[^>]*>\s*|<!--.*?-->\s*)?<(!doctype html|html|head)\b", re.I | re.S)


def format_of(data: bytes) -> Format:
    """The format of a file's `data`."""
    for signature, found in _SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return found
    sample = decode(data[:_SAMPLE])
    if not sample or len(_CONTROLS.findall(sample)) > len(sample) // 50:
        return _UNKNOWN
    return _PAGE if _HTML.match(sample) else _TEXT


def medium_named(type: str, path: str = "") -> Medium | None:
    """What a media `type`, or else the suffix of a `path`, claims that a file is."""
    family = type.lower().partition("/")[0]
    claimed = {"image": Medium.PICTURE, "audio": Medium.SOUND, "video": Medium.VIDEO}
    if family in claimed:
        return claimed[family]
    suffix = PurePosixPath(path).suffix.lower()
    for each in reversed([*_SIGNATURES.values(), _TEXT]):
        if each.suffix == suffix or each.type == type.lower():
            return each.medium
    return next((medium for medium, more in _OTHER_SUFFIXES.items() if suffix in more), None)
