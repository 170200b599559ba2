"""Training the wording models. It takes minutes, so what is learnt from BRO's own is shipped."""

import gzip
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import pycrfsuite

from bro.files import write_private
from bro.language.examples import Example
from bro.language.margin import NO_COMMAND
from bro.language.sentence import Plain
from bro.models.files import INTENTS_FILE, JOINS_FILE, SLOTS_FILE, VOCABULARY_FILE
from bro.models.intents import bag_learning, traits
from bro.models.intents.traits import Token, Traits
from bro.models.intents.variation import TWO_REQUESTS, paired, varied, with_links
from bro.models.intents.vocabulary import Vocabulary
from bro.models.intents.wording import JOIN, OUTSIDE

Labelled = tuple[list[Traits], list[str]]


def single(examples: Iterable[Example]) -> list[Example]:
    """Those that hold one request."""
    return [each for each in examples if each.intent != TWO_REQUESTS]


def learn_intents(examples: Sequence[Example], folder: Path) -> None:
    written = single(examples)
    everything = [*written, *varied(written, seed=1), *with_links(written, seed=1)]
    described = [traits.of_sentence(traits.tokenise(each.text, each.lang)) for each in everything]
    bag_learning.train(described, [each.intent for each in everything], folder / INTENTS_FILE)


def learn_vocabulary(examples: Sequence[Example], folder: Path) -> None:
    written = single(examples)
    commands = sorted({each.intent for each in written} - {*Plain, NO_COMMAND})
    Vocabulary.learn(written).save(folder / VOCABULARY_FILE, commands)


def learn_slots(examples: Sequence[Example], folder: Path) -> None:
    with_slots = {each.intent for each in single(examples) if each.text != each.marked}
    written = [each for each in examples if each.intent in with_slots]
    everything = [*written, *varied(written, seed=2)]
    labelled = (_tagged(each, each.intent) for each in everything)
    _train(labelled, folder / SLOTS_FILE, sparseness=0.8, smoothness=0.15)


def learn_joins(examples: Sequence[Example], folder: Path) -> None:
    whole = [Example(each.intent, each.lang, each.text) for each in single(examples)]
    pairs = [each for each in examples if each.intent == TWO_REQUESTS]
    labelled = (_tagged(each, JOIN) for each in [*whole, *pairs, *paired(examples, seed=3)])
    _train(labelled, folder / JOINS_FILE, sparseness=0.6, smoothness=0.15)


def _tagged(example: Example, intent: str) -> Labelled:
    tokens = traits.tokenise(example.text, example.lang)
    return traits.of_tokens(tokens, intent), _labels(example, tokens)


def _labels(example: Example, tokens: Sequence[Token]) -> list[str]:
    labels = [OUTSIDE] * len(tokens)
    start = 0
    for slot, text in example.pieces:
        end = start + len(text)
        inside = [at for at, token in enumerate(tokens) if slot and start <= token.start < end]
        for at in inside:
            labels[at] = f"{'B' if at == inside[0] else 'I'}-{slot}"
        start = end
    return labels


def _train(
    sequences: Iterable[Labelled], path: Path, *, sparseness: float, smoothness: float
) -> None:
    trainer = pycrfsuite.Trainer(verbose=False)
    for features, labels in sequences:
        if labels:
            trainer.append(features, labels)
    # The daemon holds the whole model: sparseness is what keeps it to a few megabytes.
    trainer.set_params({"c1": sparseness, "c2": smoothness, "max_iterations": 50})
    with tempfile.NamedTemporaryFile() as draft:
        trainer.train(draft.name)
        write_private(path, gzip.compress(Path(draft.name).read_bytes(), mtime=0))
