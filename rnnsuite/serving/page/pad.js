// The pad that a style is drawn on. Its value is the strokes as JSON: lists of [x, y], with y growing downward.
let strokes = [];
let drawing = false;

const pointOf = (event, pad) => {
  const box = pad.getBoundingClientRect();
  return [Math.round(event.clientX - box.left), Math.round(event.clientY - box.top)];
};
const draw = () => {
  const path = strokes.map((points) => `M${points[0]}L${points.join(" ")}`).join("");
  element.querySelector("path").setAttribute("d", path);
};
const publish = () => {
  props.value = strokes.length ? JSON.stringify(strokes) : "";
  // A new value renders the pad anew, without its ink.
  requestAnimationFrame(draw);
};

element.addEventListener("pointerdown", (event) => {
  const pad = event.target.closest("svg");
  if (!pad) return;
  pad.setPointerCapture(event.pointerId);
  strokes.push([pointOf(event, pad)]);
  drawing = true;
  draw();
});
element.addEventListener("pointermove", (event) => {
  if (!drawing) return;
  strokes.at(-1).push(pointOf(event, element.querySelector("svg")));
  draw();
});
for (const end of ["pointerup", "pointercancel"]) {
  element.addEventListener(end, () => {
    if (drawing) publish();
    drawing = false;
  });
}
element.addEventListener("click", (event) => {
  if (!event.target.closest("button")) return;
  strokes = [];
  publish();
});
