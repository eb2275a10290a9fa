"""The page, in a real browser."""

import numpy as np
import pytest
from audit.samples import audit_of, compas, counted, drawn

from lemmata.audit.page import write_page
from lemmata.render.files import write_atomically


@pytest.fixture(scope="module")
def compas_page(tmp_path_factory):
    audit = compas(only=("African-American", "Caucasian", "Hispanic"))
    return write_page(audit, tmp_path_factory.mktemp("report")).as_uri()


@pytest.fixture
def page(browser, compas_page):
    browser.goto(compas_page)
    return browser


def shown(page, rate):
    return page.locator(f"[data-rate={rate}]").all_text_contents()


def drag(page, group, share):
    """Takes a group's handle with the mouse, and leaves it this far along the chart."""
    handle, track = (page.locator(selector).nth(group) for selector in (".handle", ".track"))
    handle.hover()
    box = track.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=2)
    page.mouse.up()


def test_dragging_moves_one_threshold_and_reset_brings_it_back(page):
    today = [f"{rate:.1%}" for rate in (641 / 1514, 282 / 1281, 62 / 320)]
    assert shown(page, "fpr") == today

    drag(page, 0, 0.5)
    assert page.locator(".rule").first.text_content() == "Flags all from 6"
    assert shown(page, "disincentive")[0] == "30.6%"
    assert shown(page, "fpr")[1:] == today[1:]
    dot = page.locator("[data-roc='0']")
    assert float(dot.get_attribute("cy")) - float(dot.get_attribute("cx")) == pytest.approx(0.3057, abs=5e-5)

    page.click("#reset")
    assert shown(page, "fpr") == today


def test_a_lock_keeps_its_rate_equal(page):
    for rate, group, share in [
        ("selection_rate", 0, 0.73),
        ("fpr", 1, 0.25),
        ("fnr", 2, 0.55),
        ("ppv", 1, 0.45),
        ("disincentive", 0, 0.85),
    ]:
        page.select_option("#lock", rate)
        before = shown(page, rate)
        drag(page, group, share)
        assert len(set(before)) == len(set(shown(page, rate))) == 1, rate
        assert shown(page, rate) != before


def test_the_lock_finds_the_rule_that_the_optimiser_found(page):
    audit = compas(only=("African-American", "Caucasian"))
    best = audit.parities[1].best["disincentive"].groups
    page.select_option("#lock", "fpr")
    page.locator(".handle").first.press("ArrowRight")
    assert shown(page, "fnr")[:2] == [f"{rule.fnr:.1%}" for rule in best.values()]


def test_a_lock_stops_where_a_group_cannot_follow(page):
    page.select_option("#lock", "disincentive")
    drag(page, 0, 0.5)
    assert shown(page, "disincentive") == ["22.4%"] * 3
    assert "Held at 22.4%" in page.text_content("#lock-status")

    page.select_option("#lock", "ppv")
    drag(page, 0, 0.95)
    assert shown(page, "ppv") == ["68.8%"] * 3  # 11 of the 16 Hispanic defendants with a score of 10


def test_a_lock_says_when_no_thresholds_meet_it(browser, tmp_path):
    audit = audit_of([counted("A", [8, 9], [2, 1]), counted("B", [1, 6], [9, 4])], 2)
    browser.goto(write_page(audit, tmp_path).as_uri())
    browser.select_option("#lock", "ppv")
    assert "No thresholds" in browser.text_content("#lock-status")


def test_continuous_scores_start_at_todays_rates_and_fit_a_phone(browser, tmp_path):
    rng = np.random.default_rng(0)
    audit = audit_of([drawn(f"Group {index}", rng, 500, 1) for index in range(14)], 0.4321)
    browser.set_viewport_size({"width": 360, "height": 700})
    browser.goto(write_page(audit, tmp_path).as_uri())
    assert shown(browser, "fpr") == [f"{profile.rates['fpr'].value:.1%}" for profile in audit.profiles[:12]]
    assert browser.evaluate("document.documentElement.scrollWidth") == 360


def test_names_stay_text(browser, tmp_path):
    names = ['</script><i id="x">', "\"'&amp; {{ 1 + 1 }}"]
    browser.goto(write_page(audit_of([counted(name, [1, 3], [3, 1]) for name in names], 2), tmp_path).as_uri())
    assert browser.locator(".legend li").all_text_contents() == names
    assert browser.locator("#x").count() == 0
    assert shown(browser, "fpr") == ["25.0%", "25.0%"]


def test_a_failed_write_keeps_the_old_page(tmp_path):
    write_atomically(tmp_path / "audit.html", "old")
    with pytest.raises(UnicodeError):
        write_atomically(tmp_path / "audit.html", "\ud800")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
