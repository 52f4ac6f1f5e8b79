// Reads scenarios/ into the gallery, which src/ui/glue.rs declares.

import { readdir, readFile } from "node:fs/promises";
import { parseAllDocuments } from "yaml";

const folder = new URL("../scenarios/", import.meta.url);

/** Each subject's examples, by the numbers that their files start with. The tour comes first. */
const SUBJECTS = {
  "Start here": [1, 16],
  "Pending pods": [17, 5, 10, 13],
  "Scores, packing and spreading": [6, 36, 7, 8, 9, 18],
  "Profiles and multiPoint": [11, 12, 19],
  "Priority and preemption": [2, 3],
  "Writing plugins": [4, 30, 32],
  "Devices and GPUs": [39, 40, 41],
  "Upgrades and upstream bugs": [33, 34, 35, 37, 38],
};

export async function readGallery() {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".yaml"));
  const order = Object.values(SUBJECTS).flat();
  names.sort((a, b) => order.indexOf(numberOf(a)) - order.indexOf(numberOf(b)));
  return Promise.all(names.map(readExample));
}

/** @param {string} name */
function numberOf(name) {
  return Number.parseInt(name, 10);
}

/** @param {string} name */
async function readExample(name) {
  const text = await readFile(new URL(name, folder), "utf8");
  const { kind, title, description, expect = [] } = parseAllDocuments(text)[0].toJS();
  if (kind !== "Scenario" || !title || !description) {
    throw new Error(`scenarios/${name} must start with a Scenario with a title and a description`);
  }
  const [subject] = Object.entries(SUBJECTS).find(([, it]) => it.includes(numberOf(name))) ?? [];
  if (!subject) throw new Error(`scenarios/${name} needs a subject in www/gallery.js`);
  const question = description.slice(0, description.indexOf("?") + 1);
  return { title, subject, question, expect: expect.map(podAndNodes), file: { name, text } };
}

/** @param {{ pod: string, node: string | string[] | null }} expectation */
function podAndNodes({ pod, node }) {
  return { pod, nodes: [node ?? []].flat() };
}
