export type Path = readonly PropertyKey[];

/** The line on which a value starts, and the same for everything in it. */
export interface Lines {
  line: number;
  children?: Map<PropertyKey, Lines>;
}

/** Where a value stands in a file. */
export interface Place {
  file: string;
  path: Path;
  lines: Lines;
}

/** A key that the file lacks gets the line of the map that should have it. */
export function within(place: Place, ...path: Path): Place {
  const lines = path.reduce<Lines>((parent, key) => parent.children?.get(key) ?? { line: parent.line }, place.lines);
  return { file: place.file, path: [...place.path, ...path], lines };
}

export function atLine(file: string, line: number): Place {
  return { file, path: [], lines: { line } };
}

export function fileAndLine(place: Place): string {
  return `${place.file}:${place.lines.line}`;
}

export function formatPath(path: Path): string {
  const steps = path.map((key) => {
    if (typeof key === "number") return `[${key}]`;
    const name = String(key);
    return /^[\w$-]{1,60}$/.test(name) ? `.${name}` : `[${JSON.stringify(name.slice(0, 60))}]`;
  });
  return steps.join("").replace(/^\./, "");
}
