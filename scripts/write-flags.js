// Writes docs/flags.md, or the file that is named, from the declarations in harness/options.
import { writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";
import { COMMANDS } from "../dist/harness/options/commands.js";
import { describe, usageOf } from "../dist/harness/options/option.js";

const PAGE = fileURLToPath(new URL("../docs/flags.md", import.meta.url));
const commands = Object.entries(COMMANDS);

const code = (text) => `\`${text}\``;
const sentence = (text) => `${text.replace(/^(?!kube-)./, (letter) => letter.toUpperCase())}.`.replaceAll("_", "\\_");
const link = (title) => `[${title}](#${title.toLowerCase().replaceAll("'", "").replaceAll(" ", "-")})`;
const table = (heading, rows) => rows.length > 0 && [`|${heading}|Meaning|`, "|-|-|", ...rows].join("\n");
const row = (usage, help, note = "") => `|${code(usage)}|${sentence(help)}${note}|`;
const takersOf = (option) =>
  commands.filter(([, it]) => Object.values(it.options).includes(option)).map(([name]) => name);

// An option is listed under its topic if several commands take it, and otherwise under its command.
const isShared = (option) => option.group !== undefined && takersOf(option).length > 1;

function commandSection([name, { summary, operands = {}, options, examples }]) {
  const own = Object.entries(options).filter(([, option]) => !isShared(option));
  const topics = new Set(
    Object.values(options)
      .filter(isShared)
      .map(({ group }) => group),
  );
  return [
    `${name.includes(" ") ? "###" : "##"} ${name}`,
    sentence(summary),
    ["```sh", ...examples, "```"].join("\n"),
    table(
      "Argument",
      Object.entries(operands).map(([usage, help]) => row(usage, help)),
    ),
    table(
      "Flag",
      own.map(([key, option]) => row(usageOf(key, option), describe(option))),
    ),
    topics.size > 0 && `It also takes these shared flags: ${[...topics].map(link).join(", ")}.`,
  ];
}

const shared = commands.flatMap(([, { options }]) => Object.entries(options)).filter(([, option]) => isShared(option));

function topicSection(topic) {
  const options = [...new Map(shared.filter(([, { group }]) => group === topic))];
  const takers = [...new Set(options.flatMap(([, option]) => takersOf(option)))];
  const rows = options.map(([key, option]) => {
    const others = takers.filter((name) => !(key in COMMANDS[name].options));
    return row(
      usageOf(key, option),
      describe(option),
      others.length > 0 ? ` Not for ${others.map(code).join(" or ")}.` : "",
    );
  });
  return [`### ${topic}`, `These flags are for ${takers.map(link).join(", ")}.`, table("Flag", rows)];
}

const blocks = [
  "# Commands and flags",
  "<!-- Generated from harness/options by `npm run generate`. Do not edit. -->",
  "`drainlab COMMAND --help` lists the same flags. A flag that is not marked repeatable is refused if it is given two\n" +
    "different values. A value in seconds can also have a unit, as in `6s`. [Words](words.md) explains the terms.",
  ...commands.flatMap(commandSection),
  "## Shared flags",
  ...[...new Set(shared.map(([, { group }]) => group))].flatMap(topicSection),
];
const page = await format(blocks.filter(Boolean).join("\n\n"), { ...(await resolveConfig(PAGE)), filepath: PAGE });
await writeFile(process.argv[2] ?? PAGE, page);
