"""The words of a recording, by faster-whisper."""

from pathlib import Path
from typing import Any

import av
import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.audio import pad_or_trim
from faster_whisper.vad import VadOptions, get_speech_timestamps
from numpy.typing import NDArray

from bro.catalog import LANGUAGES
from bro_handlers.files.worker.protocol import Fields, Heard, Listen, Trouble, serve

Samples = NDArray[np.float32]

_RATE = 16_000
# A playlist can name other files and addresses, so only plain containers are opened.
_CONTAINERS = {"format_whitelist": "mov,ogg,wav,flac,mp3,aac,amr,caf,matroska"}
# A word or two says little of its language, so the owner's own counts this many times over.
_OWN_LANGUAGE_ODDS = 5
_OTHER_LANGUAGE_CERTAINTY = 0.8
_UNLIKELY = -1.2  # mean log-probability, under which Whisper is making words up


class _Whisper(WhisperModel):  # type: ignore[misc]
    """Finding the language and transcribing begin with the same, costliest step: it is kept."""

    _last: tuple[Samples, Any] | None = None

    def encode(self, features: Samples) -> Any:
        if self._last is None or not np.array_equal(features, self._last[0]):
            self._last = features, super().encode(features)
        return self._last[1]

    def language_of(self, speech: Samples, own: str) -> str:
        features = pad_or_trim(self.feature_extractor(speech)[..., :-1])
        [guesses] = self.model.detect_language(self.encode(features))
        odds: dict[str, float] = {token.strip("<|>"): share for token, share in guesses}
        likeliest = max(odds, key=odds.__getitem__)
        if likeliest not in LANGUAGES and odds[likeliest] > _OTHER_LANGUAGE_CERTAINTY:
            return likeliest
        odds[own] *= _OWN_LANGUAGE_ODDS
        return max(LANGUAGES, key=odds.__getitem__)


def listen(task: Listen) -> Heard:
    samples = _decoded(Path(task.path), task.longest_seconds)
    seconds = len(samples) / _RATE
    speech = _speech_in(samples)
    if not len(speech):
        return Heard("", seconds)
    if task.model is None:
        raise Trouble("no_model")
    try:
        model = _Whisper(task.model, device="cpu", compute_type="int8", cpu_threads=task.threads)
    except (RuntimeError, ValueError) as error:
        raise Trouble("model_broken", path=task.model, reason=str(error)[:200]) from None
    language = model.language_of(speech, task.lang) if model.model.is_multilingual else "en"
    segments, _ = model.transcribe(
        speech,
        language=language,
        temperature=0,
        condition_on_previous_text=False,
        without_timestamps=len(speech) < 30 * _RATE,
    )
    said = (each.text.strip() for each in segments if each.avg_logprob > _UNLIKELY)
    text = " ".join(filter(None, said))
    if not any(map(str.isalnum, text)):
        raise Trouble("indistinct")
    return Heard(text, seconds)


def _decoded(path: Path, longest_seconds: float) -> Samples:
    too_long = Trouble("too_long_to_hear", minutes=longest_seconds / 60)
    resampler = av.AudioResampler(format="flt", layout="mono", rate=_RATE)
    pieces, count = [], 0
    try:
        with av.open(str(path), options=_CONTAINERS, metadata_errors="ignore") as container:
            declared = (container.duration or 0) / av.time_base
            if declared > longest_seconds:
                raise too_long
            for frame in container.decode(audio=0):
                for piece in resampler.resample(frame):
                    pieces.append(piece.to_ndarray().ravel())
                    count += piece.samples
                if count > longest_seconds * _RATE:  # the header may lie
                    raise too_long
    except (av.FFmpegError, IndexError, ValueError):
        raise Trouble("damaged") from None
    # Half of "set a timer for three hours and ten minutes" is another order.
    if not pieces or _ends_early(path):
        raise Trouble("damaged")
    return np.concatenate(pieces).astype(np.float32)


def _ends_early(path: Path) -> bool:
    """Ogg and WAV decode as far as they go, with no complaint."""
    data = path.read_bytes()
    if data.startswith(b"RIFF"):
        declared = int.from_bytes(data[4:8], "little")
        return len(data) < declared < 2**31 - 2**16  # a stream declares the most that it can
    if not data.startswith(b"OggS"):
        return False
    position = 0
    while data.startswith(b"OggS", position):
        body = position + 27 + sum(data[position + 26 : position + 27])
        position = body + sum(data[position + 27 : body])
    return position > len(data)


def _speech_in(samples: Samples) -> Samples:
    """Whisper hears words in silence and in noise, so it is given neither."""
    spans = get_speech_timestamps(samples, VadOptions())
    return np.concatenate([samples[:0], *(samples[span["start"] : span["end"]] for span in spans)])


def work(fields: Fields) -> Heard:
    return listen(Listen(**fields))


if __name__ == "__main__":
    serve(work)
