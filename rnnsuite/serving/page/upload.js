// Files that are chosen, dropped, pasted or recorded. They stay in the browser, and are sent with each run.
const box = element.querySelector(".upload");
const part = (selector) => box.querySelector(selector);
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
let recorder = null;

box.hold = (files, note = "") => {
  box.files = files;
  const names = files.slice(0, 5).map((file) => file.name);
  if (files.length > 5) names.push(`and ${files.length - 5} more`);
  part(".chosen").replaceChildren(made("p", { textContent: note || names.join(", ") }));
  if (files.length === 1 && /^(image|audio|video)\//.test(files[0].type)) {
    // The server reads more formats than a browser can show.
    const onerror = (event) => event.target.remove();
    const properties = { src: URL.createObjectURL(files[0]), controls: true, alt: files[0].name, onerror };
    part(".chosen").append(made(part(".record") ? "audio" : "img", properties));
  }
  part(".remove").hidden = !files.length;
  if (part(".record")) part(".record").textContent = recorder ? "Stop" : "Record";
};
const change = (files, note) => {
  box.hold(files, note);
  trigger(files.length ? "upload" : "clear");
};
const take = (given) => {
  const files = [...given].slice(0, part("input").multiple ? undefined : 1);
  if (files.reduce((sum, file) => sum + file.size, 0) > props.most_bytes) {
    change([], `That is over the limit of ${props.most_bytes / 1e6} MB. Send less at a time.`);
  } else if (files.length) change(files);
};
const record = async () => {
  if (recorder) return recorder.stop();
  try {
    const microphone = await navigator.mediaDevices.getUserMedia({ audio: true });
    recorder = new MediaRecorder(microphone);
    recorder.ondataavailable = ({ data }) => {
      microphone.getTracks().forEach((track) => track.stop());
      recorder = null;
      take([new File([data], `recording.${data.type.match(/\/(\w+)/)?.[1] ?? "webm"}`, { type: data.type })]);
    };
    recorder.start();
    change([], "Recording…");
  } catch {
    change([], "The microphone cannot be used. Allow it in the browser, which needs localhost or HTTPS for that.");
  }
};

box.addEventListener("change", (event) => {
  take(event.target.files);
  event.target.value = ""; // Or the same file could not be chosen again.
});
box.addEventListener("click", (event) => {
  if (event.target.closest(".record")) record();
  if (event.target.closest(".remove")) change([]);
});
box.addEventListener("dragover", (event) => event.preventDefault());
box.addEventListener("drop", (event) => {
  event.preventDefault();
  take(event.dataTransfer.files);
});
document.addEventListener("paste", ({ clipboardData }) => {
  // Cells that are copied from a spreadsheet come with a picture of themselves.
  if (box.offsetParent && !clipboardData.types.includes("text/plain")) take(clipboardData.files);
});
box.hold([]);
