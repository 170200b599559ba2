import re

from scripts import api_reference, operation_reference
from tests.support.shared import ROOT


def everything(items, prefix=""):
    for item in items:
        yield prefix + item.name, item
        yield from everything(item.members, f"{prefix}{item.name}.")


def test_everything_public_has_a_docstring_with_its_arguments_and_errors():
    items = [item for chapter in api_reference.chapters().values() for item in chapter]
    missing = {}
    for name, item in everything(items):
        unnamed = [
            each
            for each in item.arguments
            if not re.search(rf"`{each}\b|^ +{each}:", item.doc, re.M)
        ]
        unnamed += [each for each in item.raises if each not in item.doc.partition("Raises:")[2]]
        if unnamed or not item.doc:
            missing[name] = unnamed or "a docstring"
    assert missing == {}


def test_the_api_reference_is_current():
    assert (ROOT / "docs/api.md").read_text("utf-8") == api_reference.reference(), "run `make docs`"


def test_the_list_of_operations_to_use_is_current():
    written = (ROOT / "docs/uses.md").read_text("utf-8")
    assert written == operation_reference.reference(), "run `make docs`"
