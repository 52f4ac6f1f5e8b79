// Reads scenarios/ into the gallery, in the order of the file names.

import { readdir, readFile } from "node:fs/promises";
import { parseAllDocuments } from "yaml";

const folder = new URL("../scenarios/", import.meta.url);

export async function readGallery() {
  const names = (await readdir(folder)).filter((name) => name.endsWith(".yaml")).sort();
  return Promise.all(names.map(readExample));
}

/** @param {string} name */
async function readExample(name) {
  const text = await readFile(new URL(name, folder), "utf8");
  const { kind, title, description } = parseAllDocuments(text)[0].toJS();
  if (kind !== "Scenario" || !title || !description) {
    throw new Error(`scenarios/${name} must start with a Scenario with a title and a description`);
  }
  const question = description.slice(0, description.indexOf("?") + 1);
  return { title, question, file: { name, text } };
}
