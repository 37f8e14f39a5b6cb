"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const figures = all(".figure");
const links = all("nav a");
const views = all("[name=view]", figures[0] ?? document).map((radio) => radio.value);

// --- The controls. The view and the outlines hold for all figures, and the rest for one. ---
const defaults = { view: "", outlines: true, enlarged: {}, splits: {}, unmarked: {} };
const state = { ...defaults, ...history.state?.controls };

function applyControls() {
  document.body.style.setProperty("--view", state.view ? `url(#${state.view})` : "none");
  document.body.classList.toggle("plain", !state.outlines);
  for (const figure of figures) {
    const { key } = figure.dataset;
    const { view, outlines, enlarge } = figure.querySelector(".controls").elements;
    view.value = state.view;
    if (outlines) outlines.checked = state.outlines;
    enlarge.checked = Boolean(state.enlarged[key]);
    figure.classList.toggle("enlarged", enlarge.checked);
    // The arrow keys scroll an enlarged figure once it has the focus.
    for (const plate of all(".plate", figure)) plate.tabIndex = enlarge.checked ? 0 : -1;
    const comparison = figure.querySelector(".comparison");
    if (!comparison) continue;
    const split = state.splits[key] ?? 50;
    comparison.style.setProperty("--split", `${split}%`);
    comparison.querySelector("[type=range]").value = split;
    comparison.querySelector(".marks").checked = !state.unmarked[key];
    comparison.classList.toggle("unmarked", Boolean(state.unmarked[key]));
  }
}

// Enlarging keeps the figure's top edge where it is. If that edge is above the window, as it can be
// under the floating controls, a figure that shrinks is brought back into view.
function enlarge(figure, isEnlarged) {
  const wasAbove = figure.getBoundingClientRect().top < 0;
  state.enlarged[figure.dataset.key] = isEnlarged;
  applyControls();
  const plate = figure.querySelector(".plate").getBoundingClientRect();
  if (wasAbove && plate.bottom < Math.min(plate.height, innerHeight) / 2) figure.scrollIntoView();
}

for (const figure of figures) {
  const { key } = figure.dataset;
  const split = (share) => {
    state.splits[key] = Math.max(0, Math.min(100, Number(share)));
    applyControls();
  };
  figure.addEventListener("input", ({ target }) => {
    if (target.name === "enlarge") return enlarge(figure, target.checked);
    if (target.type === "range") return split(target.value);
    if (target.name === "view") state.view = target.value;
    if (target.name === "outlines") state.outlines = target.checked;
    if (target.matches(".marks")) state.unmarked[key] = !target.checked;
    return applyControls();
  });
  for (const end of all(".slider button", figure)) end.onclick = () => split(end.value);
  for (const wipe of all(".wipe", figure)) {
    wipe.onpointerdown = wipe.onpointermove = (event) => {
      if (event.buttons !== 1 || event.pointerType === "touch") return;
      if (event.type === "pointerdown") wipe.setPointerCapture(event.pointerId);
      const { left, width } = wipe.getBoundingClientRect();
      split((100 * (event.clientX - left)) / width);
    };
  }
}

// A finding, its outlines and their numbers light up together.
for (const part of all("[data-finding]")) {
  const parts = all(`[data-finding="${part.dataset.finding}"]`, part.closest("section"));
  const events = { mouseenter: true, focus: true, mouseleave: false, blur: false };
  for (const [event, isLit] of Object.entries(events)) {
    part.addEventListener(event, () => parts.forEach((each) => each.classList.toggle("lit", isLit)));
  }
}

// --- The figure that is being looked at, and the keys that act on it ---
function currentFigure() {
  const isInView = (figure) => {
    const { top, bottom } = figure.getBoundingClientRect();
    return bottom > 120 && top < innerHeight;
  };
  const focused = document.activeElement?.closest(".figure");
  return focused && isInView(focused) ? focused : (figures.find(isInView) ?? figures[0]);
}

