// Runs once in each of the playground's gr.HTML components, which supply `element`, `trigger` and `watch`.
const motion = matchMedia("(prefers-reduced-motion: reduce)").matches ? "auto" : "smooth";
const openFolds = new Set();
const drafts = new Map(stored("decap-drafts"));
// The part of the page that an action leads to, if not the top of the trace.
const LEADS_TO = { continue: ".answers", weigh: ".words", compare: ".others", swap: ".swap", vary: ".varied", expect: ".varied", halt: ".varied", finish: ".varied" };
let entry, state, awaited, dotPressed, picks;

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
  const { page, query, typed, ran, longest } = JSON.parse(link.dataset.copy);
  const parameters = new URLSearchParams(query.replace(/^\?#?/, ""));
  const boxes = ["prompt", "context", "options"];
  if (entry.prompt?.trim() && boxes.some((name) => (entry[name] ?? "") !== typed?.[name])) {
    for (const name of ["example", "read_as", "people", ...boxes]) parameters.delete(name);
    for (const name of boxes) if (entry[name]) parameters.set(name, entry[name]);
  }
  for (const [name, value] of Object.entries(ran)) {
    if (name in entry && String(entry[name]) !== String(value)) parameters.set(name, entry[name]);
  }
  link.href = page + (String(parameters).length > longest ? "?#" : "?") + parameters;
}

element.addEventListener("click", (event) => {
  // A dot and a phrase open their answer in place.
  const opener = event.target.closest("button[data-row], .phrase");
  if (opener) {
    const { act = "dot", row, method, value = `${row} ${method}` } = opener.dataset;
    dotPressed = act === "dot";
    return trigger("click", { act, value });
  }
  const target = event.target.closest("[data-act], [data-jump], [data-copy], summary");
  if (!target) return;
  if (target.matches("summary")) {
    const fold = target.parentElement;
    openFolds[fold.open ? "delete" : "add"](fold.dataset.key);
    return;
  }
  event.preventDefault();
  if (target.matches("[data-copy]")) return copy(target);
  if (target.matches("[data-jump]")) {
    const panel = element.querySelector(`[data-step="${target.dataset.jump}"]`);
    panel.focus({ preventScroll: true });
    return panel.scrollIntoView({ behavior: motion });
  }
  if (target.ariaPressed === "true") return;
  const form = target.closest("[data-form]");
  const dropped = target.matches("[data-drop]") && target.previousElementSibling;
  const values = form ? fieldsOf(form).filter((field) => field !== dropped) : [target];
  trigger("click", { act: target.dataset.act, value: values.map((field) => field.value).join("\n") });
  // The button may be about to go, and would take the keyboard's place with it.
  element.querySelector(".trace")?.focus({ preventScroll: true });
  awaited = LEADS_TO[target.dataset.act];
  if (!awaited) showResult();
});

element.addEventListener("keydown", (event) => {
  if (event.target.matches(".phrase") && ["Enter", " "].includes(event.key)) {
    event.preventDefault();
    event.target.click();
  }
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
  markDots();
  const banner = element.querySelector(".banner");
  if (!banner) return;
  const busy = (name) => name === "queued" || name === "running";
  if (busy(banner.dataset.state) && !busy(state) && !element.querySelector(".swap")) showResult();
  state = banner.dataset.state;
  updateLink();
  markExample();
});

function markDots() {
  const now = element.querySelector(".others")?.dataset.picks ?? "[]";
  const open = JSON.parse(now).map(String);
  for (const dot of element.querySelectorAll("button[data-row]")) {
    dot.ariaPressed = open.includes(`${dot.dataset.row},${dot.dataset.method}`);
  }
  if (dotPressed && now !== picks) element.querySelector(".picked")?.scrollIntoView({ behavior: motion, block: "nearest" });
  if (now !== picks) dotPressed = false;
  picks = now;
}

function markExample() {
  const shown = document.querySelector("#result .banner")?.dataset.example;
  for (const button of document.querySelectorAll("#gallery [data-act]")) {
    button.setAttribute("aria-current", shown === button.value);
  }
}
markExample();

if (element.closest("#result")) {
  addEventListener("decap-form", ({ detail }) => {
    entry = detail.entry;
    updateLink();
    store("decap-form", { address: location.search + location.hash, ...detail });
  });
}
