// Runs once in the casebook's gr.HTML, which supplies `element`, `props`, `server` and `trigger`.
const KEY = "decap-casebook";
let turn = Promise.resolve();
let imported; // The last file, with the cases that it added: another encoding replaces them.

// One action at a time, each on what is stored now, so that neither a quick click nor another tab loses a case.
function act(name, details = {}) {
  return (turn = turn.then(async () => {
    try {
      const reply = await server.act_on_casebook({ act: name, book: localStorage.getItem(KEY), ...details });
      if (reply.book) localStorage.setItem(KEY, reply.book);
      if (name === "import" && reply.added) details.cases = reply.added;
      if (reply.file) save(reply.file);
      props.value = reply.html;
      return reply.message;
    } catch (error) {
      const cause = error instanceof DOMException ? "This browser's storage is full or off." : "The server did not answer.";
      return complain(`The casebook is as it was. ${cause}`);
    }
  }));
}

function complain(message) {
  element.querySelector("[role=status]").textContent = message;
  return message;
}

function save({ name, text }) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

element.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-book]");
  if (!button) return;
  const name = button.dataset.book;
  if (name === "open") {
    trigger("click", { value: button.value });
    document.querySelector("#result").scrollIntoView({ block: "start" });
  } else if (name === "import") element.querySelector("input[type=file]").click();
  else act(name, { cases: button.value ? [JSON.parse(button.value)] : [] });
});

element.addEventListener("change", ({ target }) => {
  if (target.matches("select")) return act("import", Object.assign(imported, { encoding: target.value }));
  const [file, reader] = [target.files[0], new FileReader()];
  if (file.size > props.limit) return complain(`${file.name} is too large: the limit is ${props.limit >> 20} MB.`);
  reader.onloadend = () => {
    act("import", (imported = { name: file.name, content: reader.result?.split(",")[1] ?? "" }));
    target.value = "";
  };
  reader.readAsDataURL(file);
});

// A Keep button stands in the result, and carries its cases with it.
document.addEventListener("click", async ({ target }) => {
  const button = target.closest("[data-keep]");
  if (!button) return;
  const place = button.closest("[data-keeping]");
  const typed = Object.fromEntries([...place.querySelectorAll("[name]")].map((field) => [field.name, field.value]));
  const cases = JSON.parse(button.dataset.keep).map((kept) => ({ ...kept, ...typed }));
  place.querySelector("output").textContent = await act(Object.keys(typed).length ? "keep" : "keep-new", { cases });
});

addEventListener("storage", ({ key }) => key === KEY && act("show"));
try {
  if (localStorage.getItem(KEY)) act("show");
} catch {
  // A frame may be refused storage. Keeping a case then says so.
}
