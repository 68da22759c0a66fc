"""Time the widgets in real JupyterLab, from a click or key press to the frame that shows it.

python -m benchmarks.explorer [--clicks N] [--all-controls]
"""

import argparse
import sys
import time
from functools import partial
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))  # for tests.browser, when run as a file

import aiclab
from tests import controls
from tests.browser import open_chromium, start_lab

CASES = {
    "Snotel, 3 terms": ("snotel_standin", "Snow.Depth ~ Elevation + Min.Temp + Max.Temp"),
    "UScrime, 15 terms": ("uscrime", "Crime ~ ."),
}
EXPLORER_CELL = "import aiclab\ndata = aiclab.load({0!r})\naiclab.explore({1!r}, data)"
# The baseline: refit one model, and draw one small figure.
INTERACT_CELL = """\
import matplotlib.pyplot as plt, statsmodels.api as sm
from ipywidgets import interact
model = aiclab.fit({1!r}, data)
y = data[{1!r}.split(" ~")[0]]

@interact(**dict.fromkeys(model.terms, False))
def refit_model(**included):
    columns = [term for term in included if included[term]]
    fit = sm.OLS(y, data[columns].assign(Intercept=1.0)).fit()
    _, ax = plt.subplots(figsize=(6, 2))
    ax.barh(["AIC"], [-2 * fit.llf])
    ax.barh(["AIC"], [fit.aic + 2 * fit.llf], left=[-2 * fit.llf])
    ax.set_title(f"AIC {{fit.aic:.2f}}, adjusted R² {{fit.rsquared_adj:.4f}}")
    plt.show()
"""
# Starts at the input event. Stops when the frame after the change has been painted.
START_TIMER_JS = """(node, isImage) => {
    const readState = () => isImage ? node.querySelector('img')?.src : node.innerHTML;
    const initialState = readState();
    let start;
    for (const type of ['click', 'keydown', 'change']) {
        addEventListener(type, event => start ??= event.timeStamp, {capture: true, once: true});
    }
    window.latency = new Promise(resolve => {
        const observer = new MutationObserver(async () => {
            if (!start || !readState() || readState() === initialState) return;
            observer.disconnect();
            if (isImage) await node.querySelector('img').decode();
            requestAnimationFrame(() => {
                const {port1, port2} = new MessageChannel();
                port1.onmessage = () => resolve(performance.now() - start);
                port2.postMessage(null);
            });
        });
        observer.observe(node, {subtree: true, childList: true, attributes: true});
        setTimeout(() => { observer.disconnect(); resolve(null) }, 2000);
    }) }"""
WAIT_FOR_ANIMATIONS_JS = """node =>
    Promise.allSettled(node.getAnimations({subtree: true}).map(item => item.finished))"""


def measure_latencies(notebook, target, perform_action, count, is_image=False):
    """Return the milliseconds for each of `count` actions, after one warm-up action."""
    latencies = []
    for _ in range(count + 1):
        target.evaluate(START_TIMER_JS, is_image)
        perform_action()
        latency = notebook.page.evaluate("window.latency")
        notebook.evaluate_expression("None")  # waits for the kernel
        target.evaluate(WAIT_FOR_ANIMATIONS_JS)
        if latency is None:  # the output did not change, as with "Undo" at the start
            break
        latencies.append(latency)
    return latencies[1:] or latencies


def make_click_action(widget, role):
    """Return a function that clicks with an 80 ms press. Timing starts at the release."""
    return lambda: widget.get_by_role(role).first.click(delay=80)


def benchmark_explorer(lab, click_count):
    print("| Explorer | Opens in | Payload | Click to repaint | `interact` | Ratio |")
    print("|---|---|---|---|---|---|")
    for label, (name, formula) in CASES.items():
        data, startup_times = aiclab.load(name), []
        for _ in range(5):
            start = time.perf_counter()
            explorer = aiclab.explore(formula, data)
            explorer._repr_mimebundle_()
            startup_times.append(1000 * (time.perf_counter() - start))
        with lab.open_notebook(
            [cell.format(name, formula) for cell in (EXPLORER_CELL, INTERACT_CELL)]
        ) as notebook:
            card, baseline_output = notebook.locate_widget(), notebook.locate_output(1)
            latency = median(
                measure_latencies(notebook, card, make_click_action(card, "switch"), click_count)
            )
            baseline_latency = median(
                measure_latencies(
                    notebook,
                    baseline_output,
                    make_click_action(baseline_output, "checkbox"),
                    click_count,
                    is_image=True,
                )
            )
        payload_kilobytes = len(explorer._packed_arrays) / 1000
        print(
            f"| {label} | {median(startup_times):.0f} ms | {payload_kilobytes:,.1f} kB "
            f"| {latency:.0f} ms | {baseline_latency:.0f} ms | {baseline_latency / latency:.1f}× |"
        )


def benchmark_lesson_controls(lab, click_count, control_count):
    """Time the first `control_count` controls of each widget, or all if it is None."""
    print("\n| Widget | Control | Median | Slowest |\n|---|---|---|---|")
    names = controls.list_lesson_widgets()
    with lab.open_notebook(controls.build_widget_cells(names)) as notebook:
        for index, name in enumerate(names):
            card = notebook.locate_output(index).locator(".aic-card").first
            for control in controls.find_controls(card)[:control_count]:
                label = control.inner_text().strip().split("\n")[0]
                latencies = measure_latencies(
                    notebook,
                    controls.find_output(card),
                    partial(controls.operate_control, control),
                    click_count,
                )
                cells = [
                    f"{statistic(latencies):.0f} ms" if latencies else "no change"
                    for statistic in (median, max)
                ]
                print(f"| {name} | {label} | {' | '.join(cells)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--clicks",
        dest="click_count",
        metavar="N",
        type=int,
        default=12,
        help="a quarter as many for lessons",
    )
    parser.add_argument("--all-controls", action="store_true", help="not only each widget's first")
    options = parser.parse_args()
    with open_chromium() as browser, start_lab(browser) as lab:
        benchmark_explorer(lab, options.click_count)
        control_count = None if options.all_controls else 1
        benchmark_lesson_controls(lab, max(1, options.click_count // 4), control_count)
