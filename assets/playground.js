// Runs once in each of the playground's gr.HTML components, which supply `element`, `trigger` and `watch`.
const motion = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth";
const openFolds = new Set();
const drafts = new Map(stored("decap-drafts"));
// The part of the page that an action leads to, if not the top of the trace.
const LEADS_TO = { continue: ".answers", weigh: ".words", compare: ".variation", vary: ".varied", expect: ".varied", halt: ".varied", finish: ".varied" };
let entry, state, awaited, submitted;

// A frame may be refused storage. The page works without it.
function stored(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {}
}
function store(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {}
}

function bringUp(part) {
  const top = part?.getBoundingClientRect().top;
  if (top < 0 || top > innerHeight / 2) part.scrollIntoView({ behavior: motion });
}
const showResult = () => bringUp(document.querySelector("#result .trace"));
const fieldsOf = (form) => [...form.querySelectorAll("textarea, input, select")];

async function copy(link) {
  try {
    await navigator.clipboard.writeText(link.href);
    link.textContent = "Copied";
  } catch {
    // Plain http and some frames have no clipboard.
    link.textContent = "Right-click to copy";
  }
  setTimeout(() => (link.textContent = "Copy link"), 2500);
}

// The link takes in whatever has been typed or set in the form since the prompt ran.
function updateLink() {
  const link = element.querySelector("[data-copy]");
  if (!link || !entry) return;
  const { page, query, typed, usual, longest } = JSON.parse(link.dataset.copy);
  const parameters = new URLSearchParams(query.replace(/^\?#?/, ""));
  const boxes = ["prompt", "context", "options"];
  if (entry.prompt?.trim() && boxes.some((name) => (entry[name] ?? "") !== typed?.[name])) {
    for (const name of ["example", "read_as", "people", ...boxes]) parameters.delete(name);
    for (const name of boxes) if (entry[name]) parameters.set(name, entry[name]);
  }
  for (const [name, value] of Object.entries(usual)) {
    if (String(entry[name]) === String(value)) parameters.delete(name);
    else parameters.set(name, entry[name]);
  }
  link.href = page + (String(parameters).length > longest ? "?#" : "?") + parameters;
}

element.addEventListener("click", (event) => {
  const target = event.target.closest("[data-act], [data-jump], [data-present], [data-copy], summary");
  if (!target) return;
  if (target.matches("summary")) {
    const fold = target.parentElement;
    openFolds[fold.open ? "delete" : "add"](fold.dataset.key);
    return;
  }
  event.preventDefault();
  if (target.matches("[data-copy]")) return copy(target);
  if (target.matches("[data-present]")) return document.documentElement.toggleAttribute("data-presenting");
  if (target.matches("[data-jump]")) {
    const panel = element.querySelector(`[data-step="${target.dataset.jump}"]`);
    panel.focus({ preventScroll: true });
    return panel.scrollIntoView({ behavior: motion });
  }
  if (target.ariaPressed === "true") return;
  const form = target.closest("[data-form]");
  const dropped = target.matches("[data-drop]") && target.previousElementSibling;
  const values = form ? fieldsOf(form).filter((field) => field !== dropped) : [target];
  submitted = form?.dataset.form;
  trigger("click", { act: target.dataset.act, value: values.map((field) => field.value).join("\n") });
  // The button may be about to go, and would take the keyboard's place with it.
  element.querySelector(".trace")?.focus({ preventScroll: true });
  awaited = LEADS_TO[target.dataset.act];
  if (!awaited) showResult();
});

// The selection, a whole marked phrase, or the word under the caret: a long CV needs no element for each word.
function chosenWords(target) {
  const selection = getSelection();
  if (!selection.isCollapsed) return String(selection);
  if (target.matches("mark")) return target.textContent;
  if (selection.anchorNode?.parentNode !== target) return "";
  const words = new Intl.Segmenter("en", { granularity: "word" }).segment(selection.anchorNode.textContent);
  const near = [0, 1].map((back) => words.containing(selection.anchorOffset - back));
  return near.find((word) => word?.isWordLike)?.segment.replace(/['’]s$/, "") ?? "";
}

element.addEventListener("click", ({ target }) => {
  const words = target.closest("[data-words]") && chosenWords(target).replace(/\s+/g, " ").trim();
  if (!words) return;
  const [field] = fieldsOf(target.closest("[data-form]"));
  field.value = words;
  field.dispatchEvent(new Event("input", { bubbles: true }));
});

element.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-form] input")) {
    event.target.closest("[data-form]").querySelector(".act").click();
  }
});

element.addEventListener("input", (event) => {
  const form = event.target.closest("[data-form]");
  if (!form) return;
  drafts.set(form.dataset.form, fieldsOf(form).map((field) => field.value));
  store("decap-drafts", [...drafts]);
  form.toggleAttribute("data-edited", true);
});

// Gradio patches the old elements into the new HTML, which closes folds and leaves old text in a box.
watch("value", () => {
  // A draft that was taken is part of the result now. One that was refused stays, to be put right.
  if (submitted && !element.querySelector(".note.error") && drafts.delete(submitted)) store("decap-drafts", [...drafts]);
  submitted = null;
  for (const fold of element.querySelectorAll("details")) fold.open = openFolds.has(fold.dataset.key);
  for (const form of element.querySelectorAll("[data-form]")) {
    const draft = drafts.get(form.dataset.form);
    form.toggleAttribute("data-edited", Boolean(draft));
    fieldsOf(form).forEach((field, i) => {
      const value = draft?.[i] ?? field.defaultValue ?? field.querySelector("[selected]")?.value;
      if (field.value !== value) field.value = value;
    });
  }
  if (awaited && element.querySelector(awaited)) {
    element.querySelector(awaited).focus({ preventScroll: true });
    bringUp(element.querySelector(awaited));
    awaited = null;
  }
  const banner = element.querySelector(".banner");
  if (!banner) return;
  if (banner.dataset.state === "running" && state !== "running") showResult();
  state = banner.dataset.state;
  updateLink();
  markExample();
});

function markExample() {
  const shown = document.querySelector("#result .banner")?.dataset.example;
  for (const button of document.querySelectorAll("#gallery [data-act]")) {
    button.setAttribute("aria-current", shown === button.value);
  }
}
markExample();

if (element.closest("#result")) {
  addEventListener("keydown", ({ key, target }) => {
    const root = document.documentElement;
    if (!root.hasAttribute("data-presenting") || target.matches("input, textarea, select")) return;
    if (key === "Escape") return root.removeAttribute("data-presenting");
    const examples = [...document.querySelectorAll("#gallery [data-act]")];
    const step = { ArrowRight: 1, ArrowLeft: -1 }[key];
    const shown = examples.findIndex((button) => button.ariaCurrent === "true");
    if (step) examples.at((shown + step) % examples.length).click();
  });
  addEventListener("decap-form", ({ detail }) => {
    entry = detail.entry;
    updateLink();
    store("decap-form", { address: location.search + location.hash, ...detail });
  });
}