function markCurrent() {
  const current = figures.indexOf(currentFigure());
  links.forEach((link, index) => (link.ariaCurrent = index === current ? "true" : null));
}
addEventListener("scroll", markCurrent, { passive: true });
addEventListener("focusin", markCurrent);

function goTo(figure) {
  figure?.focus({ preventScroll: true });
  figure?.scrollIntoView();
}

addEventListener("keydown", (event) => {
  const figure = currentFigure();
  if (!figure || event.ctrlKey || event.metaKey || event.altKey) return;
  const actions = {
    j: () => goTo(figures[figures.indexOf(figure) + 1]),
    k: () => goTo(figures[figures.indexOf(figure) - 1]),
    v: () => (state.view = views[(views.indexOf(state.view) + 1) % views.length]),
    e: () => enlarge(figure, !state.enlarged[figure.dataset.key]),
    o: () => (state.outlines = !state.outlines),
  };
  actions[event.key]?.();
  if (event.key === "v" || event.key === "o") applyControls();
});

// --- A reload keeps the controls, the focus, and the current figure's place in the window. ---
const focusable = (figure) => [figure, ...all("input, button, .plate", figure)];

function remember() {
  const figure = currentFigure();
  const place = figure && scrollY > 0 ? figure.getBoundingClientRect().top : null;
  const focus = figure && focusable(figure).indexOf(document.activeElement);
  history.scrollRestoration = "manual";
  history.replaceState({ controls: state, key: figure?.dataset.key, place, focus }, "");
}
addEventListener("beforeunload", remember);

applyControls();
const last = figures.find((figure) => figure.dataset.key === history.state?.key);
if (last) {
  const { place, focus } = history.state;
  const restore = () => scrollTo(0, place === null ? 0 : scrollY + last.getBoundingClientRect().top - place);
  restore();
  addEventListener("load", restore); // the browser may have jumped to the address's #fragment
  focusable(last)[focus]?.focus({ preventScroll: true });
}
history.scrollRestoration = "auto";
markCurrent();

// --- Following `watch`. A page on disk may not fetch a file, but it may run one. ---
// edition.js calls this.
function announce(edition) {
  if (edition === document.documentElement.dataset.edition) return;
  remember();
  location.reload();
}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function problemItem({ place, cause, remedy }) {
  const parts = [element("b", "", place), " ", element("span", "cause", cause), element("span", "remedy", remedy)];
  return element("li", "error", element("span", "badge", "✕"), element("div", "", ...parts));
}

// status.js calls this.
const title = document.title;
let shownProblems = "[[],false]";
function showStatus({ problems, isBusy, isOutOfDate }) {
  document.getElementById("busy").hidden = !isBusy;
  const signature = JSON.stringify([problems, isOutOfDate]);
  if (signature === shownProblems) return;
  shownProblems = signature;
  const box = document.getElementById("problems");
  const count = problems.length === 1 ? "1 error" : `${problems.length} errors`;
  box.hidden = !problems.length;
  box.open = true;
  box.querySelector("summary").textContent = `${count} under watch${isOutOfDate ? ": this page is out of date" : ""}`;
  box.querySelector("ul").replaceChildren(...problems.map(problemItem));
  document.title = problems.length ? `✕ ${title}` : title;
  document.body.classList.toggle("out-of-date", isOutOfDate);
  figures.forEach((figure, index) => {
    const { name, script } = figure.dataset;
    const own = problems.filter((problem) => problem.figure === name || (script && problem.file === script));
    const outOfDate = { place: "", cause: "This picture may be out of date.", remedy: "It is updated once the errors are mended." };
    const shown = own.length || !isOutOfDate ? own : [outOfDate];
    figure.querySelector(".problems").replaceChildren(...shown.map(problemItem));
    for (const part of [figure, links[index]]) part.classList.toggle("failing", own.length > 0);
  });
}

function poll() {
  for (const name of ["status.js", "edition.js"]) {
    const script = document.createElement("script");
    script.src = `${name}?${Date.now()}`;
    script.onload = script.onerror = () => script.remove();
    document.head.append(script);
  }
}
poll();
setInterval(poll, 500);
