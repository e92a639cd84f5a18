// Draws each element with a `data-map` attribute. Users' text only ever goes into textContent or onto the canvas.
"use strict";

const labelColours = ["#5B3A9E", "#A6A82B", "#B2182B", "#2CC5C9", "#7F4F1E", "#F7A1C4", "#1B5E20", "#4A4A4A"];
const scaleColours = ["#440154", "#472D7B", "#3B528B", "#2C728E", "#21918C", "#28AE80", "#5EC962", "#ADDC30", "#FDE725"];
const plainColour = "#3F7CAC";
const mostTextsInView = 40;
const moveMilliseconds = 600;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

class InteractiveMap {
  constructor(root) {
    this.root = root;
    this.data = JSON.parse(root.dataset.map);
    this.frame = this.data.frames[0];
    this.x = this.frame.x;
    this.y = this.frame.y;
    this.hits = null;
    this.hovered = -1;
    this.view = { x: 0, y: 0, zoom: 1 };
    this.addControls();
    this.canvas = add(root, "canvas", { role: "img" });
    this.addLegend();
    this.note = add(root, "p", { className: "note" });
    this.tip = add(root, "div", { className: "tip", hidden: true });
    this.followPointer();
    new ResizeObserver(() => this.draw()).observe(this.canvas);
    this.show(this.frame);
  }

  addControls() {
    const controls = add(this.root, "div", { className: "controls" });
    this.buttons = this.data.frames.map((frame) =>
      add(controls, "button", { textContent: frame.title, onclick: () => this.show(frame) }));
    const placeholder = this.data.texts ? "Search the texts" : "Search by label or row";
    const field = add(controls, "input", { type: "search", placeholder, ariaLabel: placeholder });
    this.count = add(controls, "output");
    field.oninput = () => this.search(field.value.trim().toLowerCase());
  }

  addLegend() {
    const { keys, scale } = this.data;
    const legend = add(this.root, "div", { className: "legend" });
    const entries = scale
      ? [scale.low, scale.high].map((value) => [this.colourOf(value), `${scale.label} ${+value.toPrecision(3)}`])
      : keys.map((key, index) => [this.colourOf(index), key.label]);
    for (const [colour, label] of entries.length > 1 ? entries.slice(0, 30) : []) {
      const entry = add(legend, "span");
      add(entry, "b", { textContent: "●\u00a0" }).style.color = colour;
      entry.append(label);
      legend.append(" ");
    }
  }

  colourOf(value) {
    const { keys, scale } = this.data;
    if (scale) {
      const share = Math.min(Math.max((value - scale.low) / (scale.high - scale.low) || 0, 0), 1);
      return scaleColours[Math.round(share * (scaleColours.length - 1))];
    }
    return keys[value].colour < 0 ? plainColour : labelColours[keys[value].colour % labelColours.length];
  }

  labelOf(point) {
    const { keys, scale, values } = this.data;
    return scale ? `${scale.label} ${+values[point]?.toPrecision(3)}` : keys[values[point]].label;
  }

  search(words) {
    const { rows, texts } = this.data;
    const matches = (point) =>
      String(rows[point]) === words || `${this.labelOf(point)}\n${texts?.[point] ?? ""}`.toLowerCase().includes(words);
    this.hits = words ? rows.map((row, point) => matches(point)) : null;
    this.count.value = this.hits ? `${this.hits.filter(Boolean).length} of ${rows.length}` : "";
    this.draw();
  }

  // Moves the points from where they are to their places in that frame.
  show(frame) {
    const [fromX, fromY, start] = [this.x, this.y, performance.now()];
    const isStill = frame.x === this.x || matchMedia("(prefers-reduced-motion)").matches;
    this.frame = frame;
    this.buttons.forEach((button, index) => (button.ariaPressed = this.data.frames[index] === frame));
    this.canvas.ariaLabel = `Map of ${frame.title}`;
    this.note.textContent = `${frame.note}. Scroll to zoom, drag to pan, and double-click to reset.` +
      (this.data.texts ? "" : " The texts were left out of this page.");
    const step = () => {
      if (this.frame !== frame) return;
      const time = isStill ? 1 : Math.min((performance.now() - start) / moveMilliseconds, 1);
      const share = time * time * (3 - 2 * time);
      const between = (from, to) => (time < 1 ? to.map((end, point) => from[point] + share * (end - from[point])) : to);
      [this.x, this.y] = [between(fromX, frame.x), between(fromY, frame.y)];
      this.draw();
      if (time < 1) requestAnimationFrame(step);
    };
    step();
  }

  // Pixels for each unit of the data, in which the longer side of a map is 10,000.
  get scale() {
    return (this.view.zoom * Math.min(this.canvas.clientWidth, this.canvas.clientHeight)) / 10800;
  }

