"""With a full term in it, each screen can be read by everyone, in a narrow window too."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.web.term import SCREENS, fill


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (360, "dark")])
def test_axe_finds_nothing_serious_and_nothing_scrolls_sideways(page, site, width, scheme):
    assert site.assistant().run("Add my term", fill).ok
    page.set_viewport_size({"width": width, "height": 860})
    page.emulate_media(color_scheme=scheme)
    for path in SCREENS.values():
        assert page.goto(path).ok and "cannot be shown" not in page.inner_text("h1")
        found = Axe().run(page).response["violations"]
        assert [(path, each["id"]) for each in found if each["impact"] in ("serious", "critical")] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
