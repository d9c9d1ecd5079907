// Runs once in the attach button's gr.HTML, which supplies `element`, `props`, `server` and `trigger`.
const asBase64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });

let last; // The files and their text, so that they can be read again in another encoding.

async function read([file, ...others], encoding) {
  if (others.length) return { message: "Attach one file at a time." };
  if (file.size > props.limit) return { message: `${file.name} is too large: the limit is ${props.limit >> 20} MB.` };
  try {
    const reply = await server.read_attachment({ name: file.name, content: await asBase64(file), encoding });
    if (reply) return reply;
  } catch {}
  return { message: `${file.name} could not be sent to the server: attach it again.` };
}

// The form is filled by a second, instant event, so that what is typed during a slow upload stays.
async function attach(files, encoding) {
  if (!files.length) return;
  const button = element.querySelector("button");
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = "Reading…";
  const reply = await read(files, encoding);
  button.textContent = label;
  const before = encoding ? last.text : "";
  last = { files, text: reply.text ?? before };
  trigger("click", { ...reply, before });
}

element.addEventListener("click", ({ target }) => target.matches("button") && element.querySelector("input").click());
element.addEventListener("change", ({ target }) => {
  attach([...target.files]);
  target.value = "";
});
document.addEventListener("change", ({ target }) => target.matches("#problem select") && attach(last.files, target.value));

for (const type of ["dragover", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.target.closest?.("#composer") || !event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    if (type === "drop") attach([...event.dataTransfer.files]);
  });
}
