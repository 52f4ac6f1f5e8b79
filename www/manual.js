// Renders docs/ as the site's manual: static pages with no script.

import { readdir, readFile } from "node:fs/promises";
import { posix } from "node:path";
import { Marked, Renderer } from "marked";
import { getHeadingList, gfmHeadingId } from "marked-gfm-heading-id";

/** @typedef {import("marked").Tokens.Table} Table */
/** @typedef {{ name: string, title: string, body: string, sections: string[] }} Page */

const docs = new URL("../docs/", import.meta.url);
const POLICY = "default-src 'none'; style-src 'self'; img-src 'self' data:; base-uri 'none'";

/**
 * The manual's files, by their paths in the site.
 * @param {string} style
 * @returns {Promise<Map<string, string | Buffer>>}
 */
export async function renderManual(style) {
  const subjects = await readSubjects();
  const unlisted = (await readdir(docs)).filter((name) => name.endsWith(".md")).sort();
  /** @type {Set<string>} */
  const pictures = new Set();
  const pages = [];
  for (const name of new Set([...subjects.keys(), ...unlisted])) {
    pages.push(render(name, await readFile(new URL(name, docs), "utf8"), pictures));
  }
  const rows = pages.map(
    ({ name, title }) => `| [${title}](${name}) | ${subjects.get(name) ?? ""} |`,
  );
  const contents = ["# Manual", "| Page | Subject |", "| --- | --- |", ...rows].join("\n");

  const app = await readFile(new URL("index.html", import.meta.url), "utf8");
  const icon = app.match(/<link rel="icon".*>/)?.[0] ?? "";
  /** @type {Map<string, string | Buffer>} */
  const files = new Map([["manual/manual.css", style]]);
  for (const page of [render("index.md", contents, pictures), ...pages]) {
    files.set(`manual/${inSite(page.name)}`, frame(page, pages, icon));
  }
  for (const path of pictures) files.set(`manual/${path}`, await readFile(new URL(path, docs)));
  return files;
}

/** The README's table of the manual gives the pages their order and their subjects. */
async function readSubjects() {
  const readme = new Marked().lexer(await readFile(new URL("../README.md", docs), "utf8"));
  const tables = /** @type {Table[]} */ (readme.filter(({ type }) => type === "table"));
  /** @type {Map<string, string>} */
  const subjects = new Map();
  for (const [page, subject] of tables.flatMap(({ rows }) => rows)) {
    const name = page.text.match(/^\[[^\]]*\]\(docs\/([^/)]+\.md)\)$/)?.[1];
    if (name) subjects.set(name, subject?.text.replaceAll("](docs/", "](") ?? "");
  }
  return subjects;
}

/** @param {string} address */
function inSite(address) {
  return address.replace(/\.md(?=#|$)/, ".html");
}

/**
 * @param {string} name
 * @param {string} markdown
 * @param {Set<string>} pictures Gains the pictures that the page shows.
 * @returns {Page}
 */
function render(name, markdown, pictures) {
  const plain = Renderer.prototype;
  const marked = new Marked(gfmHeadingId(), {
    renderer: {
      link(link) {
        // The rest of the repository is not in the site.
        if (link.href.startsWith("../")) return this.parser.parseInline(link.tokens);
        const href = URL.canParse(link.href) ? link.href : inSite(link.href);
        return plain.link.call(this, { ...link, href });
      },
      image(image) {
        const path = posix.normalize(image.href);
        if (path.startsWith("../") || URL.canParse(path)) {
          throw new Error(`docs/${name} shows ${image.href}, which is not under docs/`);
        }
        pictures.add(path);
        return plain.image.call(this, image);
      },
      // Code and tables scroll sideways on a phone, so the keyboard must be able to reach them.
      code(code) {
        return plain.code.call(this, code).replace("<pre>", '<pre tabindex="0">');
      },
      table(table) {
        const html = plain.table.call(this, table).replaceAll("<th></th>", "<td></td>");
        return `<div class="table" tabindex="0">${html}</div>\n`;
      },
    },
  });
  const body = marked.parse(markdown, { async: false });
  const headings = getHeadingList();
  if (headings[0]?.level !== 1) throw new Error(`docs/${name} must start with a title`);
  const sections = headings
    .filter(({ level }) => level === 2)
    .map(({ id, text }) => `<li><a href="#${id}">${withoutTags(text)}</a></li>`);
  return { name, title: withoutTags(headings[0].text), body, sections };
}

/** @param {string} html */
function withoutTags(html) {
  return html.replace(/<[^>]*>/g, "");
}

/** @param {Page} page @param {Page[]} pages @param {string} icon */
function frame(page, pages, icon) {
  const entries = pages.map(({ name, title, sections }) => {
    if (name !== page.name) return `<li><a href="${inSite(name)}">${title}</a></li>`;
    const inside = sections.length > 0 ? `<ul>${sections.join("")}</ul>` : "";
    return `<li><a href="${inSite(name)}" aria-current="page">${title}</a>${inside}</li>`;
  });
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta name="color-scheme" content="light dark">
<title>${page.title} · schedlab</title>
${icon}
<link rel="stylesheet" href="manual.css">
</head>
<body>
<header>
<a href="index.html"><strong>schedlab</strong> manual</a>
<a href="#pages" class="to-pages">Contents</a>
<a href="../">Open schedlab</a>
</header>
<main>
${page.body}</main>
<nav id="pages" aria-label="Manual"><ul>${entries.join("\n")}</ul></nav>
</body>
</html>
`;
}
