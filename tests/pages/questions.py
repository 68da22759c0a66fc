"""Operate the predictions and tasks of a page of the site."""

import numpy as np

SUBMIT_JS = """(form, attempts) => attempts.map(attempt => {
    form.querySelectorAll("input").forEach((input, index) => {
        if (input.type === "text") input.value = attempt[index];
        else input.checked = [attempt].flat().includes(input.value);
    });
    form.requestSubmit();
    return form.querySelector(".aiclab-reply").textContent }
)"""


def answer_predictions(page):
    """Choose the first option of every prediction, so that the whole page is visible."""
    for form in page.locator(".aiclab-prediction").all():
        form.get_by_role("button").first.click()


def locate_task(page, name):
    return page.locator(f'.aiclab-task[data-name="{name}"]')


def list_attempts(answer):
    """List attempts at and near the expected value and each likely mistake."""
    rng, values = np.random.default_rng(0), [answer.value, *(v for v, _ in answer.mistakes)]
    if isinstance(answer.value, str):
        return list(answer.choices)
    if isinstance(answer.value, set):
        subsets = [[c for c in answer.choices if rng.random() < 0.4] for _ in range(30)]
        return [list(map(str, value)) for value in values] + subsets
    arrays = [np.ravel(value).astype(float) for value in values]
    arrays += [array.round(decimals) for array in arrays for decimals in range(3)]
    arrays += [arrays[0] + answer.tolerance * rng.normal(size=arrays[0].size) for _ in range(30)]
    return [[float(f"{number:.6g}") + 0.0 for number in a] for a in [*arrays, 100 * arrays[0]]]


def submit_attempts(form, attempts):
    """Submit each attempt, and return the text of each reply."""
    return form.evaluate(SUBMIT_JS, attempts)
