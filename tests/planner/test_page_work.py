"""The page keeps its user's work, and never passes an old answer off as the current one."""

import json
import shutil

import pytest
from playwright.async_api import expect

from bro_handlers.planner import view
from bro_handlers.planner.proofs import audit, solve
from bro_handlers.planner.reading import example_text
from tests.planner.cases import BACKUP_YAML, example, failed_upgrade, saga, switches, tallied
from tests.planner.firefox import firefox
from tests.planner.test_page import edit, look
from tests.support.relays import eventually

pytestmark = pytest.mark.asyncio(loop_scope="module")

CHARGE = example_text("double-charge")
DEARER = CHARGE.replace('"cost": 3', '"cost": 7')


async def opened(page, site):
    await page.goto(site)
    await expect(page.locator("#verdict")).to_have_class("plan_found")
    await page.click("#editor > summary")
    return page.locator("#verdict")


async def exported(page):
    async with page.expect_download() as download:
        await page.click("#export")
    return json.loads((await (await download.value).path()).read_text())


async def after_the_caret(page):
    return await page.evaluate(
        "document.activeElement.value.slice(document.activeElement.selectionStart)"
    )


@pytest.fixture
def searches(monkeypatch):
    """The texts that the server is working on."""
    running, plan = [], view.plan

    def tracked(question, *rest):
        running.append(question.text)
        try:
            return plan(question, *rest)
        finally:
            running.remove(question.text)

    monkeypatch.setattr(view, "plan", tracked)
    return running


async def test_a_draft_is_kept_and_marked(page, site):
    verdict = await opened(page, site)
    await page.fill("#text", DEARER)
    await page.select_option("#case", "deployment")
    await expect(page.locator("#draft")).to_be_hidden()
    await page.select_option("#case", label="double-charge • draft")
    await page.select_option("#lang", "es")
    await page.reload()
    await expect(page.locator("#text")).to_have_value(DEARER)
    await expect(page.locator("#draft")).to_have_text("borrador")
    await expect(verdict).to_contain_text("peor caso: 17")

    await page.click("#discard")
    await expect(verdict).to_contain_text("peor caso: 9")
    await page.get_by_role("button", name="Recuperarlo").click()
    await expect(page.locator("#text")).to_have_value(DEARER)


async def test_a_draft_that_the_browser_refuses_is_kept_for_now_with_a_warning(page, site):
    await opened(page, site)
    await page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    await page.fill("#text", DEARER)
    await expect(page.locator("#unsaved")).to_be_visible()
    await page.select_option("#case", "deployment")
    await page.select_option("#case", "double-charge")
    await expect(page.locator("#text")).to_have_value(DEARER)


async def test_nothing_stale_is_exported(page, site, tmp_path):
    verdict, export = await opened(page, site), page.locator("#export")
    await page.fill("#text", DEARER)
    await expect(verdict).to_have_class("stale")
    await expect(export).to_be_disabled()
    await look(page, tmp_path / "stale.png")
    await page.fill("#text", CHARGE)
    await expect(export).to_be_enabled()

    held = []
    await page.route("**/solve", lambda route: held.append(route))
    await edit(page, DEARER)
    await expect(verdict).to_have_class("solving")
    await expect(export).to_be_disabled()
    await page.fill("#text", CHARGE)
    await eventually(lambda: held)
    await held[0].continue_()
    await expect(verdict).to_have_class("stale")
    await page.fill("#text", DEARER)
    assert audit(await exported(page))["worst_case_cost"] == 17


async def test_abandoned_searches_stop_and_one_can_be_cancelled(page, site, searches):
    verdict, hard = await opened(page, site), json.dumps(tallied(10))
    await edit(page, hard)
    for _ in range(3):
        await eventually(lambda: searches)
        await page.click("#solve")
    await page.select_option("#case", "deployment")
    await expect(verdict).to_contain_text("Worst cost: 15")
    await eventually(lambda: not searches)

    await page.select_option("#case", "double-charge")
    await eventually(lambda: searches == [hard])
    await page.click("#cancel")
    await expect(verdict).to_contain_text("Search cancelled")
    await eventually(lambda: not searches)


