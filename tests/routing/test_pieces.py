import sentencepiece

from bro.models.files import PIECES_MODEL, find_model
from bro.models.pieces import Pieces
from bro.settings import BUILTIN_MODEL
from bro.station.services import full_registry

ODD = [
    "",
    "  ",
    "ﬁn\u200b de\n\nligne",
    "a\0b ▁x",
    "日本語のテキストです",
    "𐍈𐍈 a𐍈 🙏🏽",
    "pneumonoultramicroscopicsilicovolcanoconiosis",
]


def test_texts_are_cut_just_as_sentencepiece_cuts_them(builtin_model):
    folder = find_model(BUILTIN_MODEL)
    texts = [*ODD, *(each.text for each in full_registry().tagged_examples()[::100])]
    library = sentencepiece.SentencePieceProcessor(model_file=str(folder / PIECES_MODEL))
    assert list(map(Pieces(folder).encode, texts)) == library.encode(texts)
