/** The names that an attribute can take from the scene and from the files round it. */

import { call } from "../api";
import type { Target } from "../checks";
import type { OpenFile } from "../files";
import type { Context } from "./context";

export interface Name {
  label: string;
  detail?: string;
}

export interface Nearby {
  texts: string[];
  meshes: string[];
  library: string[];
}

export async function namesFor(context: Context, file: OpenFile, targets: Map<string, Target>): Promise<Name[]> {
  const [tag, parent] = [context.tag!, context.ancestors.at(-1)];
  const objects = (wanted: (target: Target) => boolean = () => true) =>
    [...targets].filter(([, target]) => wanted(target)).map(([label, { kind }]) => ({ label, detail: kind }));
  const of = (list: "sites" | "states" | "actuators", ...attributes: string[]) => {
    const given = [tag, parent].flatMap((holder) => attributes.map((name) => holder?.attributes.get(name)));
    const id = given.find(Boolean) ?? "";
    return (targets.get(id)?.[list] ?? []).map((label) => ({ label, detail: id }));
  };
  switch (context.attribute) {
    case "targetObject":
      return objects(({ actions }) => actions.includes(tag.name));
    case "with":
      return objects(({ kind }) => kind === "MovableObject");
    case "relativeTo":
    case "parent":
    case "object":
    case "seat":
      return objects();
    case "site":
      return tag.name === "Affordance" ? ownSites(file.text) : of("sites", "targetObject", "object");
    case "withSite":
      return of("sites", "with");
    case "targetState":
    case "name":
      return of("states", "targetObject");
    case "state":
      return of("states", "id", "object");
    case "actuator":
      return of("actuators", "id", "object");
    case "scene":
    case "extends":
      return fileNames(file, ({ texts }) => texts.filter((name) => /\.xml$/i.test(name)));
    case "annotation":
      return fileNames(file, ({ texts }) => texts.filter((name) => /\.xso$/i.test(name)), true);
    case "mesh":
    case "file":
      return fileNames(file, ({ meshes }) => meshes);
    default:
      return [];
  }
}

function ownSites(text: string): Name[] {
  return [...text.matchAll(/<Site\s[^<]*?\bname\s*=\s*["']([^"'<&]+)/g)].map(([, label]) => ({ label }));
}

/** As paths from the file's own folder. */
async function fileNames(file: OpenFile, pick: (nearby: Nearby) => string[], library = false): Promise<Name[]> {
  const nearby = await call<Nearby>("nearby");
  const folder = file.name.replace(/[^/]*$/, "");
  const below = pick(nearby).filter((name) => name.startsWith(folder) && name !== file.name);
  const own = below.map((name) => name.slice(folder.length));
  const shared = library ? nearby.library.filter((name) => !own.includes(name)) : [];
  return [...own.map((label) => ({ label })), ...shared.map((label) => ({ label, detail: "library" }))];
}
