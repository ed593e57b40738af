// A model's tab: it sends each run to the server, and shows what comes back. Gradio's events call `shown.tab`.
// They do not carry the runs, since Gradio can lose an event that begins just as another ends.
const shown = element.querySelector(".shown");
const source = () => element.closest("[role=tabpanel]").querySelector(".upload");
const NO_ANSWER = "The server does not answer. Check that it is running, and try again.";
// A control that is dragged or typed in changes many times, of which only the last is worth a run.
const MILLISECONDS_TO_SETTLE = 200;
let current = new AbortController();
let hasAsked = false;
let turns = []; // of a conversation: each text, and whether it is the visitor's
let token = null; // of the result that the server keeps for downloads

const paragraph = (textContent, className) => Object.assign(document.createElement("p"), { textContent, className });
const fault = (text) => Object.assign(paragraph(text, "fault"), { role: "alert" }).outerHTML;
const show = (html) => {
  const said = source().files.length ? [] : turns;
  shown.innerHTML = said.map(([text, isOwn]) => paragraph(text, isOwn ? "turn own" : "turn").outerHTML).join("") + html;
};
// A message may name a control that is folded away.
const unfold = () => {
  const said = [...shown.querySelectorAll(".fault, .notice")].map((each) => each.textContent).join(" ");
  for (const group of element.closest("[role=tabpanel]").querySelectorAll(".group")) {
    const isNamed = [...group.classList].some((name) => said.includes(`“${decodeURIComponent(name)}”`));
    if (isNamed) group.querySelector("button:not(.open).label-wrap")?.click();
  }
};
const drop = () => {
  current.abort();
  current = new AbortController();
  show("");
};

const send = async (request, signal) => {
  const body = new FormData();
  body.append("request", new Blob([JSON.stringify(request)]));
  for (const file of source().files) body.append("files", file);
  const answer = await fetch(`runs/${props.number}`, { method: "POST", body, signal });
  if (!answer.ok) return show(fault((await answer.json()).detail));
  const reader = answer.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done && !signal.aborted; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const update of lines.map((line) => JSON.parse(line))) {
      if (update.reply !== undefined) turns.push([update.reply, false]);
      token = update.token ?? token;
      show(update.html);
      unfold();
    }
  }
};

const run = async (asked, text, values) => {
  const hasFiles = source().files.length > 0;
  const isTurn = props.takes_turns && !hasFiles;
  hasAsked ||= asked && !hasFiles;
  if (isTurn && asked && text.trim()) turns.push([text, true]);
  drop();
  if (isTurn ? !turns.at(-1)?.[1] : !(hasFiles || text || hasAsked)) return;
  const { signal } = current;
  show('<progress aria-label="Working"></progress>');
  if (asked && shown.getBoundingClientRect().top > innerHeight * 0.7) element.scrollIntoView({ behavior: "smooth" });
  await new Promise((resolve) => setTimeout(resolve, asked ? 0 : MILLISECONDS_TO_SETTLE));
  try {
    await send({ text, turns: isTurn ? turns.map(([each]) => each) : [], values, replaces: token }, signal);
  } catch {
    if (!signal.aborted) show(fault(NO_ANSWER));
  }
};

shown.tab = {
  // Returns what the text box is to hold.
  run(asked, text, ...values) {
    run(asked, text ?? "", values);
    return props.takes_turns && asked && !source().files.length ? "" : text;
  },
  clear() {
    hasAsked = false;
    drop();
  },
  startAgain() {
    turns = [];
    drop();
  },
  async hold(name, address) {
    const content = address && (await (await fetch(address)).blob());
    source().hold(content ? [new File([content], name, { type: content.type })] : []);
  },
};

// A file goes before the text, so typing puts it away.
document.addEventListener("input", (event) => {
  if (!event.target.closest(`#text-${props.number}`) || !source().files.length) return;
  source().hold([]);
  drop();
});
shown.addEventListener("click", async (event) => {
  const link = event.target.closest(".downloads a");
  if (!link) return;
  event.preventDefault();
  const note = link.parentElement.querySelector("output");
  note.textContent = "Preparing the file…";
  try {
    const answer = await fetch(link.href);
    if (answer.ok) {
      const download = decodeURIComponent(answer.headers.get("content-disposition").split("''")[1]);
      Object.assign(document.createElement("a"), { href: URL.createObjectURL(await answer.blob()), download }).click();
    }
    note.textContent = answer.ok ? "" : (await answer.json()).detail;
  } catch {
    note.textContent = NO_ANSWER;
  }
});
