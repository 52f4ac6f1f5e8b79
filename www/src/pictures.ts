// Puts the engine's SVG in the page, animates it from one drawing to the next, and exports it.

import { save } from "./files";

const GLIDE = { duration: 450, easing: "ease-in-out" };
const PNG_SCALE = 2;
/** What picture.css decides, which a file on its own has to spell out. */
const SHAPE_STYLES = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-opacity",
  "stroke-width",
  "stroke-dasharray",
  "stroke-linecap",
];
const TEXT_STYLES = [
  "fill",
  "font-family",
  "font-size",
  "font-weight",
  "text-anchor",
  "text-decoration",
];

function keyedParts(parent: Element): SVGGElement[] {
  return [...parent.querySelectorAll<SVGGElement>("[data-key]")];
}

function placeOf(part: SVGGElement): string {
  const { e, f } = part.transform.baseVal.getItem(0).matrix;
  return `translate(${e}px, ${f}px)`;
}

export function drawPicture(parent: Element, svg: string): void {
  const before = new Map(keyedParts(parent).map((part) => [part.dataset.key, placeOf(part)]));
  parent.innerHTML = svg;
  if (before.size === 0 || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  for (const part of keyedParts(parent)) {
    const from = before.get(part.dataset.key) ?? before.get(part.dataset.from);
    if (from === undefined) part.animate({ opacity: [0, 1] }, GLIDE);
    else if (from !== placeOf(part)) part.animate({ transform: [from, placeOf(part)] }, GLIDE);
  }
}

export function watchWidth(element: Element, onChange: (width: number) => void): void {
  // A hidden element has no width, so the one around it is measured.
  const column = element.closest(".results") ?? element;
  new ResizeObserver(([{ contentRect }]) => {
    // Drawing changes the height, which must not happen while sizes are being reported.
    requestAnimationFrame(() => onChange(Math.floor(contentRect.width)));
  }).observe(column);
}

/** A hovered part lights up those about the same thing, and Enter or Space clicks one. */
export function listenToPictures(): void {
  addEventListener("mouseover", ({ target }) => {
    if (!(target instanceof Element)) return;
    const subject = target.closest<SVGElement>("[data-subject]")?.dataset.subject;
    for (const part of document.querySelectorAll<SVGElement>(".picture [data-subject]")) {
      part.classList.toggle("hovered", part.dataset.subject === subject);
    }
  });
  addEventListener("keydown", (event) => {
    if (event.target instanceof SVGGElement && ["Enter", " "].includes(event.key)) {
      event.preventDefault();
      event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    }
  });
}

function standingAlone(markup: string): string {
  const holder = document.createElement("div");
  holder.innerHTML = markup;
  document.body.append(holder);
  for (const part of holder.querySelectorAll("rect, path, text")) {
    const style = getComputedStyle(part);
    for (const name of part.localName === "text" ? TEXT_STYLES : SHAPE_STYLES) {
      const longhand = name === "text-decoration" ? "text-decoration-line" : name;
      part.setAttribute(name, style.getPropertyValue(longhand));
    }
  }
  // Unlike the others, browsers do not read this one from an attribute.
  for (const svg of holder.querySelectorAll("svg")) {
    svg.style.fontSizeAdjust = getComputedStyle(svg).fontSizeAdjust;
  }
  holder.remove();
  return new XMLSerializer().serializeToString(holder.children[0]);
}

async function asPng(svg: string): Promise<Blob | null> {
  const image = new Image();
  image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = image.width * PNG_SCALE;
  canvas.height = image.height * PNG_SCALE;
  canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((done) => canvas.toBlob(done));
}

/** The file's name says whether it is to be SVG or PNG. */
export async function exportPicture(markup: string, fileName: string): Promise<void> {
  const svg = standingAlone(markup);
  const file = fileName.endsWith(".png")
    ? await asPng(svg)
    : new Blob([svg], { type: "image/svg+xml" });
  if (file) save(fileName, file);
}
