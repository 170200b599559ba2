"""Two owners of a station never share a chat. One person may have several."""

import pytest

from bro.admin import backup, owners
from bro.errors import InputError
from bro.identity import Identity
from bro.nostr.keys import Keys
from bro.nostr.nip19 import npub
from bro.onboarding import create_owner
from tests.support.home import Home

ADA, COMPANION = Keys.generate(), Keys.generate()
BELL = Identity(ADA, ADA.public, 0).bell_keys
# BRO's keys and the owner's public key, for one owner and then another.
CLASHES = {
    "self mode twice": ((ADA, None), (ADA, None)),
    "a companion twice": ((COMPANION, ADA.public), (COMPANION, ADA.public)),
    "a companion's key in self mode": ((COMPANION, ADA.public), (COMPANION, None)),
    "the keys swapped": ((COMPANION, ADA.public), (ADA, COMPANION.public)),
    "the bell as a companion": ((ADA, None), (BELL, ADA.public)),
    "a companion that is the bell": ((BELL, ADA.public), (ADA, None)),
}


def put(home, name, keys, owner):
    create_owner(home.paths, keys, owner=owner, name=name)


@pytest.mark.parametrize(("first", "second"), CLASHES.values(), ids=CLASHES)
def test_a_clash_is_neither_added_nor_restored(home, phone, tmp_path, first, second):
    put(home.set_up(phone), "ada", *first)
    put(other := Home(tmp_path / "other").set_up(phone), "twin", *second)
    backup.back_up(other.paths, archive := tmp_path / "twin.tar.gz", ["twin"])

    with pytest.raises(InputError, match=r"twin: .* already belongs to the owner ada"):
        owners.add_owner(home.paths, "twin", *second, {})
    with pytest.raises(InputError, match=r"twin: .* already belongs to the owner ada"):
        backup.restore(home.paths, archive, replace=True)
    assert home.paths.owner_names() == ["ada", "main"]
    assert not home.paths.owner_config("twin").exists()


def test_a_backup_that_holds_a_clash_is_restored_one_owner_at_a_time(home, phone, tmp_path):
    put(home.set_up(phone), "twin", Keys(bytes.fromhex(phone.secret)), None)
    backup.back_up(home.paths, archive := tmp_path / "all.tar.gz", ["main", "twin"])
    paths = Home(tmp_path / "other").paths

    with pytest.raises(InputError, match=r"belongs to the owner main.*--owner-name"):
        backup.restore(paths, archive)
    assert paths.owner_names() == []
    assert backup.restore(paths, archive, as_name="main")["owners"] == ["main"]


def test_an_owner_whose_secret_is_out_of_reach_still_counts(home, phone):
    put(home.set_up(phone), "ada", ADA, None)
    (home.paths.owner_folder("ada") / "key").unlink()

    with pytest.raises(InputError, match="already belongs to the owner ada"):
        owners.add_owner(home.paths, "twin", ADA, None, {})
    owners.add_owner(home.paths, "bob", Keys.generate(), None, {})
    assert home.paths.owner_names() == ["ada", "bob", "main"]


async def test_one_person_may_be_two_owners_and_each_message_is_answered_once(home, phone, relay):
    await phone.connect(relay)
    home.set_up(phone, [relay])
    added = await home.bro("owner", "add", "work", "--owner", npub(phone.public), "--yes")
    assert added.code == 0 and "The same person is already main" in added.out
    await home.start()

    sent, chats = [], [seat.bro for seat in owners.seats(home.paths).values()]
    for phone.peer in chats:
        sent += [await phone.send(f"#rec by {form}", form) for form in ("nip04", "nip17")]
    for phone.peer in chats:
        await phone.settle()
    assert [len(phone.replies(each)) for each in sent] == [1, 1, 1, 1]


async def test_a_station_with_a_clash_starts_and_the_doctor_names_it(home, phone, relay):
    await phone.connect(relay)
    home.set_up(phone, [relay])
    put(home, "ada", COMPANION, ADA.public)
    put(home, "twin", ADA, COMPANION.public)
    await home.start()
    assert (await phone.ask("#rec still served")).text.startswith("✅")

    examined = await home.bro("doctor", "--json")
    [finding] = [each for each in examined.json if each["check"] == "owners"]
    assert examined.code == 1 and finding["result"] == "failure"
    assert finding["detail"].startswith("ada: ") and "the owner twin" in finding["detail"]
    assert "bro owner remove ada" in finding["remedy"]


async def test_the_doctor_names_another_owners_damaged_identity(home, phone, relay):
    put(home.set_up(phone, [relay]), "ada", ADA, None)
    (home.paths.owner_folder("ada") / "identity.json").write_text("{")

    found = {each["check"]: each for each in (await home.bro("doctor", "--json")).json}
    assert "ada/identity.json is damaged" in found["owners"]["detail"]
    assert found["settings"]["result"] == "ok"
