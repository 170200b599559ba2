"""Learns the shipped intent models from every feature's example sentences: `make learn`.

python -m scripts.learn [intents] [vocabulary] [slots] [joins] [meaning]
"""

import contextlib
import hashlib
import io
import sys
from dataclasses import astuple

from bro.jsonio import dump_json
from bro.models.files import DIGEST_FILE, SHIPPED
from bro.models.intents import learning
from bro.models.prepare import learn_meaning
from bro.settings import BUILTIN_MODEL
from bro.station.services import full_registry


def digest(registry):
    examples = sorted(astuple(each) for each in registry.tagged_examples())
    return hashlib.sha256(dump_json(examples).encode()).hexdigest() + "\n"


def main(chosen):
    registry = full_registry()
    if registry.has_outside_examples:
        sys.exit("Uninstall the outside features first: their examples must not be shipped.")
    examples = sorted(registry.tagged_examples(), key=astuple)
    setup = {"backend": "builtin", "model": BUILTIN_MODEL}
    steps = {
        "intents": lambda: learning.learn_intents(examples, SHIPPED),
        "vocabulary": lambda: learning.learn_vocabulary(examples, SHIPPED),
        "slots": lambda: learning.learn_slots(examples, SHIPPED),
        "joins": lambda: learning.learn_joins(examples, SHIPPED),
        "meaning": lambda: learn_meaning(setup, registry.examples(), SHIPPED),
    }
    for name in chosen or steps:
        print(f"Learning {name} from {len(examples):,} sentences", flush=True)
        with contextlib.redirect_stdout(io.StringIO()):  # progress meant for the daemon
            steps[name]()
    (SHIPPED / DIGEST_FILE).write_text(digest(registry))
    for file in SHIPPED.iterdir():
        file.chmod(0o644)


if __name__ == "__main__":
    main(sys.argv[1:])
