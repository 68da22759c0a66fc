"""Present lessons, take a screenshot of each slide, and list those that break a rule.

python -m tests.slides NOTEBOOK... OUTPUT_DIRECTORY [--dark]
"""

import argparse
import sys
from pathlib import Path

from tests.browser import CURRENT_PANEL_JS, open_chromium, start_lab
from tests.controls import find_enabled_inputs

SCREEN_SIZE = (1280, 720)
MIN_FONT_PIXELS = 18
DISPLAYED_CELLS = ".jp-Deck .jp-deck-mod-visible:not(.aiclab-other-page)"
MEASURE_SLIDE_JS = """selector => {
    const deck = document.querySelector('.jp-Deck');
    const view = deck.querySelector('.jp-WindowedPanel-outer');
    const cells = [...deck.querySelectorAll('.jp-Cell')];
    const displayed = [...document.querySelectorAll(selector)];
    const nodes = displayed.flatMap(cell => [...cell.querySelectorAll('*')])
        .filter(node => node.checkVisibility({visibilityProperty: true}));
    // Matplotlib's labels are 10 points at 100 pixels per inch.
    const images = nodes.filter(node => node.matches('.jp-RenderedImage img')).map(node =>
        [node.getBoundingClientRect().width / node.naturalWidth * 1000 / 72, 'a plot label']);
    const clipped = nodes.filter(node => node.clientWidth > 1
        && node.scrollWidth > node.clientWidth + 2
        && getComputedStyle(node).overflowX !== 'visible' && !node.closest('mjx-container'));
    const texts = nodes
        .filter(node => !node.closest('sub, sup, mjx-container, title'))
        .filter(node => [...node.childNodes].some(c => c.nodeType === 3 && c.data.trim()))
        .map(node => {
            const svg = node.ownerSVGElement, width = svg?.viewBox.baseVal?.width;
            const scale = width ? svg.getBoundingClientRect().width / width : node.currentCSSZoom;
            return [scale * parseFloat(getComputedStyle(node).fontSize), node.textContent];
        }).concat(images).sort((a, b) => a[0] - b[0]);
    return {
        cells: displayed.map(cell => cells.indexOf(cell)),
        font_pixels: texts[0]?.[0] ?? Infinity,
        smallest_text: texts[0]?.[1].slice(0, 30),
        clipped_texts: clipped.map(node => node.textContent.slice(0, 40)),
        overflow: Math.max(view.scrollHeight - view.clientHeight,
                           Math.round(view.getBoundingClientRect().right - innerWidth)),
        text: displayed.map(cell => cell.innerText).join(' ').trim().replace(/\\s+/g, ' '),
        has_widget: displayed.some(cell => cell.querySelector('.aic-card')?.checkVisibility()),
    } }"""
LIST_PRESENTED_CELLS_JS = f"""[...{CURRENT_PANEL_JS}.model.cells].flatMap((cell, index) =>
    cell.getMetadata('slideshow')?.slide_type === 'skip' ? [] : index)"""


def start_presentation(notebook):
    """Press the Present button, and wait for the cells to run."""
    page = notebook.page
    page.locator('[data-command="aiclab:present"]').click()
    page.locator(DISPLAYED_CELLS).first.wait_for()
    cells = f"[...{CURRENT_PANEL_JS}.model.cells]"
    page.wait_for_function(f"{cells}.some(cell => cell.executionCount)")
    notebook.wait_until_idle()


def measure_slide(page):
    """Measure the displayed slide, once it has been laid out."""
    page.evaluate("async () => { for (let n = 2; n--;) await new Promise(requestAnimationFrame) }")
    return page.evaluate(MEASURE_SLIDE_JS, DISPLAYED_CELLS)


def measure_slides(page):
    """Measure each step of the deck in turn, moving on with the right arrow key."""
    previous_position = None
    while True:
        slide = measure_slide(page)
        if (slide["cells"], slide["text"]) == previous_position:
            return
        yield slide
        slide = measure_slide(page)  # the caller may have changed it
        previous_position = slide["cells"], slide["text"]
        page.keyboard.press("ArrowRight")


def measure_opened_slide(page):
    """Measure the slide with every folded part open. Moving on closes them."""
    details = page.locator(f"{DISPLAYED_CELLS} details")
    page.locator(DISPLAYED_CELLS).first.dispatch_event("pointerdown")
    details.evaluate_all("nodes => nodes.forEach(node => node.open = true)")
    return measure_slide(page)


def list_faults(slide):
    faults = []
    if slide["font_pixels"] < MIN_FONT_PIXELS:
        faults.append("{smallest_text!r} is {font_pixels:.1f} px".format(**slide))
    if slide["overflow"] > 0:
        faults.append(f"{slide['overflow']} px must be scrolled")
    return faults + [f"{text!r} is cut off" for text in slide["clipped_texts"]]


def click_widget(page):
    """Click a control of the displayed widget, and open an explorer's second view."""
    card = page.locator(f"{DISPLAYED_CELLS} .aic-card").first
    # An open drop-down list receives the keys before the page does.
    find_enabled_inputs(card).and_(card.locator(":not(select)")).first.click()
    if card.evaluate("card => card.matches('.aic-explorer')"):
        for name in ["Full", "Best", "Data and clicks"]:
            card.get_by_role("button", name=name, exact=True).click()


def review_lesson(notebook, output_directory):
    """Save and check each slide of an open `notebook`. Return the number of faults."""
    output_directory.mkdir(parents=True, exist_ok=True)
    page, fault_count = notebook.page, 0
    start_presentation(notebook)
    unseen_cells = set(page.evaluate(LIST_PRESENTED_CELLS_JS))
    for slide_count, slide in enumerate(measure_slides(page), 1):
        page.screenshot(path=(path := output_directory / f"{slide_count:02}.png"))
        faults = list_faults(slide)
        if slide["has_widget"]:
            click_widget(page)
            notebook.wait_until_idle()
            faults += list_faults(measure_slide(page))
            page.screenshot(path=path.with_stem(f"{path.stem}-clicked"))
        if page.locator(f"{DISPLAYED_CELLS} details").count():  # an opened slide may scroll
            faults += list_faults(measure_opened_slide(page) | {"overflow": 0})
        if faults:
            print(
                f"{path} (cells {slide['cells']}): {'; '.join(dict.fromkeys(faults))}", flush=True
            )
        fault_count += len(faults)
        unseen_cells -= set(slide["cells"])
    if unseen_cells:
        print(f"{output_directory}: cells {sorted(unseen_cells)} were skipped", flush=True)
        fault_count += 1
    print(f"{output_directory}: {slide_count} slides, {fault_count} faults.", flush=True)
    return fault_count


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("notebooks", type=Path, nargs="+")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--dark", action="store_true", help="use JupyterLab's dark theme")
    options = parser.parse_args()
    fault_count = 0
    with open_chromium() as browser, start_lab(browser) as lab:
        for path in options.notebooks:
            with lab.open_notebook(
                path, dark=options.dark, size=SCREEN_SIZE, default_windowing=True, run_cells=False
            ) as notebook:
                fault_count += review_lesson(notebook, options.output_directory / path.stem)
    sys.exit(bool(fault_count))


if __name__ == "__main__":
    main()
