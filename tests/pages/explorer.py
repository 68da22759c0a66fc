"""Helpers that read and operate an explorer on a page, and its expected values for Snotel."""

from playwright.sync_api import expect


def make_row(score, delta, fit, df, weight):
    return {"score": score, "readouts": {"delta": delta, "fit": fit, "df": df, "weight": weight}}


# Greenwood, Intermediate Statistics with R, section 8.13: AIC, Δ, adjusted R², df and weight.
PUBLISHED_ROWS = {
    ("Elevation", "Max.Temp"): make_row(169.7, "0.00", "0.8344", "4", "0.568"),
    ("Elevation", "Max.Temp", "Min.Temp"): make_row(171.1, "1.37", "0.8304", "5", "0.286"),
    ("Elevation",): make_row(173.2, "3.51", "0.7996", "3", "0.098"),
    ("Elevation", "Min.Temp"): make_row(174.6, "4.93", "0.7948", "4", "0.048"),
    ("Min.Temp",): make_row(188.5, "18.79", "0.6106", "3", "< 0.001"),
    ("Max.Temp", "Min.Temp"): make_row(190.3, "20.63", "0.5939", "4", "< 0.001"),
    ("Max.Temp",): make_row(199.0, "29.29", "0.3852", "3", "< 0.001"),
    (): make_row(209.3, "39.55", "0.0000", "2", "< 0.001"),
}


def locate_switch(card, term):
    return card.get_by_role("switch", name=term, exact=True)


def click_button(card, button):
    card.get_by_role("button", name=button, exact=True).click()


def read_enabled_terms(card):
    expect(card.get_by_role("switch").first).to_be_visible()
    return card.get_by_role("switch", checked=True).locator(".aic-name").all_text_contents()


def read_readouts(card):
    script = (
        "nodes => nodes.map(node => [node.dataset.readout, node.querySelector('b').textContent])"
    )
    return dict(card.locator("[data-readout]").evaluate_all(script))


def measure_layout(card):
    """Return the position and size of each element that must not move."""
    return card.evaluate(
        """card => [...card.querySelectorAll(':scope > *, button, .aic-readout')]
        .filter(node => node.checkVisibility()).map(node => {
            const [box, origin] = [node.getBoundingClientRect(), card.getBoundingClientRect()];
            return [box.x - origin.x, box.y - origin.y, box.width, box.height].map(Math.round) })"""
    )
