/** Finds credentials whose values are not known, by the way that a command, a log or a message writes them. */

/** From its first character to just after its last. */
export type Span = [start: number, end: number];

const PASSWORD = String.raw`passw(?:or)?d|passphrase|requirepass|(?<![a-z])(?:pwd|pw)(?![a-z])`;
const KEY = String.raw`(?:api|access|private|signing|encryption|licen[cs]e|master|session|app|[_-])key(?![a-z])`;
const OTHER = String.raw`secret|token|credential|signature|cookie|${KEY}|(?<![a-z])(?:pass|pin|auth|sig|salt)(?![a-z])`;
// A name with one of these endings says where a credential is or how it is used, and does not hold one.
const REFERENCE = String.raw`(?<!name|ref|file|path|dir|ur[il]|ttl|seconds|type|enabled|secrets|accounttoken)`;
const nameWith = (words: string): string => String.raw`[\w.-]{0,60}?(?:${words})[\w-]{0,40}${REFERENCE}`;
const NAME = nameWith(`${PASSWORD}|${OTHER}`);

const QUOTED = String.raw`\\"(.*?)\\"|"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'`;
// An `&` ends it only where another field of a query follows.
const VALUE = String.raw`(?:${QUOTED}|["']?((?:[^\s"'\x60&]|&(?![\w.-]+=|&))+))`;
const SCHEME = String.raw`(?:(?:Bearer|Basic|Token) )?`;
// As in "failed to fetch token: unexpected status".
const PROSE = String.raw`[a-z]+:? [a-z0-9"]`;

/** In each pattern, the capture group that matched is the credential. */
const PATTERNS = [
  String.raw`(?<![\w.-])${NAME}(?:\\?["'])?(?: ?=> ?| = |=)${VALUE}`,
  String.raw`(?<![\w.-])${NAME}\\?["']: ?${VALUE}`,
  String.raw`(?<![\w./-])${nameWith(PASSWORD)}: ?${VALUE}`,
  String.raw`(?<![\w./-])${nameWith(OTHER)}: (?!${PROSE})${VALUE}`,
  // A command that is a list of words is searched with a line break between the words.
  String.raw`(?<![\w-])-${NAME}(?:\n(?!-)(.+)|(?:", ?| +)(?!"?-)${VALUE})`,
  String.raw`<${NAME}>([^<\n]+)</`,
  String.raw`\bname\\?"?: ?\\?"[^"\n]{0,200}", ?(?:\\?")?value\\?"?: ?(?:${QUOTED})`,
  String.raw`\b(?:authorization|cookie)(?:\\?["'])?[:=] ?(?:\\?["'])?${SCHEME}([^\n"'\x60]+)`,
  String.raw`(?<!\S)(?:-H|--header)[\s=](?:["']|(?<=\n))(?!content-type:|accept:|host:)[\w-]+: ?${SCHEME}([^\n"']+)`,
  String.raw`(?<!\S)(?:-u|--user)[\s=]?["']?[^\s:"']{0,100}:([^\s"']+)`,
  String.raw`\b(?:redis|valkey)-cli\s[^;|&]{0,200}?(?<=\s)-a\s${VALUE}`,
  String.raw`://[^\s/:@]{0,100}:([^\s/"']+)@`,
  String.raw`\bhttps?://([^\s/:@"']+)@`,
  String.raw`(?<=\w):([^\s:/]{1,200})@(?:tcp|unix)\(`,
]
  .map((source) => new RegExp(source, "dgi"))
  .concat([
    new RegExp(String.raw`\b(?:mysql|mariadb)[\w-]{0,20}\s[^;|&]{0,200}?(?<=\s)-p${VALUE}`, "dg"),
    /\b(?:Bearer|Basic) ([\w.~+/=-]{8,})/dg,
    /(?<![\w-])(eyJ[\w-]{8,}\.[\w-]+\.[\w-]+)/dg,
    /\b((?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|AKIA|AIza)[\w-]{16,})/dg,
    /-----BEGIN [A-Z ]*PRIVATE KEY-----\s*([^]+?)\s*(?:-----END|$)/dg,
  ]);

const VARIABLE = /^\$(?:\(\w+\)|\{\w+\}|[A-Z_][A-Z_\d]*)$/;
const WHOLE_NAME = new RegExp(`^(?:.*/)?${NAME}$`, "i");

/** Whether a variable, a header or a key has a name such as `DB_PASSWORD`. */
export const namesCredential = (name: string): boolean => WHOLE_NAME.test(name);

export function credentialSpans(text: string): Span[] {
  return PATTERNS.flatMap((pattern) => [...text.matchAll(pattern)])
    .flatMap(({ indices = [] }) => indices.slice(1).filter((span) => span !== undefined))
    .filter(([start, end]) => end > start && !VARIABLE.test(text.slice(start, end)));
}

export const credentialsIn = (text: string): string[] => credentialSpans(text).map((span) => text.slice(...span));