  placer() {
    const { scale, view, canvas: { clientWidth, clientHeight } } = this;
    return (x, y) => [clientWidth / 2 + (x - view.x) * scale, clientHeight / 2 - (y - view.y) * scale];
  }

  followPointer() {
    const { canvas, view } = this;
    const shift = (across, down) => Object.assign(view, { x: view.x + across / this.scale, y: view.y - down / this.scale });
    canvas.onpointermove = (event) => {
      if (event.buttons) shift(-event.movementX, -event.movementY);
      this.hover(event.buttons ? null : event);
    };
    canvas.onpointerdown = (event) => this.hover(event);
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && this.hover(null);
    canvas.ondblclick = () => {
      Object.assign(view, { x: 0, y: 0, zoom: 1 });
      this.hover(null);
    };
    canvas.addEventListener("wheel", (event) => {
      event.preventDefault();
      const [across, down] = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
      shift(across, down);
      view.zoom = Math.min(Math.max(view.zoom * 1.002 ** -event.deltaY, 0.5), 500);
      shift(-across, -down);
      this.hover(null);
    }, { passive: false });
  }

  hover(event) {
    const place = this.placer();
    let least = 10;
    this.hovered = -1;
    for (let point = 0; event && point < this.x.length; ++point) {
      const [x, y] = place(this.x[point], this.y[point]);
      const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
      if (distance < least) [least, this.hovered] = [distance, point];
    }
    this.tip.hidden = this.hovered < 0;
    if (this.hovered >= 0) {
      const { rows, texts } = this.data;
      this.tip.textContent = `${this.labelOf(this.hovered)}, row ${rows[this.hovered]}\n${texts?.[this.hovered] ?? ""}`;
      const isLeft = event.offsetX < this.canvas.clientWidth / 2;
      Object.assign(this.tip.style, {
        top: `${this.canvas.offsetTop + event.offsetY + 12}px`,
        left: isLeft ? `${event.offsetX + 12}px` : "",
        right: isLeft ? "" : `${this.canvas.clientWidth - event.offsetX + 12}px`,
      });
    }
    this.draw();
  }

  draw() {
    const { canvas, hits } = this;
    const [width, height, place] = [canvas.clientWidth, canvas.clientHeight, this.placer()];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const context = canvas.getContext("2d");
    context.scale(devicePixelRatio, devicePixelRatio);
    const radius = Math.min(Math.max(0.17 * this.view.zoom * Math.sqrt((width * height) / this.x.length), 1.2), 3.5);
    const inView = [];
    this.x.forEach((across, point) => {
      const [x, y] = place(across, this.y[point]);
      if (x >= 0 && x <= width && y >= 0 && y <= height) inView.push({ point, x, y });
    });
    const isHit = ({ point }) => !hits || hits[point];
    for (const own of [...inView.filter((each) => !isHit(each)), ...inView.filter(isHit)]) {
      context.fillStyle = isHit(own) ? `${this.colourOf(this.data.values[own.point])}d0` : "#9aa0a838";
      context.beginPath();
      context.arc(own.x, own.y, own.point === this.hovered ? 6 : radius + (hits && isHit(own) ? 1 : 0), 0, 2 * Math.PI);
      context.fill();
    }
    if (this.x !== this.frame.x) return;
    const showsTexts = this.data.texts && this.view.zoom > 1 && inView.length <= mostTextsInView;
    this.write(context, showsTexts ? this.textsIn(inView) : this.regionsInView(place), showsTexts ? 400 : 600);
  }

  textsIn(inView) {
    const shortened = (text) => ([...text].length > 48 ? `${[...text].slice(0, 47).join("")}…` : text);
    return inView.map(({ point, x, y }) => ({ x, y: y + 13, text: shortened(this.data.texts[point]) }));
  }

  // The regions of the finest level that has room at this zoom.
  regionsInView(place) {
    const { regions } = this.frame;
    const level = regions.findLast((region) => region.bandwidth * this.scale >= 12) ?? regions[0];
    return regions.filter((region) => region.bandwidth === level.bandwidth).map(({ x, y, text }) => {
      const [across, down] = place(x, y);
      return { x: across, y: down, text };
    });
  }

  // Leaves out each text that would overlap an earlier one.
  write(context, texts, weight) {
    Object.assign(context, { font: `${weight} 12px system-ui, sans-serif`, textAlign: "center", textBaseline: "middle",
      strokeStyle: "#ffffffc8", lineWidth: 15, lineCap: "round", fillStyle: "#1c1f24" });
    this.written = [];
    for (const { x, y, text } of texts) {
      const half = context.measureText(text).width / 2 + 4;
      if (!this.written.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 16)) {
        this.written.push({ x, y, half, text });
        context.stroke(new Path2D(`M ${x - half + 7} ${y} H ${x + half - 7}`));
        context.fillText(text, x, y);
      }
    }
  }
}

for (const root of document.querySelectorAll("[data-map]")) {
  root.map = new InteractiveMap(root);
}
