import type { Block } from "./checks";
import type { Preview } from "./task";

/** Why an action fails, for each body that it fails for. The motion may be older than the block. */
export function failures({ step, label }: Block, motion: Preview | null): string[] {
  const played = step === null ? undefined : motion?.steps[step];
  if (!motion || !played || `${played.action} ${played.target}` !== label) return [];
  return motion.characters.flatMap(({ name, results }) => {
    const result = results[played.index];
    return !result || result.ok ? [] : [`${name}: ${result.reason}`];
  });
}
