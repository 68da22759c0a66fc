// Fits a slide to the screen. It shrinks no further than MIN_ZOOM; a slide that is still too tall
// is divided into pages, and a page that cannot be divided scrolls.
const [MAX_ZOOM, MIN_ZOOM, ZOOM_STEP] = [1.6, 1.3, 0.05]; // 14 px text is 22 to 18 px at 1280 × 720
const HIDDEN_CLASS = "aiclab-other-page";
const BLOCKS = [
  ".jp-MarkdownCell.jp-mod-rendered .jp-MarkdownOutput > *",
  ".jp-Cell:not(.jp-mod-rendered.jp-MarkdownCell) > .jp-Cell-inputWrapper",
  ".jp-Cell-outputWrapper",
].join();
const MOVES = ".jp-Cell:has(+ .jp-Cell .aic-card) ol";
const SCROLL_CONTAINERS = ".jp-OutputArea-output, .jp-MarkdownOutput, .cm-scroller, div:has(> table)";
const INTERACTIVE = ".aic-card, .aiclab-prediction";
// The pages are chosen to minimise the sum of these costs.
const COST = { page: 10, breakInCell: 4, breakBeforeCode: 2, emptyPage: 6, overflowPerPixel: 0.5 };

const getView = () => document.querySelector(".jp-Deck .jp-WindowedPanel-outer");
const getCell = (block) => block.closest(".jp-Cell");
export const getVisibleCells = () => [...document.querySelectorAll(".jp-Deck .jp-deck-mod-visible")];

function setZoom(zoom) {
  const screenScale = Math.min(innerWidth / 1280, innerHeight / 720);
  document.body.style.setProperty("--aic-slide-zoom", zoom * screenScale);
}

// A heading stays with its text, a list with its lead-in, and a widget with its moves or question.
function computeBreakCost(before, after) {
  if (!before) return 0;
  const isWidgetBoundary = after.querySelector(INTERACTIVE) || before.querySelector(".aic-card");
  const hasLeadIn = after.matches("ol, ul") && !after.matches(MOVES);
  if (isWidgetBoundary || hasLeadIn || before.matches("h1, h2, h3")) return Infinity;
  if (getCell(before) === getCell(after)) return COST.breakInCell;
  return getCell(after).matches(".jp-CodeCell") ? COST.breakBeforeCode : 0;
}

// Return the cheapest division of `blocks` into pages of `height` pixels, by dynamic programming.
function dividePages(blocks, height) {
  const rectangles = blocks.map((block) => block.getBoundingClientRect());
  const best = [{ cost: 0, pages: [] }];
  for (let end = 1; end <= blocks.length; end++) {
    const candidates = best.map(({ cost, pages }, start) => {
      const excess = rectangles[end - 1].bottom - rectangles[start].top - height;
      const fitCost = excess > 0 ? COST.page + excess * COST.overflowPerPixel : COST.emptyPage * (excess / height) ** 2;
      return {
        cost: cost + COST.page + fitCost + computeBreakCost(blocks[start - 1], blocks[start]),
        pages: [...pages, blocks.slice(start, end)],
      };
    });
    best.push(candidates.reduce((a, b) => (b.cost < a.cost ? b : a)));
  }
  return best.at(-1).pages;
}

export class SlideLayout {
  #pages = [];
  #pageIndex = 0;
  #lastCell;
  #isFrozen = false;

  // Keep the current pages while the presenter uses a control, whatever it does to their size.
  freeze() {
    this.#isFrozen = true;
  }

  // Show the page on which `cell` starts, or the last page if `cell` is undefined.
  showPage(cell) {
    this.#paginate();
    this.#selectPage(this.#pages.findIndex((page) => page.map(getCell).includes(cell)));
  }

  // Show the adjacent page of this slide. Return false if there is none.
  turnPage(direction) {
    const index = this.#pageIndex + (direction === "forward" ? 1 : -1);
    if (!this.#pages[index]) return false;
    this.#isFrozen = false;
    this.#selectPage(index);
    return true;
  }

  // Fit the slide again, after its content or the window changed size.
  update() {
    if (!getView()) return;
    const { scrollTop } = getView();
    if (getVisibleCells().at(-1) !== this.#lastCell) return this.showPage(getVisibleCells()[0]);
    if (!this.#isFrozen) this.#paginate();
    this.#selectPage(Math.min(this.#pageIndex, this.#pages.length - 1));
    getView().scrollTop = scrollTop;
  }

  #paginate() {
    const view = getView();
    for (const node of view.querySelectorAll(`.${HIDDEN_CLASS}`)) node.classList.remove(HIDDEN_CLASS);
    setZoom(MIN_ZOOM);
    const blocks = getVisibleCells()
      .flatMap((cell) => [...cell.querySelectorAll(BLOCKS)])
      .filter((block) => block.offsetHeight > 8);
    const { paddingTop, paddingBottom } = getComputedStyle(view);
    const margin = parseFloat(paddingTop) + parseFloat(paddingBottom) + 0.035 * view.clientHeight;
    this.#pages = dividePages(blocks, view.clientHeight - margin);
    this.#lastCell = getVisibleCells().at(-1);
    this.#isFrozen = false;
  }

  #selectPage(index) {
    const page = this.#pages.at(index) ?? [];
    this.#pageIndex = Math.max(this.#pages.indexOf(page), 0);
    for (const block of this.#pages.flat()) {
      block.classList.toggle(HIDDEN_CLASS, !page.includes(block));
      getCell(block)?.classList.toggle(HIDDEN_CLASS, !page.map(getCell).includes(getCell(block)));
    }
    const view = getView();
    const scrollContainers = getVisibleCells().flatMap((cell) => [
      ...cell.querySelectorAll(SCROLL_CONTAINERS),
    ]);
    // A widget fills the width at any zoom, so a higher zoom would only narrow its charts.
    const maxZoom = page.some((block) => block.querySelector(".aic-card")) ? MIN_ZOOM : MAX_ZOOM;
    for (let zoom = maxZoom; zoom > MIN_ZOOM - ZOOM_STEP / 2; zoom -= ZOOM_STEP) {
      setZoom(zoom);
      const isTooWide = scrollContainers.some((node) => node.scrollWidth > node.clientWidth + 2);
      if (!isTooWide && view.scrollHeight <= view.clientHeight) break;
    }
  }
}