async def test_one_world_of_4096_is_found(page, site, tmp_path):
    await opened(page, site)
    await edit(page, json.dumps(switches(12)))
    await expect(page.locator("#count")).to_have_text("4096", timeout=120_000)
    heading = page.locator("#replay-heading")
    await page.click("#worst")
    await expect(heading).to_have_text("Replay · World 4096")
    await page.fill("#number", "3000")
    await page.press("#number", "Enter")
    await expect(page.locator(".world[aria-pressed=true]")).to_contain_text("World 3000")
    for fact in range(12):
        await page.select_option(f"#filters [name=s{fact:02}]", "true" if fact == 0 else "false")
    await expect(page.locator("#count")).to_have_text("1 of 4096")
    await expect(heading).to_have_text("Replay · World 2049")
    await look(page, tmp_path / "finder.png")


async def test_a_world_is_replayed_step_by_step(page, site):
    await opened(page, site)
    await expect(page.locator("#trace li").last).to_have_text("charge_card unknown, 50%")
    await expect(page.locator("#goal")).to_contain_text("booking ≠ pending")
    await page.get_by_role("button", name="World 3").click()
    await expect(page.locator("#next")).to_be_in_viewport()
    await expect(page.locator(".world").last).to_be_in_viewport()
    await expect(page.locator("#aim .missed")).to_have_count(3)
    await page.click("#next")
    await expect(page.locator("#current")).to_contain_text("→ charges = 2")
    await page.keyboard.press("ArrowRight")
    await expect(page.locator("#progress")).to_have_text("Step 2 of 5 · cost so far 4")
    await expect(page.locator("#state .changed")).to_have_text("charges = 2 → 1")
    await page.click("#end")
    await expect(page.locator("#aim .met")).to_have_count(3)
    await page.click("#previous")
    await expect(page.locator("#aim .missed")).to_have_text("✗ seat = free")


async def test_a_fault_takes_the_caret_to_its_place(page, site, tmp_path):
    verdict = await opened(page, site)
    for text, line, rest in [
        (
            CHARGE.replace("A concert", "🎫").replace('"cost": 3,', '"cost": 3'),
            23,
            '"pre": {"charges"',
        ),
        (
            CHARGE.replace('"goal": {', '"goal": {"🎫": 1, "seat": 1, '),
            30,
            '"seat": "free", "booking": {',
        ),
        (BACKUP_YAML.replace("cost: 60", "cots: 60"), 15, "cots: 60"),
    ]:
        await edit(page, text)
        await expect(verdict).to_contain_text(f"At line {line},")
        assert (await after_the_caret(page)).startswith(rest)
        await expect(page.locator("#fault")).to_be_in_viewport()
    await expect(page.locator("#numbers")).to_contain_text("14\n15")
    await look(page, tmp_path / "fault.png")


async def test_a_proof_or_a_file_opens_as_its_case(page, site, tmp_path):
    verdict, notice = await opened(page, site), page.locator("#notice")
    await page.fill("#text", DEARER)
    proof = solve(example("deployment"), objective="expected")
    await page.fill("#text", json.dumps(proof))
    await expect(notice).to_contain_text("The proof holds")
    await expect(verdict).to_contain_text("Expected cost: 7.25, the proven minimum")
    assert json.loads(await page.input_value("#text")) == example("deployment")

    (lie := tmp_path / "lie.json").write_text(json.dumps(proof | {"expected_cost": 1}))
    await page.set_input_files("#file", lie)
    await expect(notice).to_contain_text("Rejected. expected_cost")

    (file := tmp_path / "night.yaml").write_text(
        BACKUP_YAML.replace("0.1", "1.0"), "utf-16", newline="\r\n"
    )
    await page.set_input_files("#file", file)
    await expect(verdict).to_contain_text("Expected cost: 61")
    assert audit(await exported(page))["valid"]
    await page.reload()
    await expect(page.locator("#about")).to_contain_text("Migration died")
    await page.select_option("#case", "double-charge")
    await expect(page.locator("#text")).to_have_value(DEARER)


