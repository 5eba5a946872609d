import type { PageData } from "../data";
import type { Block } from "./checks";

/** Why an action fails, for each body that it fails for. The motion may be older than the block. */
export function failures({ step, label }: Block, motion: PageData | null): string[] {
  const played = step === null ? undefined : motion?.steps[step];
  if (!motion || !played || `${played.action} ${played.target}` !== label) return [];
  return motion.characters.flatMap(({ name, results }) => {
    const result = results[played.index];
    return !result || result.ok ? [] : [`${name}: ${result.reason}`];
  });
}
