// The real editors behind one interface. `classify` gives, for each line of a file, the class of each character.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import process from "node:process";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

export const root = join(import.meta.dirname, "..");
export const read = (...path) => readFileSync(join(root, ...path), "utf8");
export const manifest = JSON.parse(read("vscode/package.json"));

const scratch = mkdtempSync(join(tmpdir(), "nsg-editors-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function save(name, text) {
  writeFileSync(join(scratch, name), text);
  return join(scratch, name);
}

export function run(program, args) {
  const env = { ...process.env, LC_ALL: "C.UTF-8", XDG_STATE_HOME: scratch, XDG_CACHE_HOME: scratch };
  return execFileSync(program, args, { cwd: root, env, encoding: "utf8", stdio: "pipe", timeout: 60_000 });
}

const classOf = (classes, style) => Object.entries(classes).find(([start]) => style.startsWith(start))?.[1] ?? "plain";

const SCOPES = {
  comment: "comment", string: "string", "keyword.control": "keyword", "keyword.other": "keyword", storage: "type",
  constant: "literal", support: "function", "entity.name.type": "declared", "entity.name.tag": "action",
  variable: "primed",
};

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const { grammars, languages } = manifest.contributes;
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => JSON.parse(read("vscode", grammars.find((entry) => entry.scopeName === scope).path)),
});

export const vscode = {
  name: "TextMate",
  async classify(name, text) {
    const { id } = languages.find((language) => language.extensions.some((extension) => name.endsWith(extension)));
    const grammar = await registry.loadGrammar(grammars.find((entry) => entry.language === id).scopeName);
    let state = textmate.INITIAL;
    return text.split("\n").map((line) => {
      const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
      state = ruleStack;
      return tokens.flatMap((token) => Array(token.endIndex - token.startIndex).fill(classOf(SCOPES, token.scopes.at(-1))));
    });
  },
};

// `perform` opens a file in the editor, calls a function of its driver script, and returns what the buffer then holds.
function driven(name, classes, perform) {
  const edit = (action, file, text) => {
    const path = save(file, text);
    perform(action, path);
    return readFileSync(path, "utf8");
  };
  return {
    name,
    classify: (file, text) => JSON.parse(edit("styles", file, text)).map((line) => line.map((style) => classOf(classes, style))),
    indent: (file, text) => edit("indent", file, text),
    comment: (file, text) => edit("comment", file, text),
  };
}

const GROUPS = {
  Comment: "comment", String: "string", Keyword: "keyword", Type: "type", Number: "literal", Boolean: "literal",
  Function: "function", Structure: "declared", Tag: "action", Identifier: "primed",
};

export const VI_OPTIONS = ["-N", "-n", "-es", "-i", "NONE"];

const vi = (program) =>
  driven(program, GROUPS, (action, path) =>
    run(program, [...VI_OPTIONS, "-u", "tests/driver.vim", path, "-c", `call Test_${action}()`, "-c", "wq"]),
  );

const FACES = {
  "font-lock-comment": "comment", "font-lock-string": "string", "font-lock-keyword": "keyword", "font-lock-type": "type",
  "font-lock-constant": "literal", "font-lock-builtin": "function", "font-lock-function-name": "declared",
  "font-lock-preprocessor": "action", "font-lock-variable-name": "primed",
};

export const vim = vi("vim");
export const neovim = vi("nvim");
export const emacs = driven("Emacs", FACES, (action, path) =>
  run("emacs", ["-Q", "--batch", "-L", "emacs", "-l", "tests/driver.el", path, "-f", `driver-${action}`, "-f", "save-buffer"]),
);