async def test_an_observation_that_is_off_is_named(page, site):
    verdict = await opened(page, site)
    await page.get_by_label("count_charges").uncheck()
    await expect(verdict).to_contain_text("count_charges would separate these worlds")
    await page.get_by_role("button", name="Switch it on").click()
    await expect(page.get_by_label("count_charges")).to_be_checked()

    await page.select_option("#case", "deployment")
    await page.get_by_label("inspect_cluster").uncheck()
    await expect(verdict).to_contain_text("Switched off: inspect_cluster")
    proof = await exported(page)
    assert audit(proof)["switched_off"] == ["inspect_cluster"]
    await page.evaluate("document.getElementById('editor').open = true")
    await page.fill("#text", json.dumps(proof))
    await expect(page.locator("#notice")).to_contain_text("switched off: inspect_cluster")
    await expect(page.get_by_label("inspect_cluster")).not_to_be_checked()


@pytest.mark.parametrize("page", ["fr-CA"], indirect=True)
async def test_it_speaks_the_browsers_language(page, site):
    verdict = await opened(page, site)
    await expect(verdict).to_contain_text("Coût au pire : 9")
    await expect(page.locator("#about")).to_contain_text("La place a été retenue")
    await edit(page, '{"title": "x"\n"goal": 1}')
    await expect(verdict).to_contain_text(
        "À la ligne 2, colonne 1 : JSON invalide : il manque une virgule"
    )


async def test_the_other_plan_is_one_press_away(page, site, tmp_path):
    verdict = await opened(page, site)
    await edit(page, json.dumps(failed_upgrade(), indent=1))
    await page.get_by_role("button", name="See that plan").click()
    await expect(verdict).to_contain_text("Expected cost: 21.75, the proven minimum")
    await page.click("#likeliest")
    await look(page, tmp_path / "average.png")
    assert (await exported(page))["objective"] == "expected"


BROKEN_WORDS = """() => {
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  const broken = [];
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/[a-z]+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const boxes = [...range.getClientRects()];
      if (boxes.length > 1 || boxes.some((box) => box.right > innerWidth)) broken.push(word[0]);
    }
  }
  return broken;
}"""


async def test_long_names_and_a_deep_tree_fit_a_phone(page, site, tmp_path):
    await page.set_viewport_size({"width": 360, "height": 740})
    await opened(page, site)
    case = saga(10)
    for call in case["trace"]:
        call["probability"] = 0.1
    name = "payment_gateway.authorization_acknowledged_downstream"
    await edit(page, json.dumps(case).replace("s0", f"{name}_"))
    await page.select_option("#objective", "expected")
    await expect(page.locator("#count")).to_have_text("11")
    await page.click("#worst")
    await expect(page.locator("#tree .taken > li > .observe")).to_have_count(10)
    assert await page.evaluate(BROKEN_WORDS) == []
    assert (await page.locator("#tree .taken").last.bounding_box())["width"] > 260
    await look(page, tmp_path / "phone.png")


@pytest.mark.heavy
async def test_editing_export_and_verification_in_firefox(site, tmp_path):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("firefox is not installed")
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(tmp_path),
        "intl.accept_languages": "es",
    }
    async with firefox(program, tmp_path / "profile", preferences) as tab:
        await tab.goto(site)
        await tab.wait_for("#verdict", "peor caso: 9")
        await tab.click("#editor > summary")
        await tab.click("#text")
        cost = (await tab.value("#text", "value")).index('"cost": 3') + len('"cost": 3')
        await tab.value("#text", f"setSelectionRange({cost}, {cost})")
        await tab.type("x")
        await tab.wait_for("#heading", "Desactualizado")
        assert await tab.value("#export", "disabled")
        await tab.click("#solve")
        await tab.wait_for("#verdict", "En la línea 23")
        assert await tab.value("#text", "selectionStart") == cost
        await tab.type("\ue0170")  # Delete, then 0

        await tab.goto(site)
        await tab.wait_for("#verdict", "peor caso: 63")
        await tab.wait_for("#case", "double-charge • borrador")
        await tab.click("#export")
        await eventually(
            lambda: [f for f in tmp_path.glob("proof-*.json") if f.read_text().endswith("}")]
        )
        [file] = tmp_path.glob("proof-*.json")
        assert audit(json.loads(file.read_text()))["worst_case_cost"] == 63

        await tab.choose_file("#file", file)
        await tab.wait_for("#notice", "La prueba es válida")
        assert tab.errors == []
