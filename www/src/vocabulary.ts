// What the editors complete and explain: the engine's schema, which src/api/schema.rs describes.

import { kinds, shapes } from "../../src/api/schema.json";

/** Its help, and then the shape of its value or of each item, or else the values that it can have. */
export type Field = string | [help: string, inner: string | string[]];
export type Shape = Record<string, Field>;

/** Stands for the names of the plugins that the scenario has. */
export const PLUGIN_NAME = "PluginName";
/** Stands for the shape that is named after the plugin beside it. */
export const PLUGIN_ARGS = "PluginArgs";

// TypeScript reads a pair in JSON as a list of any length.
export const SHAPES = shapes as unknown as Record<string, Shape>;

/** The shape of an object, by its `kind`. */
export const KINDS: Record<string, string> = kinds;
