// The editors' help covers what the engine reads, and knows where it is. Needs no browser.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const www = new URL("../../www/", import.meta.url);
const { outputFiles } = await createRequire(www)("esbuild").build({
  stdin: {
    contents: `export * from "./src/place"; export * from "./src/vocabulary";
      export { EditorState } from "@codemirror/state"; export { yaml } from "@codemirror/lang-yaml";`,
    resolveDir: fileURLToPath(www),
  },
  bundle: true,
  format: "esm",
  write: false,
});
const { EditorState, PLUGIN_ARGS, PLUGIN_NAME, SHAPES, placeOf, yaml } = await import(
  `data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`
);

/** The files whose structs must all have help, and the shapes that are not named as their struct. */
const SCHEMAS = {
  "config/raw.rs": {},
  "config/args.rs": {},
  "plugins/out_of_tree/coscheduling.rs": { Args: "CoschedulingArgs" },
  "plugins/out_of_tree/allocatable.rs": { Allocatable: "NodeResourcesAllocatableArgs" },
  "api/pod.rs": {},
  "api/node.rs": {},
  "api/affinity.rs": {},
  "api/selector.rs": {},
};

/** The structs that serde reads, each field with its key and its type's words. @param {string} file */
function structs(file) {
  const source = readFileSync(new URL(`../../src/${file}`, import.meta.url), "utf8");
  const found = source.matchAll(/Deserialize\)\]\n(?:#.*\n)*(?:pub )?struct (\w+) \{\n([^}]*)\}/g);
  return [...found].map(([, name, body]) => {
    const fields = [...body.matchAll(/((?: +#.*\n)*) +(?:pub\S* )?(?:r#)?(\w+): (.*),\n/g)]
      .filter(([, attributes]) => !attributes.includes("serde(skip)"))
      .map(([, attributes, field, type]) => ({
        key:
          attributes.match(/rename = "(\w+)"/)?.[1] ??
          field.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
        type: type.split(/\W+/),
      }));
    return { name, fields };
  });
}

test("every field of a config, its arguments, a pod and a node has help", () => {
  for (const [file, renamed] of Object.entries(SCHEMAS)) {
    const all = structs(file);
    assert.notEqual(all.length, 0, file);
    for (const { name, fields } of all) {
      const shape = SHAPES[renamed[name] ?? name];
      assert(shape, `${name} has no help`);
      assert.deepEqual(Object.keys(shape).sort(), fields.map((it) => it.key).sort(), name);
      for (const { key, type } of fields) {
        const inner = type.find((word) => word in SHAPES);
        if (inner) assert.equal(shape[key][1], inner, `${name}.${key}`);
      }
    }
  }
  for (const [, inner] of Object.values(SHAPES).flatMap(Object.values).filter(Array.isArray)) {
    assert(
      Array.isArray(inner) || inner in SHAPES || [PLUGIN_ARGS, PLUGIN_NAME].includes(inner),
      inner,
    );
  }
});

test("no field that the engine reads is warned of as unknown", () => {
  const schema = new URL("../../src/api/schema.json", import.meta.url);
  const { otherFields } = JSON.parse(readFileSync(schema, "utf8"));
  const files = readdirSync(new URL(".", schema)).filter((name) => name.endsWith(".rs"));
  const all = files.flatMap((file) => structs(`api/${file}`));
  for (const [name, others] of Object.entries(otherFields)) {
    const known = [...Object.keys(SHAPES[name]), ...others.split(" ")];
    const struct = all.find((it) => it.name === name);
    assert(struct, `nothing reads ${name}`);
    for (const { key } of struct.fields) assert(known.includes(key), `${name}.${key}`);
  }
});

/** The words offered at `^`, which follows what has been typed of one. @param {string} text */
function offered(text) {
  const to = text.indexOf("^");
  const state = EditorState.create({ doc: text.replace("^", ""), extensions: yaml() });
  const from = text.slice(0, to).search(/\w*$/);
  return [...placeOf(state, from, to, new Map([["Mine", ""]])).words.keys()];
}

test("the words depend on the kind, the keys above and the plugin", () => {
  const config = "kind: KubeSchedulerConfiguration\n";
  const args = (/** @type {string} */ name) =>
    `${config}profiles:\n- pluginConfig:\n  - name: ${name}\n    args:\n      `;
  for (const [text, wanted, unwanted] of [
    [`${config}pro^`, "profiles", "spec"],
    [`${config}profiles:\n- schedulerName: a\n  ^\n`, "plugins", "profiles"],
    [`${config}profiles:\n- schedulerName: a\nex^\n`, "extenders", "plugins"],
    [`${config}profiles:\n- plugins: {score: {enabled: [{name: M^}]}}`, "Mine", "name"],
    [`${config}extenders:\n- managedResources:\n  - name: M^`, undefined, "Mine"],
    [`${args("NodeResourcesFit")}s^`, "scoringStrategy", "shape"],
    [`${args("VolumeBinding")}kind: VolumeBindingArgs\n      s^`, "shape", "scoringStrategy"],
    [`${args("NodeResourcesFit")}scoringStrategy:\n        type: ^`, "MostAllocated", "type"],
    ["kind: Pod\n---\nspec:\n  t^\nkind: Node\n", "taints", "tolerations"],
    [
      "kind: Deployment\nspec:\n  template:\n    spec:\n      t^\n      a: b",
      "tolerations",
      "taints",
    ],
    ["kind: List\nitems:\n- kind: Pod\n  spec: {tolerations: [{e^}]}", "effect", "affinity"],
    ['{"kind": "Node", "spec": {"taints": [{"effect": "No^"}]}}', "NoSchedule", "key"],
    ["kind: Comparison\nconfig:\n  p^", "profiles", "seeds"],
    [`kind: ConfigMap\ndata:\n  a: |\n    ${config}    profiles:\n    - p^`, "plugins", "profiles"],
    ["kind: K^", "KubeSchedulerConfiguration", "kind"],
    ["kind: Plugin\nname: Mine\nn^", "normalizeScore", "weight"],
    ["kind: Service\nspec:\n  t^", undefined, "tolerations"],
    ["kind: Pod\nconstructor:\n  n^", undefined, "name"],
    [`${config}# pro^`, undefined, "profiles"],
  ]) {
    const words = offered(text);
    assert(wanted ? words.includes(wanted) : words.length === 0, `${text}\ngives ${words}`);
    assert(!words.includes(unwanted), `${text}\ngives ${words}`);
  }
});
