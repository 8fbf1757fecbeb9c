"""The page, in Chromium."""

import http.server
import importlib.util
import os
import shutil
import threading

import pytest
from conftest import COUNT, HIDE, need
from harness import TOKEN, eventually

NAME = "<img src=x onerror=alert(1)> & co"
SITE = f"""[defaults]
input = "BUSY"
clips = "clips/{{name}}/{{time}}.mp4"
snapshots = "clips/{{name}}/{{time}}.jpg"
clip_before = 1
clip_after = 0.5

[camera.door]  # The front
pipeline = "{COUNT}"

[camera."{NAME}"]
pipeline = "{HIDE},zone=polygon='20 20 100 20 60 80'"
"""


@pytest.fixture(scope="module")
def browser():
    need("FRAMELANE_REQUIRE_BROWSER", "chromium")
    if not importlib.util.find_spec("playwright"):
        (pytest.fail if os.environ.get("FRAMELANE_REQUIRE_BROWSER") else pytest.skip)("playwright is not installed")
    with importlib.import_module("playwright.sync_api").sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[only_loopback])


@pytest.fixture(params=[(1280, 800), (390, 800)], ids=["desktop", "phone"])
def page(browser, request):
    with browser.new_context(viewport=dict(zip(("width", "height"), request.param, strict=True))) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        yield page
        assert not faults


def centre_of(locator):
    locator.scroll_into_view_if_needed()
    box = eventually(locator.bounding_box)
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=5)
    page.mouse.up()


def on_picture(page, x, y):
    return page.evaluate(
        """([x, y]) => {
        const place = new DOMPoint(x, y).matrixTransform(document.querySelector(".live svg").getScreenCTM());
        return [place.x, place.y];
    }""",
        [x, y],
    )


def grip(page, name):
    """Grips are drawn anew with each answer, so a locator's checks would not come to rest."""
    page.wait_for_selector(f'circle[aria-label="{name}"]')
    return page.evaluate(
        """(name) => {
        const box = document.querySelector(`circle[aria-label="${name}"]`).getBoundingClientRect();
        return [box.x + box.width / 2, box.y + box.height / 2];
    }""",
        name,
    )


def holds(locator, condition):
    return eventually(lambda: locator.evaluate(f"(it) => {condition}"))


def test_a_user_logs_in_tunes_and_plays_a_clip_and_it_outlives_a_restart(page, serve):
    site = serve(SITE)
    page.goto(site.url)
    page.get_by_label("Token").fill("wrong")
    page.keyboard.press("Enter")
    page.get_by_text("That is not the token.").wait_for()
    page.get_by_label("Token").fill(TOKEN)
    page.keyboard.press("Enter")
    holds(page.get_by_alt_text("The picture of door"), "it.naturalWidth === 160")
    assert page.locator(".wall .name").all_text_contents() == ["door", NAME]
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.locator("a.screen").first.click()
    drag(page, grip(page, "count corner 1"), on_picture(page, 60, 10))
    eventually(lambda: (site.stage("door", "count")["x1"], site.stage("door", "count")["y1"]) == (60, 10))
    slider = page.locator('input[type="range"][aria-label="count.dead_band"]')
    x, y = centre_of(slider)
    drag(page, (slider.bounding_box()["x"] + 4, y), (x - 0.35 * slider.bounding_box()["width"], y))
    moved = int(slider.input_value())
    assert 2 < moved < 20
    eventually(lambda: site.stage("door", "count")["dead_band"] == moved)

    page.locator("button.event:enabled").last.click()
    holds(page.locator("dialog video"), "it.videoWidth === 160 && it.played.length > 0 && it.currentTime > 0.3")
    page.get_by_role("button", name="Close").click()

    assert site.stop() == 0
    page.get_by_text("The server does not answer").wait_for()
    again = serve(port=site.port)
    page.reload()
    holds(page.locator('input[type="number"][aria-label="count.x1"]'), "it.value === '60'")
    holds(slider, f"it.value === '{moved}'")
    assert "[camera.door]  # The front" in again.text()


def test_a_redacting_camera_offers_only_its_lines_and_zones(page, serve):
    site = serve(SITE)
    page.goto(f"{site.url}/#token={TOKEN}")
    page.locator("a.screen").last.click()
    assert TOKEN not in page.url
    drag(page, grip(page, "zone edge 1"), on_picture(page, 60, 5))
    eventually(lambda: '"zone.polygon" = [20, 20, 60, 5, 100, 20, 60, 80]' in site.text())
    page.mouse.dblclick(*grip(page, "zone corner 1"))
    eventually(lambda: '"zone.polygon" = [60, 5, 100, 20, 60, 80]' in site.text())
    enabled = page.locator(".stages :is(input, select):enabled").evaluate_all("(all) => all.map((it) => it.ariaLabel)")
    assert {key.split(".")[0] for key in enabled} == {"count", "zone"}

    page.get_by_label("zone.polygon").fill("1 2 3")
    page.keyboard.press("Enter")
    page.get_by_text("Not changed: zone: a polygon is").wait_for()


def test_another_sites_page_can_neither_read_nor_change(page, serve):
    site = serve(SITE)
    site.await_state("online")
    page.goto(f"{site.url}/#token={TOKEN}")
    page.locator("a.screen").first.wait_for()
    text = site.text()
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        outcomes = page.evaluate(
            """async ([camera, token]) => {
            const image = Object.assign(new Image(), { src: camera + "/frame.jpg" });
            const body = '{"set": {"count.x1": 9}}';
            const tries = [
                image.decode(),
                fetch(camera, { credentials: "include" }),
                fetch(camera, { method: "PATCH", body, headers: { Authorization: "Bearer " + token } }),
                fetch(camera, { method: "POST", body, mode: "no-cors" }),
            ];
            return (await Promise.allSettled(tries)).map((each) => each.status);
        }""",
            [f"{site.url}/api/cameras/door", TOKEN],
        )
        other.shutdown()
    assert outcomes == ["rejected"] * 4
    assert site.text() == text
